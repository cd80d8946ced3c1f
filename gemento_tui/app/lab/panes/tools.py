"""Tool calls: arguments, result or error, and time. A program keeps its lines."""

from collections.abc import Iterator

from textual import events
from textual.binding import Binding

from core.engine.state import Step
from core.events.tool_call import ToolCall
from core.session.tool_edits import arguments_text, sole_text
from core.text.strings import shorten
from gemento_tui.app.parts.controller import Controller
from gemento_tui.app.parts.rows import first_rows, table_of
from gemento_tui.app.parts.wording import duration
from gemento_tui.app.widgets import MUTED
from gemento_tui.app.widgets.lines import Line, Lines, Part, line
from gemento_tui.wording.session_text import tool_line

_WINDOW = 30
_MOST_LINES, _MOST_ROWS = 60, 8


class ToolsPane(Lines):
    BORDER_TITLE = "Tools"
    BINDINGS = [
        Binding("up", "move(-1)", "call above", show=False, tooltip="Pick the tool call above"),
        Binding("down", "move(1)", "call below", show=False, tooltip="Pick the tool call below"),
        Binding("enter", "screen.edit_call", show=False),
    ]

    def __init__(self, lab: Controller) -> None:
        super().__init__(follow=True, classes="pane")
        self._lab = lab
        setup = lab.session.setup
        self._offered = ", ".join(sorted(setup.recipe.all_tools(canned=bool(setup.task.search_results))))
        self._functions = shorten(", ".join(function.name for function in setup.task.functions), 300)
        self._calls: list[tuple[Step, ToolCall]] = []
        self._place = 0
        self._history: list[Line] = []
        self._made: list[Step] = []
        self._drawn = self._counted = -1
        self.display = bool(self._offered or self._functions)

    @property
    def picked(self) -> tuple[Step, ToolCall] | None:
        """The user's choice, or else the latest call."""
        return self._calls[self._place] if self._calls else None

    def draw(self) -> None:
        lab = self._lab
        if lab.at != self._drawn:
            self._drawn, steps = lab.at, lab.session.steps
            if self._counted != len(steps):
                self._counted, self._made = len(steps), [step for step in steps if step.tool_calls]
            made = [step for step in self._made if step.number <= lab.at][-_WINDOW:]
            self._calls = [(step, call) for step in made for call in step.tool_calls][-_WINDOW:]
            self._recall(len(self._calls) - 1)
            self.set_class(any(_is_program(call) for _, call in self._calls), "-programs")
            rows = any(table_of(call) for _, call in self._calls)
            keys = "o all rows · " * rows + "T edit and rerun" * bool(self._calls)
            if keys != (self.border_subtitle or ""):  # Setting it repaints the whole pane.
                self.border_subtitle = keys
        lines = list(self._history)
        if (live := lab.live) and not lab.in_past:
            lines += [one for call in live.tool_calls for one in _told(live.number, call, self.size.width)]
            if live.tool:
                call = ToolCall(name=live.tool.name, arguments=live.tool.arguments)
                lines += _told(live.number, call, 0, tail=(live.waiting or "running", "$accent"))
        if self._functions and not (lines or self._offered):
            lines = [line(f"The task's functions: {self._functions}. Calls of them are the answer.", MUTED)]
        if lines:
            self.display = True
        self.show(lines or [line(f"No calls yet. On offer: {self._offered or 'none'}.", MUTED)])

    def on_resize(self, event: events.Resize) -> None:
        self._recall(self._place)
        self.call_next(self.draw)

    def action_move(self, by: int) -> None:
        if 0 <= self._place + by < len(self._calls):
            self._pick(self._place + by)
        else:
            self.scroll_relative(y=2 * by, animate=False)

    async def on_click(self, event: events.Click) -> None:
        if key := self.key_at(event):
            self._pick(int(key))
            if event.chain == 2:
                await self.run_action("screen.edit_call")

    def _pick(self, place: int) -> None:
        self._recall(place)
        self.draw()
        self.reveal(str(place))

    def _recall(self, picked: int) -> None:
        self._place = picked
        self._history = [
            one._replace(key=str(place))
            for place, (step, call) in enumerate(self._calls)
            for one in _told(step.number, call, self.size.width, picked=place == picked)
        ]


def _is_program(call: ToolCall) -> bool:
    name = sole_text(call)
    return name == "code" or call.name == "sql" or (name is not None and "\n" in call.arguments[name].strip())


def _told(
    number: int, call: ToolCall, width: int, *, picked: bool = False, tail: Part | None = None
) -> Iterator[Line]:
    lead = f"{'▸' if picked else ' '}{number} ", "$secondary" if picked else MUTED
    name = ("✗ " * bool(call.error), "$error"), (shorten(call.name, 40), "bold $secondary")
    time = tail or (duration(call.seconds), MUTED)
    if not _is_program(call):
        rest = shorten(tool_line(call).removeprefix(call.name), 300)
        yield Line((*name, (f" {rest}  ", ""), time), lead)
        return
    yield Line((*name, ("  ", ""), time), lead)
    yield from _block(arguments_text(call), "│", "")
    if call.error:
        yield from _block(f"{call.error} {call.hint}", "✗", "$error")
    elif table_of(call):
        yield from (one._replace(lead=("     ", "")) for one in first_rows(call, _MOST_ROWS, width - 7))
    elif call.text:
        yield from _block(call.text, "→", "bold $success")


def _block(text: str, sign: str, style: str) -> Iterator[Line]:
    lines = text.strip("\n").split("\n")
    rest = [f"… {len(lines) - _MOST_LINES:,} more lines; i shows them"] * (len(lines) > _MOST_LINES)
    for one in (*lines[:_MOST_LINES], *rest):
        yield Line(((one[:400], style),), (f"   {sign} ", style or MUTED), hang=2)
