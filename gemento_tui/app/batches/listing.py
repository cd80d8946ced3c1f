"""The list of batches, and the way to new ones."""

from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import Static

from core.basics.errors import InputError
from core.batch.store import Batches, BatchInfo
from core.text.strings import shorten
from gemento_tui.app.batches.forms import BatchForm, ExperimentForm, TuneForm
from gemento_tui.app.batches.live import GridScreen
from gemento_tui.app.parts import runs
from gemento_tui.app.parts.session_rows import STATUS
from gemento_tui.app.parts.table import Cell, Column, Table
from gemento_tui.app.parts.watching import watch_store
from gemento_tui.app.widgets import BaseScreen, Footer, hidden, pane
from gemento_tui.batches.batching import Batching

_FORMS = {"batch": BatchForm, "experiment": ExperimentForm, "tune": TuneForm}
_NEED_A_ROW = {"open", "show", "rescore", "delete"}
_COLUMNS = (
    Column("id"),
    Column("title", share=1),
    Column("status"),
    Column("scored", right=True),
    Column("errors", right=True),
    Column("created", needs=100),
)
_EMPTY = (
    "Does a harness help your model on your tasks, and at what cost?\n\n"
    "[b]n[/]  compare recipes over a set of tasks\n"
    "[b]e[/]  run one of the studies' experiments\n"
    "[b]t[/]  let tune search for the best recipe"
)


class BatchesScreen(BaseScreen):
    CSS_PATH = "batches.tcss"
    AUTO_FOCUS = "Table"
    BINDINGS = [
        Binding("enter", "open", show=False),
        Binding("n", "new('batch')", "new", tooltip="Compare recipes over a set of tasks"),
        Binding("e", "new('experiment')", "experiment", tooltip="Run one of the studies' experiments"),
        Binding("t", "new('tune')", "tune", tooltip="Find the best recipe within a time budget"),
        Binding("f", "show('failures')", "failures", tooltip="See why tasks failed, and try another recipe"),
        Binding("r", "show('report')", "report", tooltip="Show the batch's verdicts and charts"),
        hidden("R", "rescore", "rescore", "Score the stored answers again, with no model"),
        hidden("d,delete", "delete", "delete", "Delete the batch and its trials, after asking"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._table = Table[str](_COLUMNS)

    @property
    def _store(self) -> Batches:
        return Batches(self.bench.store.db)

    @property
    def _selected(self) -> str:
        return str(self._table.selected)

    def compose(self) -> ComposeResult:
        with pane(Vertical(id="list"), "Batches", "enter open · d delete"):
            yield self._table
            yield Static(_EMPTY, id="empty")
        yield Footer()

    def on_mount(self) -> None:
        watch_store(self, self.on_screen_resume)

    def on_screen_resume(self) -> None:
        with self.app.reporting():
            rows = {info.id: self._row(info) for info in self._store.listing()}
            self._table.show(rows)
            self.set_class(not rows, "-empty")
            self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return None if action in _NEED_A_ROW and not self._table.items else True

    def _row(self, info: BatchInfo) -> dict[str, Cell]:
        return {
            "id": Cell(info.id, "muted"),
            "title": Cell(shorten(info.title, 200)),
            "status": STATUS["running" if runs.is_running(self.app, info.id) else info.status],
            "scored": Cell(f"{info.scored}/{info.trials}"),
            "errors": Cell(str(info.errors or ""), "error"),
            "created": Cell(info.created_at[:10], "muted"),
        }

    def action_open(self) -> None:
        self._open(self._selected)

    def _open(self, key: str) -> None:
        if self._store.find(key).plan.fill:
            self.app.go_to("fill", key)
        else:
            self.app.push_screen(GridScreen(self._store, key))

    def action_new(self, kind: str) -> None:
        self.app.dialog(_FORMS[kind](), self._open)

    def action_show(self, place: str) -> None:
        self.app.go_to(place, self._selected)

    def action_rescore(self) -> None:
        async def rescore(key: str) -> None:
            with app.reporting():
                app.tell(f"Scores changed: {await Batching(app.bench).rescore_apart(key)}.")

        app = self.app  # Its worker, so that the result is told on whichever screen is open by then.
        app.run_worker(rescore(self._idle()))

    def action_delete(self) -> None:
        info = self._store.find(self._idle())
        if any(session.info.batch == info.id for session in self.app.sessions_shown):
            raise InputError("One of its trials is open behind this screen.", "Press H to close it, then b.")

        question = f"Delete batch {info.id} and its trials for good? Forks are kept.\n\n{info.title[:120]}"
        self.app.confirm(question, "Delete", partial(self._delete, info.id))

    def _delete(self, key: str) -> None:
        self._store.delete(key)
        self.on_screen_resume()

    def _idle(self) -> str:
        if runs.is_running(self.app, self._selected):
            raise InputError("That batch is running.", "Open it and press space to pause it.")
        return self._selected
