"""Changing a tool call and making it again."""

from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType

from core.basics.errors import GementoError
from core.engine.state import State
from core.events.tool_call import ToolCall
from core.protocols.tool import Tool, call_tool
from core.session.tool_edits import arguments_text, read_arguments, sole_text
from gemento_tui.app.widgets.code_editor import CodeEditor


class CallEditor(CodeEditor[ToolCall]):
    """Dismisses with the new call once it has worked. An error keeps the text."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+r,ctrl+s", "run", "run", priority=True)]

    def __init__(self, title: str, call: ToolCall, tool: Tool, state: State) -> None:
        name = sole_text(call)
        language = "python" if name == "code" else None if name else "json"
        note = f"It failed: {call.error} {call.hint}" if call.error else f"It gave: {call.text}"
        super().__init__(
            title, "^r run, and add the result to the Tattoo", arguments_text(call), language, note
        )
        self._call, self._tool, self._state = call, tool, state

    @work(exclusive=True)
    async def action_run(self) -> None:
        name, state = self._call.name, self._state
        self.say("Running…", "$accent")
        try:
            arguments = read_arguments(self.area.text, self._call)
            call = await call_tool({name: self._tool}, name, arguments, state.setup.task, state.tattoo)
        except GementoError as error:
            self.say(f"✗ {error}", "$error")
            return
        if call.error:
            self.say(f"✗ {call.error} {call.hint}", "$error")
        elif self.is_active:
            self.dismiss(call)
