"""Changing a tool call's arguments."""

from collections.abc import Awaitable, Callable
from typing import Any

from textual.binding import Binding

from core.events.tool_call import ToolCall
from core.session.tool_edits import arguments_text, read_arguments, sole_text
from gemento_tui.app.widgets import job
from gemento_tui.app.widgets.code_editor import CodeEditor


class CallEditor(CodeEditor[None]):
    """It closes once `make` has taken the arguments. An error keeps the text."""

    BINDINGS = [Binding("ctrl+r,ctrl+s", "run", "run", priority=True)]

    def __init__(self, title: str, call: ToolCall, make: Callable[[dict[str, Any]], Awaitable[None]]) -> None:
        name = sole_text(call)
        language = {None: "json", "code": "python", "query": "sql" if call.name == "sql" else None}.get(name)
        note = f"It failed: {call.error} {call.hint}" if call.error else call.text and f"It gave: {call.text}"
        super().__init__(title, "^r make this call", arguments_text(call), language, note)
        self._call, self._make = call, make

    @job("ignore")
    async def action_run(self) -> None:
        self.note.say("Running…", "$accent")
        await self._make(read_arguments(self.area.text, self._call))
        if self.is_active:
            self.dismiss(None)
