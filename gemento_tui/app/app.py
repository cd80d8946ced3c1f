"""The shell: global keys, the stack of screens, and closing down."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, ClassVar, Literal

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen, Screen

from core.basics.errors import GementoError
from core.session import Session
from core.text.strings import printable, storable
from gemento_tui.app.feeds import Feeds
from gemento_tui.app.themes import DARK, LIGHT
from gemento_tui.app.widgets.help import HelpScreen, offers
from gemento_tui.workbench import Workbench

_MOST_LABS = 3
"""Lab screens in the stack. One more takes the place of the latest, so that forks do not pile up."""


class LabApp(App[None]):
    TITLE = "gemento"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark", "help", "help", tooltip="List the keys of this screen"),
        Binding("ctrl+n", "new_session", "new session", show=False, tooltip="Start from a prompt or a task"),
        Binding("s", "sessions", "sessions", show=False, tooltip="Search and open saved sessions"),
        Binding("b", "batches", "batch", show=False, tooltip="Compare recipes over a set of tasks"),
        Binding("H", "home", "home", show=False, tooltip="Go back to the first screen"),
        Binding("ctrl+t", "toggle_dark", "theme", show=False, tooltip="Switch between light and dark"),
        Binding("ctrl+p", "command_palette", "palette", show=False, priority=True, tooltip="Find any action"),
        Binding("q", "quit", "quit", show=False, tooltip="Pause any run and leave"),
        Binding("ctrl+q", "quit", show=False, priority=True),
    ]

    def __init__(self, bench: Workbench, session: str | None = None) -> None:
        super().__init__()
        self.bench = bench
        self.feeds = Feeds()
        self.home: Screen[Any] | None = None
        self._first_session = session
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = DARK.name

    def on_mount(self) -> None:
        # Home waits until it is wanted, so that a named session opens sooner.
        if self._first_session:
            with self.reporting():
                self.open_session(self.bench.open(self._first_session))
                return
        self.action_home()

    async def on_unmount(self) -> None:
        # A cancelled run releases its claim and leaves its session paused; only then may the store close.
        workers = list(self.workers)
        self.workers.cancel_all()
        await asyncio.gather(*(worker.wait() for worker in workers), return_exceptions=True)
        await self.bench.aclose()

    def open_session(self, session: Session, *, start: Literal["step", "loop", "run"] | None = None) -> None:
        """Show a session above the screen that asked. A modal that is still open is closed first."""
        from gemento_tui.app.lab import LabScreen

        while isinstance(self.screen, ModalScreen):
            self.pop_screen()
        labs = [screen for screen in self.screen_stack if isinstance(screen, LabScreen)]
        if shown := next((lab for lab in labs if lab.session.id == session.id), None):
            self._pop_to(shown)
            shown.start(start)
            return
        if len(labs) >= _MOST_LABS:
            self._pop_to(labs[-1])
            self.pop_screen()
        self.push_screen(LabScreen(session, start))

    def report(self, error: GementoError) -> None:
        self.notify(printable(f"{error.cause}\n{error.hint}".strip()), severity="error", markup=False)

    def tell(self, message: str) -> None:
        """A notification that may hold untrusted text."""
        self.notify(printable(message), markup=False)

    def copy(self, text: str, what: str) -> None:
        self.copy_to_clipboard(storable(text))
        self.tell(f"Copied {what}.")

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn an expected failure into a notification. Every key's action already runs inside this."""
        try:
            yield
        except GementoError as error:
            self.report(error)

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        with self.reporting():
            return await super().run_action(*arguments, **options)
        return True

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for offer in offers(screen):
            if offer.enabled and offer.action != "command_palette":
                run = partial(self.run_action, offer.action, offer.node)
                yield SystemCommand(offer.name.capitalize(), f"{offer.detail} ({offer.keys})".strip(), run)
        yield SystemCommand("Other themes", "Choose from every theme", self.action_change_theme)

    def action_help(self) -> None:
        self.push_screen(HelpScreen(offers(self.screen)))

    def action_toggle_dark(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    def action_home(self) -> None:
        from gemento_tui.app.home import HomeScreen

        self._pop_to(self.home or self.screen_stack[0])
        if self.home is None:
            self.home = HomeScreen()
            self.push_screen(self.home)

    def action_new_session(self) -> None:
        from gemento_tui.app.home import NewSessionScreen

        self._visit(NewSessionScreen)

    def action_sessions(self) -> None:
        from gemento_tui.app.sessions import SessionsScreen

        self._visit(SessionsScreen)

    def action_batches(self) -> None:
        from gemento_tui.app.batches import BatchesScreen

        self._visit(BatchesScreen)

    def _visit(self, kind: type[Screen[Any]]) -> None:
        if shown := next((screen for screen in self.screen_stack if isinstance(screen, kind)), None):
            self._pop_to(shown)
        else:
            self.push_screen(kind())

    def _pop_to(self, screen: Screen[Any]) -> None:
        while self.screen is not screen:
            self.pop_screen()
