"""Tool calls: arguments, result or error, and time."""

import itertools

from core.protocols.tool_call import ToolCall
from core.text.strings import shorten
from gemento_tui.app.lab.controller import Controller
from gemento_tui.app.lab.wording import MUTED, duration
from gemento_tui.app.widgets.lines import Line, Lines, Part, line
from gemento_tui.session_text import tool_line

_WINDOW = 30


class ToolsPane(Lines):
    BORDER_TITLE = "Tools"

    def __init__(self, lab: Controller) -> None:
        super().__init__(follow=True, classes="pane")
        self._lab = lab
        setup = lab.session.setup
        self._offered = ", ".join(sorted(setup.recipe.all_tools(canned=bool(setup.task.search_results))))
        self._functions = shorten(", ".join(function.name for function in setup.task.functions), 300)
        self._history: list[Line] = []
        self._drawn = -1
        self.display = bool(self._offered or self._functions)

    def draw(self) -> None:
        lab = self._lab
        if lab.at != self._drawn:
            self._drawn, steps = lab.at, lab.session.steps
            calls = ((n + 1, call) for n in reversed(range(lab.at)) for call in reversed(steps[n].tool_calls))
            self._history = [_finished(*one) for one in itertools.islice(calls, _WINDOW)][::-1]
        lines = list(self._history)
        if (live := lab.live) and not lab.in_past:
            lines += [_finished(live.number, call) for call in live.tool_calls]
            if live.tool:
                call = ToolCall(name=live.tool.name, arguments=live.tool.arguments)
                lines.append(_row(live.number, call, ("", ""), (live.waiting or "running", "$accent")))
        if self._functions and not (lines or self._offered):
            lines = [line(f"The task's functions: {self._functions}. Calls of them are the answer.", MUTED)]
        if lines:
            self.display = True
        self.show(lines or [line(f"No calls yet. On offer: {self._offered or 'none'}.", MUTED)])


def _finished(number: int, call: ToolCall) -> Line:
    sign = ("✗ ", "$error") if call.error else ("", "")
    return _row(number, call, sign, (duration(call.seconds), MUTED))


def _row(number: int, call: ToolCall, sign: Part, tail: Part) -> Line:
    rest = shorten(tool_line(call).removeprefix(call.name), 300)
    parts = sign, (shorten(call.name, 40), "bold $secondary"), (f" {rest}  ", "")
    return Line((*parts, tail), (f"{number} ", MUTED))
