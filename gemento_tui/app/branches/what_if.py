"""Testing an edit: continuations from one step, with and without it."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import Button, Input, Static

from core.basics.errors import InputError
from core.events.kinds import Event, StepStarted
from core.session import Session
from core.session.what_if import MOST_REPEATS, Continuation, Finding, WhatIf, agrees_with, open_steps
from core.text.strings import shorten
from gemento_tui.app.branches.compare import CompareScreen
from gemento_tui.app.branches.rates import RateBar
from gemento_tui.app.branches.starting_point import StartingPoint
from gemento_tui.app.parts.fields import Entry, Field, read_number
from gemento_tui.app.parts.table import Cell, Column, Table
from gemento_tui.app.widgets import MUTED, BaseScreen, Footer, Problem, job, pane, styled

_SIDES = {False: "unedited", True: "edited"}
_COLUMNS = (Column("seed", right=True), *(Column(name, share=1) for name in _SIDES.values()))
_INTRODUCTION = (
    "One lucky re-roll proves nothing. Press a to add a claim or e to edit the Tattoo,"
    " then ctrl+r to run each seed with and without it."
)


class WhatIfScreen(BaseScreen):
    CSS_PATH = "branches.tcss"
    AUTO_FOCUS = "#add"
    BINDINGS = [
        Binding("a", "add", "add a claim", tooltip="Add an assertion to the Tattoo of that step"),
        Binding("e", "edit", "edit", tooltip="Edit the Tattoo of that step as JSON"),
        Binding("ctrl+r", "run", "run", priority=True, tooltip="Run the continuations"),
        Binding("enter", "open", show=False),
        Binding("x", "stop", "stop", tooltip="Stop, and keep what has finished"),
    ]

    def __init__(self, session: Session, at: int) -> None:
        super().__init__()
        self.session = session
        self._start = StartingPoint(session, at, open_steps(session) or [0])
        self._finding = Finding()
        self._total = 0
        self._busy = False

    def compose(self) -> ComposeResult:
        with pane(Vertical(id="question"), f"What if: {shorten(self.session.info.title, 200)}"):
            yield self._start
            if self.bench.store.gold(self.session.id) is None:
                yield Entry("Success is", "expected", "the right answer")
            else:
                yield Field("Success is", Static("a full score against the task's gold answer"))
            run = Button("Run", action="screen.run", variant="primary", compact=True)
            yield Field("Seeds", Input("10", id="seeds", compact=True), run)
        yield Problem()
        with pane(Vertical(id="rates"), "Success rate, with its 95% interval"):
            yield RateBar("Unedited", "$primary")
            yield RateBar("Edited", "$accent")
            yield Static(styled(_INTRODUCTION, MUTED), id="sentence")
        with pane(Vertical(id="pairs"), "Continuations", "each is a fork · enter compares a pair"):
            yield Table[str](_COLUMNS)
        yield Footer()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("add", "edit", "run", "stop"):
            return self._busy == (action == "stop")
        return super().check_action(action, parameters)

    def action_add(self) -> None:
        self._start.add()

    def action_edit(self) -> None:
        self._start.edit()

    @on(Input.Submitted)
    @job("ignore")
    async def action_run(self) -> None:
        trial = self._plan()
        self._total = 2 * len(trial.seeds)
        self._show(Finding(), "")
        self._set_busy(True)
        try:
            async for finding in trial.run(self._follow, self.bench.host):
                # A verdict at every look would invite stopping at a lucky moment.
                self._show(finding, "The verdict comes when every seed has run.")
        finally:
            self.call_later(self._conclude)

    def _conclude(self) -> None:
        finding = self._finding
        early = finding.pairs > 0 and len(self._done) < self._total
        self._show(finding, "Stopped early, so take this as a hint. " * early + finding.sentence)
        self._set_busy(False)

    def action_back(self) -> None:
        if self._busy:
            self.action_stop()
        else:
            super().action_back()

    def action_stop(self) -> None:
        self.workers.cancel_node(self)

    def _plan(self) -> WhatIf:
        if self._start.edited is None:
            raise InputError("There is no edit to test.", "Press a to add a claim, or e to edit the Tattoo.")
        expected = self.query("#expected").results(Input)
        succeeded = next((agrees_with(field.value) for field in expected), self._full_score)
        repeats = read_number(self.query_one("#seeds", Input).value, "seeds", 1, MOST_REPEATS)
        return WhatIf(self.session, self._start.at, self._start.edited, repeats, succeeded)

    async def _full_score(self, fork: Session) -> bool:
        score = await self.bench.score(fork)
        return score is not None and score.value >= 1

    @property
    def _done(self) -> tuple[Continuation, ...]:
        return self._finding.continuations

    def _follow(self, event: Event) -> None:
        if isinstance(event, StepStarted):
            progress = f"running {len(self._done) + 1} of {self._total}: {event.role}"
            self.query_one("#rates").border_subtitle = f"{progress} · x stop"

    def _set_busy(self, busy: bool) -> None:
        self._busy = busy
        self.query_one(Table).focus()
        self.query_one("#question").disabled = busy
        self.query_one("#rates").border_subtitle = "" if busy else f"{len(self._done)} of {self._total} run"
        self.refresh_bindings()

    def _show(self, finding: Finding, sentence: str) -> None:
        self._finding = finding
        for bar, rate in zip(self.query(RateBar), (finding.unedited, finding.edited), strict=True):
            bar.rate = rate
        if any(errors := (finding.unedited.errors, finding.edited.errors)):
            sentence += f" Server errors, left out: {errors[0]} unedited, {errors[1]} edited."
        self.query_one("#sentence", Static).update(styled(sentence))
        rows: dict[str, dict[str, Cell]] = {}
        for one in self._done:
            row = rows.setdefault(str(one.seed), {"seed": Cell(str(one.seed), "muted"), "edited": Cell("")})
            row[_SIDES[one.edited]] = _cell(one)
        self.query_one(Table).show(rows)

    def action_open(self) -> None:
        pair = [one.session for one in self._done if str(one.seed) == self.query_one(Table).selected]
        if len(pair) == len(_SIDES):
            self.app.push_screen(CompareScreen(*map(self.bench.open, pair)))


def _cell(one: Continuation) -> Cell:
    text = shorten(one.error or one.answer or "no answer", 200)
    cells = {"success": Cell(f"✓ {text}", "success"), "failure": Cell(f"✗ {text}", "error")}
    return cells.get(one.outcome, Cell(f"! {text}", "warning"))
