"""A session's family of forks."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import Static

from core.basics.errors import InputError
from core.protocols.task import Score
from core.session import Session
from core.session.compare import departure
from core.store.sessions import SessionInfo
from core.text.strings import shorten
from gemento_tui.app.branches.compare import CompareScreen, verdict
from gemento_tui.app.parts.session_rows import session_row
from gemento_tui.app.parts.table import Cell, Column, Table
from gemento_tui.app.widgets import MUTED, BaseScreen, Footer, job, pane, styled

_COLUMNS = (
    Column("branch", share=2),
    Column("change", share=2),
    Column("answer", share=1),
    Column("result"),
    Column("calls", needs=100, right=True),
    Column("tokens", right=True),
    Column("time", needs=100, right=True),
)
_DEEPEST_GUIDE = 12


class TreeScreen(BaseScreen):
    CSS_PATH = "branches.tcss"
    BINDINGS = [
        Binding("enter", "open", "open", priority=True, tooltip="Open this branch"),
        Binding("c", "compare", "compare", tooltip="Show this branch beside the marked one"),
        Binding("space", "mark", "mark", tooltip="Compare other branches with this one"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._marked = session.id
        self._family: dict[str, SessionInfo] = {}
        self._rows: dict[str, dict[str, Cell]] = {}

    def compose(self) -> ComposeResult:
        title = f"Branches: {shorten(self.session.info.title, 200)}"
        with pane(Vertical(id="branches"), title, "◆ marked · a fork's cost includes the steps it shares"):
            yield Table[str](_COLUMNS)
        yield Static(id="detail", classes="pane")
        yield Footer()

    def on_screen_resume(self) -> None:
        self._load()

    @job()
    async def _load(self) -> None:
        family = self.bench.store.family(self.session.id)
        opened: dict[str, Session] = {}
        rows = {}
        for guide, info in _in_order(family):
            session = opened[info.id] = self.bench.open(info.id)
            score = self.bench.score_by_rule(session)
            rows[info.id] = _row(guide, session, opened.get(info.parent or ""), score)
            await asyncio.sleep(0)
        cursor = None if self._rows else self.session.id
        self._family, self._rows = {info.id: info for info in family}, rows
        self._draw(cursor)

    def _draw(self, cursor: str | None = None) -> None:
        rows = dict(self._rows)
        if marked := rows.get(self._marked):
            rows[self._marked] = marked | {"branch": Cell(f"{marked['branch'].text} ◆", "accent")}
        self.query_one(Table).show(rows, cursor)

    @property
    def _selected(self) -> str:
        return self.query_one(Table).selected or self.session.id

    @on(Table.Moved)
    def _describe(self) -> None:
        if row := self._rows.get(self._selected):
            info, detail = self._family[self._selected], self.query_one("#detail", Static)
            detail.border_title = styled(f"{info.id} · {info.recipe} · {info.model} · seed {info.seed}")
            alone = "No forks yet. Press esc, move to a step, and press f."
            change = row["change"].text if len(self._rows) > 1 else alone
            detail.update(
                styled(f"{change}\n") + styled("Answer  ", MUTED) + styled(row["answer"].text or "none")
            )

    def action_open(self) -> None:
        self.app.open_session(self.bench.open(self._selected))

    def action_mark(self) -> None:
        self._marked = self._selected
        self._draw()

    def action_compare(self) -> None:
        """On the marked branch itself, the other side is its parent."""
        key = self._selected
        other = self._marked if key != self._marked else self.bench.store.find(key).parent
        if other is None:
            raise InputError("Comparing takes two branches.", "Move to another one, and press c.")
        self.app.push_screen(CompareScreen(self.bench.open(other), self.bench.open(key)))


def _in_order(family: Sequence[SessionInfo]) -> Iterator[tuple[str, SessionInfo]]:
    """Each session under its parent, with the lines that join them."""
    children = defaultdict(list)
    for info in family:
        children[info.parent].append(info)
    stack = [("", "", root) for root in children[None]]
    while stack:
        guide, indent, info = stack.pop()
        yield guide if len(guide) <= _DEEPEST_GUIDE else f"…{guide[1 - _DEEPEST_GUIDE :]}", info
        for place, child in enumerate(reversed(children[info.id])):
            stack.append((indent + ("├ " if place else "└ "), indent + ("│ " if place else "  "), child))


def _row(guide: str, session: Session, parent: Session | None, score: Score | None) -> dict[str, Cell]:
    row = session_row(session.info)
    change = Cell("the original", "muted")
    if parent:
        changes = ", ".join(departure(parent, session)) or "no change"
        change = Cell(shorten(f"step {session.info.forked_at}: {changes}", 300))
    return row | {"branch": Cell(guide + session.id), "change": change, "result": verdict(session, score)}
