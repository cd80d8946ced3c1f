"""The list of saved sessions."""

import asyncio
from typing import get_args

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import Checkbox, Input, Select, Static

from core.basics.errors import InputError
from core.store.sessions import SessionInfo, Status
from core.text.strings import shorten
from gemento_tui.app.parts.fields import Tick
from gemento_tui.app.parts.session_rows import live_rows
from gemento_tui.app.parts.table import Cell, Column, Table
from gemento_tui.app.parts.watching import watch_store
from gemento_tui.app.sessions.files import ask_export, ask_import, ask_tasks
from gemento_tui.app.widgets import MUTED, BaseScreen, Footer, job, pane, styled

_MOST = 500
_TYPING_SECONDS = 0.15
_NEED_A_ROW = {"open", "rename", "delete", "export", "tasks", "mark", "compare", "tree"}
_COLUMNS = (
    Column(""),
    Column("id", needs=100),
    Column("title", share=3),
    Column("answer", share=1, needs=100),
    Column("recipe"),
    Column("model", needs=130),
    Column("status"),
    Column("steps", needs=130, right=True),
    Column("tokens", needs=130, right=True),
    Column("age", right=True),
)


class SessionsScreen(BaseScreen):
    CSS_PATH = "sessions.tcss"
    AUTO_FOCUS = "Table"
    BINDINGS = [
        Binding("enter", "open", show=False),
        Binding("slash", "search", "search", tooltip="Find words in any prompt or transcript"),
        Binding("r", "rename", "rename", tooltip="Give the session another title"),
        Binding("d,delete", "delete", "delete", tooltip="Delete the session, after asking"),
        Binding("x", "export", "export", tooltip="Write the session as Markdown or JSON"),
        Binding("X", "tasks", "as tasks", show=False, tooltip="Add the marked sessions to a task file"),
        Binding("i", "import", "import", show=False, tooltip="Read a session that was exported as JSON"),
        Binding("space", "mark", "mark", show=False, tooltip="Mark a session, to compare or as a task"),
        Binding("c", "compare", "compare", tooltip="Show the last two marked sessions side by side"),
        Binding("t", "tree", "tree", show=False, tooltip="Show the session's branches"),
        Binding("a", "trials", "batch trials", show=False, tooltip="Show or hide the trials of batches"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._found: dict[str, SessionInfo] = {}
        self._recipes: set[str] = set()
        self._marked: list[str] = []

    def compose(self) -> ComposeResult:
        with pane(Horizontal(id="filters"), "Find"):
            yield Input(placeholder="/ words in any transcript", compact=True)
            yield Select.from_values(get_args(Status), prompt="any status", id="status", compact=True)
            yield Select[str]([], prompt="any recipe", id="recipe", compact=True)
            yield Tick("trials", tooltip="Show the trials of batches too")
        with pane(Vertical(id="list"), keys="enter open · space mark · X as tasks · t tree · i import"):
            yield Table[str](_COLUMNS)
            yield Static(id="empty")
        yield Static(id="detail", classes="pane")
        yield Footer()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return None if action in _NEED_A_ROW and not self._found else super().check_action(action, parameters)

    @property
    def _selected(self) -> SessionInfo:
        return self._found[str(self.query_one(Table).selected)]

    def on_mount(self) -> None:
        watch_store(self, self._search)

    def on_screen_resume(self) -> None:
        self._search()

    @on(Input.Changed)
    @job()
    async def _search_soon(self) -> None:
        await asyncio.sleep(_TYPING_SECONDS)
        self._search()

    def on_input_submitted(self) -> None:
        self._search()
        self.query_one(Table).focus()

    @on(Select.Changed)
    @on(Checkbox.Changed)
    def _search(self) -> None:
        status, recipe = (choice.selection for choice in self.query(Select))
        words, trials = self.query_one(Input).value, self.query_one(Tick).value
        with self.app.reporting():
            found = self.bench.store.search(words, trials=trials, limit=_MOST, status=status, recipe=recipe)
            self._found = {info.id: info for info in found}
        self._offer_recipes()
        self._draw()
        self.query_one("#empty", Static).update(
            "Nothing matches. Press / to change the words, or a to add the trials of batches."
            if words or status or recipe
            else "No sessions yet. Press ctrl+n to start one, or i to import one."
        )

    def _offer_recipes(self) -> None:
        if new := {info.recipe for info in self._found.values()} - self._recipes:
            self._recipes |= new
            choice = self.query_one("#recipe", Select)
            with choice.prevent(Select.Changed):
                choice.set_options((styled(name), name) for name in sorted(self._recipes))

    def _draw(self) -> None:
        marks = {key: Cell(str(place), "accent") for place, key in enumerate(self._marked, 1)}
        rows = live_rows(self, self._found.values())
        rows = {key: row | {"": marks.get(key, Cell(" "))} for key, row in rows.items()}
        self.query_one(Table).show(rows)
        count = f"the newest {_MOST}" if len(rows) == _MOST else len(rows)
        self.query_one("#list").border_title = f"Sessions ({count})"
        self.set_class(not rows, "-empty")
        self.refresh_bindings()

    @on(Table.Moved)
    def _describe(self) -> None:
        if not self._found:
            return
        info, detail = self._selected, self.query_one("#detail", Static)
        origin = f"fork of {info.parent} at step {info.forked_at}" if info.parent else None
        facts = (info.id, info.task_ref, info.model, origin, info.batch and f"batch {info.batch}")
        detail.border_title = styled(" · ".join(filter(None, facts)))
        label, text = ("Error", info.error) if info.error else ("Answer", info.answer or "none")
        detail.update(
            styled(f"{shorten(info.title, 200)}\n") + styled(f"{label}  ", MUTED) + styled(shorten(text, 200))
        )

    def action_open(self) -> None:
        self.app.open_stored(self._selected.id, self.query_one(Input).value)

    def action_back(self) -> None:
        if self.query_one(Input).has_focus:
            self.query_one(Table).focus()
        else:
            super().action_back()

    def action_search(self) -> None:
        self.query_one(Input).focus()

    def action_trials(self) -> None:
        self.query_one(Tick).toggle()

    def action_rename(self) -> None:
        info = self._selected
        self.app.ask("Rename", lambda title: self.bench.store.rename(info.id, title), info.title)

    def action_delete(self) -> None:
        info = self._selected
        if any(session.id == info.id for session in self.app.sessions_shown):
            raise InputError("That session is open behind this screen.", "Press H to close it, then s.")

        def delete() -> None:
            self.bench.store.delete(info.id)
            self._marked = [key for key in self._marked if key != info.id]
            self._search()

        question = f"Delete session {info.id} for good? Its forks are kept.\n\n{shorten(info.title, 120)}"
        self.app.confirm(question, "Delete", delete)

    def action_export(self) -> None:
        ask_export(self.app, self.bench.open(self._selected.id))

    def action_tasks(self) -> None:
        ask_tasks(self.app, [self.bench.open(key) for key in self._marked or [self._selected.id]])

    def action_import(self) -> None:
        ask_import(self.app)

    def action_mark(self) -> None:
        key = self._selected.id
        others = [marked for marked in self._marked if marked != key]
        self._marked = others if key in self._marked else [*others, key]
        self._draw()

    def action_compare(self) -> None:
        """With one mark, the session under the cursor is the other."""
        keys = list(dict.fromkeys((*self._marked[-2:], self._selected.id)))[:2]
        if len(keys) < 2:
            raise InputError(
                "Comparing takes two sessions.", "Mark one with space, move to another, press c."
            )
        self.app.go_to("compare", *map(self.bench.open, keys))

    def action_tree(self) -> None:
        self.app.go_to("tree", self.bench.open(self._selected.id))
