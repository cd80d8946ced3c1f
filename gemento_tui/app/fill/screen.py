"""A fill's progress, and its rows with the most doubtful first."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from core.basics.errors import InputError
from core.basics.files import at_home
from core.basics.threads import in_background
from core.text.json_data import parse_json, schema_problem
from core.text.strings import shorten
from gemento_tui.app.parts.picking import Offer, pick
from gemento_tui.app.parts.table import Cell, Column, Row, Table
from gemento_tui.app.parts.watching import watch_store
from gemento_tui.app.widgets import MUTED, BaseScreen, Footer, job, pane, styled
from gemento_tui.app.widgets.base import at_work
from gemento_tui.fill.filling import Filling, Progress
from gemento_tui.fill.guesses import Guess
from gemento_tui.fill.splicing import as_text

_COLUMNS = (
    Column("line", right=True),
    Column("doubt"),
    Column("value", 1),
    Column("by", needs=90),
    Column("text", 2),
)
_SHOWN_CHARS = 5_000
_WAITING = Guess("")


class FillScreen(BaseScreen):
    """Leaving it pauses the fill, and saves the file."""

    AUTO_FOCUS = "Table"
    DEFAULT_CSS = """
    FillScreen {
        #status { height: auto; }
        #rows { height: 3fr; }
        #row { height: 2fr; }
    }
    """
    BINDINGS = [
        Binding("y", "accept", "accept", tooltip="The value is right. It becomes an example"),
        Binding("1", "choose(0)", "choose", key_display="1-9", tooltip="Correct it to the label so numbered"),
        *(Binding(str(number + 1), f"choose({number})", show=False) for number in range(1, 9)),
        Binding("e", "edit", "edit", tooltip="Correct it to any value"),
        Binding("u", "undo", "undo", tooltip="Take back the latest decision"),
        Binding("enter", "open", "session", tooltip="Open the row as a session"),
        Binding("space", "run", "run/pause", tooltip="Fill the rows that are left, or pause"),
        Binding("w", "write", "write", tooltip="Save the file with what there is"),
    ]

    def __init__(self, batch: str, start: bool = False, jobs: int | None = None) -> None:
        super().__init__()
        self._filling, self._starts, self._jobs = Filling(self.bench, batch), start, jobs
        self._guesses: Mapping[str, Guess] = {}
        self._progress: Progress | None = Progress("Reading the rows")
        self._lines: list[str] = []
        self._stale = self._unsaved = False
        self._table = Table[str](_COLUMNS)

    def compose(self) -> ComposeResult:
        yield pane(Static(id="status"), f"{self._filling.title} · {self._filling.id}")
        with pane(Vertical(id="rows"), "Most doubtful first"):
            yield self._table
        with VerticalScroll(id="row", classes="pane"):
            yield Static(id="detail")
        yield Footer()

    def on_mount(self) -> None:
        self._run(ask=self._starts)
        self.set_interval(1, lambda: self._stale and self._draw())
        watch_store(self, self._catch_up)

    def on_unmount(self) -> None:
        if self._unsaved and hasattr(self._filling, "guesses"):
            with self.app.reporting():
                self.action_write()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("accept", "choose", "edit", "open", "write", "undo"):
            return (action != "choose" or bool(self._filling.job.labels)) and (
                bool(self._table.items) or None
            )
        return super().check_action(action, parameters)

    def _catch_up(self) -> None:
        self._filling.refresh()
        self._stale = True

    def _report(self, progress: Progress | None) -> None:
        self._progress, self._stale = progress, True
        lines = [styled(line) for line in self._lines] + [styled(str(progress), "bold $accent")] * bool(
            progress
        )
        if self.is_attached:
            self.query_one("#status", Static).update(Content("\n").join(lines))

    @job("add")
    async def _run(self, *, ask: bool) -> None:
        filling = self._filling
        try:
            with self.app.reporting():
                await filling.revise({"limit": None} if ask and filling.job.done else {}, writes=ask)
                self._unsaved |= ask
                await (filling.run(self._report, self._jobs) if ask else filling.learn(self._report))
                if ask:
                    self.action_write()
        finally:
            self._report(None)
        self._draw()

    @job()
    async def _learn(self) -> None:
        await self._filling.learn()
        self._draw()

    @job()
    async def _draw(self) -> None:
        filling, self._stale = self._filling, False
        if not hasattr(filling, "guesses"):
            return
        self._guesses = await in_background(filling.cells)
        lack = self.bench.registry.embedder.lack * filling.compares
        self._lines = [*filling.describe(filling.summary(self._guesses)), *[lack] * bool(lack)]
        self._report(self._progress)
        self._stale = False
        self._list(stay=self._table.selected)

    def _list(self, stay: str | None) -> None:
        """The row in hand keeps its place on the screen, so that no key meant for it hits another."""
        rows, decided = self._filling.rows, self._filling.job.decided

        def order(key: str) -> float:
            guess = self._guesses.get(key)
            return 2 if key in decided else 1 if guess is None else -2 if guess.error else -guess.doubt

        keys = sorted({rows.keys[row]: None for row in self._filling.guesses.wanted}, key=order)
        if stay in keys and (self._table.cursor or decided):
            keys.insert(self._table.cursor, keys.pop(keys.index(stay)))
        self._table.show_many(keys, self._row, self._table.cursor)
        self.refresh_bindings()

    def _guess(self, key: str) -> Guess:
        decided = self._filling.job.decided
        return Guess("you", decided[key]) if key in decided else self._guesses.get(key, _WAITING)

    def _row(self, key: str) -> Row:
        rows, guess = self._filling.rows, self._guess(key)
        bar = "█" * round(5 * guess.doubt) or "▏"
        doubt = Cell(f"{guess.doubt:.2f} {bar}", "warning" if guess.doubt >= 0.3 else "muted")
        return {
            "line": Cell(str(rows.sheet.table.lines[rows.first[key]]), "muted"),
            "doubt": Cell("✓", "success") if guess.by == "you" else Cell("") if not guess.by else doubt,
            "value": Cell(" · ".join(as_text(one) for one in guess.values.values() if one is not None)),
            "by": Cell(guess.by, "muted"),
            "text": Cell(rows.text(rows.first[key])),
        } | ({"doubt": Cell("✗", "error"), "value": Cell(guess.error, "error")} if guess.error else {})

    def _labels(self, key: str) -> list[str]:
        return [*self._filling.guesses.priors.get(key, self._filling.job.labels)][:9]

    def on_table_moved(self) -> None:
        if (key := self._table.selected) is None:
            return
        rows, guess, parts = self._filling.rows, self._guess(key), []
        for name, text in rows.cells(rows.first[key]).items():
            spans = re.findall(rf"[:,] {re.escape(name)} (\d+)-(\d+)", guess.source)
            edges = sorted({0, _SHOWN_CHARS, *(min(int(at), _SHOWN_CHARS) for span in spans for at in span)})
            parts += [styled(f"{name}  ", MUTED)]
            for start, end in pairwise(edges):
                found = any(int(low) <= start < int(high) for low, high in spans)
                parts += [styled(text[start:end], "bold underline $accent" * found)]
            parts += [styled("\n")]
        for number, label in enumerate(self._labels(key), 1):
            chosen = label in map(as_text, guess.values.values())
            parts += [
                styled(f"\n{number} ", "$accent"),
                styled(label, "bold" * chosen),
                styled(" ◂" * chosen),
            ]
        if not self._filling.job.labels:
            parts += [styled(f"\n{name}  {as_text(value)}", "bold") for name, value in guess.values.items()]
        parts += [styled(f"\n{guess.source}", MUTED), styled(f"\n{guess.error}", "$error")]
        self.query_one("#detail", Static).update(Content("").join(parts).rstrip())

    def _decide(self, key: str, values: Mapping[str, Any] | None) -> None:
        self._filling.decide(key, values)
        rows, said = self._filling.rows, ", ".join(map(as_text, values.values())) if values else "undecided"
        note = (
            f"line {rows.sheet.table.lines[rows.first[key]]} is {shorten(said, 50)}"
            if key in rows.first
            else ""
        )
        self.query_one("#rows").border_subtitle, self._unsaved = styled(note), True
        self._list(stay=None)
        self._learn()

    def action_accept(self) -> None:
        if (guess := self._guess(key := str(self._table.selected))).error or not guess.by:
            raise InputError("This row has no value to accept.", "Press e to give it one.")
        self._decide(key, guess.values)

    def action_choose(self, place: int) -> None:
        for label in self._labels(key := str(self._table.selected))[place : place + 1]:
            self._decide(key, self._filling.guesses.labelled(label))

    def action_undo(self) -> None:
        for key in [*self._filling.job.decided][-1:]:
            self._decide(key, None)

    def action_edit(self) -> None:
        key, filling = str(self._table.selected), self._filling
        targets, values = filling.rows.targets, self._guess(key).values

        def record(text: str) -> None:
            try:
                data = parse_json(text)
            except ValueError as error:
                raise InputError(f"That is not JSON: {error}.") from None
            if problem := schema_problem(filling.condition.recipe.answer.json_schema or {}, data):
                raise InputError(f"That does not fit the schema: {problem}.")
            self._decide(key, dict(zip(targets, map(data.get, filling.job.fields), strict=True)))

        if labels := filling.job.labels:
            offer = Offer("Labels", labels)
            pick(self.app, offer, lambda label: self._decide(key, filling.guesses.labelled(label)))
        elif fields := filling.job.fields:
            now = as_text(dict(zip(fields, map(values.get, targets), strict=True)))
            self.app.ask(filling.job.into, record, now, lines=True)
        else:
            now = as_text(values.get(targets[0]))
            self.app.ask(targets[0], lambda text: self._decide(key, {targets[0]: text}), now, lines=True)

    def action_open(self) -> None:
        self.app.open_session(self._filling.session(str(self._table.selected)))

    def action_run(self) -> None:
        if at_work(self, "_run"):
            self.workers.cancel_group(self, "_run")
        else:
            self._run(ask=True)

    def action_write(self) -> None:
        try:
            self._filling.write()
        except InputError as error:
            if not self.is_current:
                raise
            self.app.ask("Save as", self._write_to, self._filling.job.out, hint=error.cause)
        else:
            self._unsaved = False
            self.app.tell(f"Saved {self._filling.job.out}")

    def _write_to(self, name: str) -> None:
        if (out := at_home(name).absolute()).exists():
            raise InputError(f"{out} exists.", "Give a new name.")
        self._filling.rows.sheet.check_output(out)
        self._filling.update(lambda job: job.replace(out=str(out), written=""))
        self._filling.write()
        self._unsaved = False
