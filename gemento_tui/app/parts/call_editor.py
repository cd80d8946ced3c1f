"""Changing a tool call's arguments."""

from collections.abc import Awaitable, Callable
from typing import Any, ClassVar

from textual import work
from textual.binding import Binding, BindingType

from core.basics.errors import GementoError
from core.events.tool_call import ToolCall
from core.session.tool_edits import arguments_text, read_arguments, sole_text
from gemento_tui.app.widgets.code_editor import CodeEditor


class CallEditor(CodeEditor[None]):
    """It closes once `make` has taken the arguments. An error keeps the text."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+r,ctrl+s", "run", "run", priority=True)]
    _running_call = False

    def __init__(self, title: str, call: ToolCall, make: Callable[[dict[str, Any]], Awaitable[None]]) -> None:
        name = sole_text(call)
        language = {None: "json", "code": "python", "query": "sql" if call.name == "sql" else None}.get(name)
        note = f"It failed: {call.error} {call.hint}" if call.error else call.text and f"It gave: {call.text}"
        super().__init__(title, "^r make this call", arguments_text(call), language, note)
        self._call, self._make = call, make

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "run" or not self._running_call

    @work
    async def action_run(self) -> None:
        self._running_call = True
        self.say("Running…", "$accent")
        try:
            await self._make(read_arguments(self.area.text, self._call))
        except GementoError as error:
            self._running_call = False
            self.say(f"✗ {error}", "$error")
        else:
            if self.is_active:
                self.dismiss(None)
