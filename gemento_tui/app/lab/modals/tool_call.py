"""Changing a tool call and making it again."""

from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static, TextArea

from core.basics.errors import GementoError
from core.engine.state import State
from core.events.tool_call import ToolCall
from core.protocols.tool import Tool, call_tool
from core.session.tool_edits import arguments_text, read_arguments, sole_text
from core.text.strings import printable, shorten
from gemento_tui.app.widgets import BaseModal, ConfirmScreen, Dialog, styled


class CallEditor(BaseModal[ToolCall]):
    """Dismisses with the new call once it has worked. An error keeps the text."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+r,ctrl+s", "run", "run", priority=True)]

    def __init__(self, title: str, call: ToolCall, tool: Tool, state: State) -> None:
        super().__init__()
        self._title, self._call, self._tool, self._state = title, call, tool, state
        self._original = printable(arguments_text(call))

    def compose(self) -> ComposeResult:
        name = sole_text(self._call)
        with Dialog(self._title, "^r run, and add the result to the Tattoo · esc cancel", large=True):
            yield TextArea(
                self._original,
                language="python" if name == "code" else None if name else "json",
                theme="css" if self.app.current_theme.dark else "github_light",
                show_line_numbers=True,
                compact=True,
            )
            yield Static(id="result")

    def on_mount(self) -> None:
        call = self._call
        self._say(
            f"It failed: {call.error} {call.hint}" if call.error else f"It gave: {call.text}", "$text-muted"
        )

    def _say(self, text: str, style: str) -> None:
        self.query_one("#result", Static).update(styled(shorten(text, 600), style))

    @work(exclusive=True)
    async def action_run(self) -> None:
        name, state = self._call.name, self._state
        self._say("Running…", "$accent")
        try:
            arguments = read_arguments(self.query_one(TextArea).text, self._call)
            call = await call_tool({name: self._tool}, name, arguments, state.setup.task, state.tattoo)
        except GementoError as error:
            self._say(f"✗ {error}", "$error")
            return
        if call.error:
            self._say(f"✗ {call.error} {call.hint}", "$error")
        elif self.is_active:
            self.dismiss(call)

    def action_cancel(self) -> None:
        def discard(sure: bool | None) -> None:
            if sure:
                self.dismiss(None)

        if self.query_one(TextArea).text == self._original:
            self.dismiss(None)
        else:
            self.app.push_screen(ConfirmScreen("Discard this edit?", "Discard"), discard)
