"""The first screen. It paints before the engine is loaded, or anything is asked of a server."""

from collections import Counter
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from core.basics.errors import GementoError
from gemento_tui.app.parts.table import Column, Table
from gemento_tui.app.widgets import MUTED, BaseScreen, Footer, job, pane, styled

if TYPE_CHECKING:
    from core.store.sessions import SessionInfo

_EXAMPLE_RECIPE = "abc-tools"  # Not the default, which would have no need of a Critic or Judge here.
_EXAMPLE = "quick:1"
_RECENT = 12
_LOOKED_AT = 200
_FORKS_EACH = 2
_LOGO = """\
┏━╸┏━╸┏┳┓┏━╸┏┓╻╺┳╸┏━┓
┃╺┓┣╸ ┃┃┃┣╸ ┃┗┫ ┃ ┃ ┃
┗━┛┗━╸╹ ╹┗━╸╹ ╹ ╹ ┗━┛"""
_MENU = (
    ("example", "e", "Try the example", "Watch a small task solved, step by step"),
    ("app.conversation", "c", "Conversation", "Ask anything, about your files too"),
    ("app.visit('new-session')", "n", "New session", "Step through a prompt, or a task from a set"),
    ("app.visit('new-fill')", "f", "Fill a column", "Label or extract over a whole spreadsheet"),
    ("app.visit('sessions')", "s", "Sessions", "Search, compare, export and import"),
    ("app.visit('batches')", "b", "Batches", "Which recipe wins over a set of tasks?"),
)
_MENU_KEYS = "↑↓ choose · enter go"
_COLUMNS = (
    Column("title", share=3),
    Column("answer", share=1, needs=90),
    Column("recipe"),
    Column("status"),
    Column("age", right=True),
)


class HomeScreen(BaseScreen):
    CSS_PATH = "home.tcss"
    AUTO_FOCUS = "OptionList"
    BINDINGS = [
        Binding("e", "example", "example", tooltip="Start the example task and take its first step"),
        Binding("c", "app.conversation", "chat", tooltip="Start a conversation"),
        Binding("n", "app.visit('new-session')", "new", tooltip="Start from a prompt or a task"),
        Binding("f", "app.visit('new-fill')", "fill", tooltip="Fill a column of a file"),
        Binding("s", "app.visit('sessions')", "sessions", tooltip="Search and open saved sessions"),
        Binding("b", "app.visit('batches')", "batch", tooltip="Compare recipes over a set of tasks"),
        Binding("q", "app.quit", "quit", tooltip="Pause any run and leave"),
        Binding("enter", "open", show=False),
        Binding("down", "cross(1)", show=False, priority=True),
        Binding("up", "cross(-1)", show=False, priority=True),
    ]
    _watching = False

    def compose(self) -> ComposeResult:
        with Vertical(id="front"):
            yield Static(_LOGO, id="logo")
            yield Static("Find which harness makes your small model succeed, and why.", id="tagline")
            yield Static(styled("○ Looking for a model…", MUTED), id="server")
            with pane(Vertical(id="menu"), "Start", _MENU_KEYS):
                yield OptionList(*(_option(*entry) for entry in _MENU), compact=True)
            with pane(Vertical(id="recent"), "Recent"):
                yield Table[str](_COLUMNS)
                yield Static("No sessions yet. Press enter to try the example.", id="empty")
        yield Footer()

    def on_screen_resume(self) -> None:
        self.app.once_loaded(self._list_recent)
        self.app.once_loaded(lambda: self.call_after_refresh(self._find_model))

    def _list_recent(self) -> None:
        from gemento_tui.app.parts.session_rows import live_rows
        from gemento_tui.app.parts.watching import watch_store

        if not self._watching:
            self._watching = True
            watch_store(self, self._list_recent)
        table, empty = self.query_one(Table), self.query_one("#empty", Static)
        try:
            recent = _varied(self.bench.store.search(trials=False, limit=_LOOKED_AT))
        except GementoError as error:
            recent = []
            empty.update(styled(f"✗ {error}", "$error"))
        table.display, empty.display = bool(recent), not recent
        table.show(live_rows(self, recent))

    @job()
    async def _find_model(self) -> None:
        from core.model.ollama import same_model
        from gemento_tui.runtime import SetupNeededError

        runtime = self.bench.runtime
        try:
            installed, model, host = await runtime.installed(), await runtime.model(), await runtime.host()
        except SetupNeededError as error:
            line = styled(f"○ {error.cause} Press enter to set up.", "$warning")
        except GementoError as error:
            line = styled(f"✗ {error}", "$error")
        else:
            if installed and not any(same_model(name, model) for name in installed):
                line = styled(f"○ {model} is not on {host}. Press enter to set up.", "$warning")
            else:
                line = styled("● ", "$success") + styled(model) + styled(f" at {host}", MUTED)
        self.query_one("#server", Static).update(line)

    async def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        await self.app.run_action(str(event.option_id), self)

    def action_open(self) -> None:
        if key := self.query_one(Table).selected:
            self.app.open_stored(key)

    def action_cross(self, by: int) -> None:
        """The arrows move through the menu and the recent sessions as through one list."""
        menu, table = self.query_one(OptionList), self.query_one(Table)
        if table.has_focus and table.cursor + by < 0:
            menu.focus()
        elif table.has_focus:
            table.action_move(by)
        elif (place := (menu.highlighted or 0) + by) < menu.option_count:
            menu.highlighted = max(0, place)
        elif table.display:
            table.focus().action_move(-table.cursor)

    @job("ignore")
    async def action_example(self) -> None:
        from gemento_tui.app.parts.setup import ensure_ready
        from tasksets.catalog import find_case

        self.query_one("#menu").border_subtitle = "starting…"
        with self.app.reporting():
            if model := await ensure_ready(self):
                recipe = self.bench.recipe(_EXAMPLE_RECIPE)
                session = await self.bench.start(find_case(_EXAMPLE), recipe, model=model, task_ref=_EXAMPLE)
                self.app.open_session(session, start="step")
        self.query_one("#menu").border_subtitle = _MENU_KEYS


def _varied(newest: "list[SessionInfo]") -> "list[SessionInfo]":
    """Only a few forks of each session, since one What if makes dozens."""
    forks: Counter[str | None] = Counter()
    kept = []
    for info in newest:
        forks[info.parent] += 1
        if info.parent is None or forks[info.parent] <= _FORKS_EACH:
            kept.append(info)
    return kept[:_RECENT]


def _option(action: str, key: str, name: str, detail: str) -> Option:
    return Option(Content.assemble((f" {key}  ", "bold $accent"), f"{name:<19}", (detail, MUTED)), action)
