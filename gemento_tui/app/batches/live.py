"""One batch: its progress, its grid, and the way into each trial."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import DataTable, ProgressBar, Static

from core.basics.errors import InputError
from core.batch.results import TrialResult
from core.batch.store import Batches
from core.batch.tally import Tally, duration
from core.report.failures import term_for
from core.text.strings import shorten
from gemento_tui.app.batches.grid import LEGEND, TrialGrid, mark_of
from gemento_tui.app.parts import runs
from gemento_tui.app.parts.picking import Offer, pick
from gemento_tui.app.parts.watching import watch_store
from gemento_tui.app.widgets import MUTED, BaseScreen, Footer, pane, styled

_STATUS_STYLES = {"running": "$primary", "paused": "$warning", "failed": "$error", "finished": "$success"}


class GridScreen(BaseScreen):
    CSS_PATH = "batches.tcss"
    AUTO_FOCUS = "TrialGrid"
    BINDINGS = [
        Binding("space", "toggle_run", "run/pause", tooltip="Pause, or run what is left and the errors"),
        Binding("f", "failures", "failures", tooltip="See why this column's tasks failed, and try a change"),
        Binding("r", "report", "report", tooltip="Show the verdicts and charts so far"),
        Binding("d", "disagree", "differences", tooltip="Only tasks where this column and the marked differ"),
        Binding("m", "mark", "mark", show=False, tooltip="Mark this column for d; at first it is the first"),
        Binding("c", "confirmation", "confirmation", tooltip="Show the test of the race's winner"),
    ]

    def __init__(self, store: Batches, key: str) -> None:
        super().__init__()
        self._store, self._info = store, store.find(key)
        self._tally = Tally(store.results(key))
        self.grid = TrialGrid(self._tally)
        self._marked = 0

    def compose(self) -> ComposeResult:
        with pane(Horizontal(id="progress"), f"{self._info.id} · {shorten(self._info.title, 200)}"):
            yield Static(id="status")
            yield ProgressBar(show_eta=False, show_percentage=False)
            yield Static(id="count")
        yield Static(id="news")
        with pane(Vertical(id="trials"), keys=f"{LEGEND} · enter open"):
            yield self.grid
        yield Static(id="detail", classes="pane")
        yield Footer()

    def on_mount(self) -> None:
        watch_store(self, self.poll)

    def on_screen_resume(self) -> None:
        self.poll()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "confirmation":
            return bool(self._info.plan.tuning and self._info.plan.tuning.confirmation)
        return super().check_action(action, parameters)

    def poll(self) -> None:
        """Draw what this app's run, or another process, has done."""
        key, run = self._info.id, runs.run_of(self.app, self._info.id)
        with self.app.reporting():
            self._info = self._store.find(key)
            live = run and run.active and run.tally
            self._tally = live if live and live.results.id == key else Tally(self._store.results(key))
        self.query_one("#news", Static).update(styled(run.news if run else ""))
        self.query_one("#news").display = bool(run and run.news)
        self.grid.show(self._tally)
        self._draw_progress()
        self._describe()
        self.refresh_bindings()

    def _is_running(self) -> bool:
        """Here or in another process."""
        key = self._info.id
        return runs.is_running(self.app, key) or (
            self._info.status != "finished" and self._store.is_running(key)
        )

    def _draw_progress(self) -> None:
        tally, running = self._tally, self._is_running()
        status = "running" if running else self._info.status
        self.query_one("#status", Static).update(styled(status.upper(), f"bold {_STATUS_STYLES[status]}"))
        self.query_one(ProgressBar).update(total=tally.count() or 1, progress=tally.ended())
        left = tally.seconds_left() if running and not self._info.plan.tuning else None
        facts = (
            f"{tally.ended()} of {tally.count()} trials",
            tally.count("error") and f"errors: {tally.count('error')}",
            left and f"about {duration(left)} left",
        )
        self.query_one("#count", Static).update(" · ".join(str(fact) for fact in facts if fact))

    @on(DataTable.CellHighlighted)
    def _describe(self) -> None:
        grid, detail = self.grid, self.query_one("#detail", Static)
        self.query_one("#trials").border_title = styled(grid.disagreement or "Tasks")
        task, condition = grid.task_row, self._tally.results.conditions[grid.cursor_column]
        facts = [f"task {task.id}", task.category] if task else []
        facts.append(f"{condition.name} on {condition.model}")
        detail.border_title = styled(" · ".join(filter(None, facts)))
        lines = [styled(shorten(task.prompt if task else condition.recipe.description, 300))]
        if trial := min(grid.trials, key=_interest, default=None):
            lines.append(styled("Answer  ", MUTED) + styled(shorten(trial.answer or "none", 300)))
            lines.append(styled("Result  ", MUTED) + styled(shorten(_outcome(trial), 300)))
        detail.update(Content("\n").join(lines))

    def on_data_table_cell_selected(self) -> None:
        begun = [trial for trial in self.grid.trials if trial.session]
        if len(begun) > 1:
            listed = {str(one.session): f"{mark_of(one)} seed {one.seed}: {_outcome(one)}" for one in begun}
            pick(self.app, Offer("Which repeat?", listed), self._open)
        elif begun:
            self._open(str(begun[0].session))
        elif self.grid.task_row:
            self.app.tell("That trial has not begun.")

    def _open(self, session: str) -> None:
        with self.app.reporting():
            self.app.open_session(self.bench.open(session))

    def action_toggle_run(self) -> None:
        run, tuning = runs.run_of(self.app, self._info.id), self._info.plan.tuning
        if run and run.active:
            run.worker.cancel()
        elif tuning:
            hint = "The whole budget in minutes, the time already spent included."
            self.app.ask("Go on tuning", self._go_on_tuning, f"{tuning.minutes:g}", hint=hint)
        elif self._info.status == "finished":
            self.app.tell("Every trial is scored. Press r for the report, or f for the failures.")
        else:
            runs.start(self.app, self._info.id)
        self.poll()

    def _go_on_tuning(self, minutes: str) -> None:
        runs.start(self.app, self._info.id, minutes=read_minutes(minutes))

    def action_report(self) -> None:
        self.app.go_to("report", self._info.id)

    def action_failures(self) -> None:
        conditions = self._tally.results.conditions
        only = term_for("recipe", conditions[self.grid.cursor_column].name) + " " if conditions[1:] else ""
        self.app.go_to("failures", self._info.id, only)

    def action_mark(self) -> None:
        self._marked = self.grid.cursor_column
        self.app.tell(
            f"Move to another column and press d to compare it with {self._tally.label(self._marked)}."
        )

    def action_disagree(self) -> None:
        count, other = len(self._tally.results.conditions), self.grid.cursor_column
        if count < 2:
            raise InputError("This batch has only one condition.")
        pair = self._marked, other if other != self._marked else (other + 1) % count
        self.grid.keep_disagreements(None if self.grid.disagreement else pair)
        self._describe()

    def action_confirmation(self) -> None:
        if (tuning := self._info.plan.tuning) and tuning.confirmation:
            self.app.push_screen(GridScreen(self._store, tuning.confirmation))


def read_minutes(text: str) -> float:
    from gemento_tui.tuning.tune import check_minutes

    try:
        minutes = float(text)
    except ValueError:
        raise InputError("The minutes must be a number.") from None
    check_minutes(minutes)
    return minutes


def _interest(trial: TrialResult) -> float:
    """Of a cell's repeats, an error or the worst score is the one to describe."""
    return {"error": -1, "running": 2, "pending": 3}.get(trial.state, trial.score or 0)


def _outcome(trial: TrialResult) -> str:
    if trial.score is None:
        return trial.error or ("begun" if trial.session else "not begun")
    return f"Score {trial.score:.2g}{f', {trial.failure}' if trial.failure else ''}. {trial.reason}"
