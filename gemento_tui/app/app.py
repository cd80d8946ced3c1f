"""The app: global keys, and the stack of screens."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from textual.app import SystemCommand
from textual.binding import Binding
from textual.screen import ModalScreen, Screen

from gemento_tui.app.themes import DARK, LIGHT
from gemento_tui.app.widgets import hidden
from gemento_tui.app.widgets.help import HelpScreen, offers
from gemento_tui.app.widgets.shell import Shell

if TYPE_CHECKING:
    from core.session import Session
    from gemento_tui.wiring.workbench import Workbench

_PLACES = {
    "batches": "batches.listing:BatchesScreen",
    "compare": "branches.compare:CompareScreen",
    "failures": "failures.screen:FailuresScreen",
    "fill": "fill.screen:FillScreen",
    "fork": "branches.fork:ForkScreen",
    "new-fill": "fill.form:FillForm",
    "new-session": "home.new_session:NewSessionScreen",
    "recipe": "recipes.editor:RecipeEditor",
    "report": "reports.screen:ReportScreen",
    "sessions": "sessions.screen:SessionsScreen",
    "tree": "branches.tree:TreeScreen",
    "what-if": "branches.what_if:WhatIfScreen",
}
"""By name, so that an area is imported only when it is first visited."""
_MOST_VIEWS = 3
"""Screens of sessions in the stack. One more takes the place of the latest, so that forks do not pile up."""


class LabApp(Shell):
    TITLE = "gemento"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]
    BINDINGS = [
        Binding("question_mark", "help", "help", tooltip="List this screen's keys, and the lab's words"),
        hidden("C", "conversation", "conversation", "Start a conversation"),
        hidden("ctrl+n", "visit('new-session')", "new session", "Start from a prompt or a task"),
        hidden("s", "visit('sessions')", "sessions", "Search and open saved sessions"),
        hidden("b", "visit('batches')", "batch", "Compare recipes over a set of tasks"),
        hidden("H", "home", "home", "Go back to the first screen"),
        hidden("ctrl+t", "toggle_dark", "theme", "Switch between light and dark"),
        Binding("ctrl+p", "command_palette", "palette", show=False, priority=True, tooltip="Find any action"),
        Binding("q", "quit", "quit", show=False, tooltip="Pause any run and leave"),
        Binding("ctrl+q", "quit", show=False, priority=True),
        Binding("f1", "help", show=False),
    ]

    def __init__(
        self, bench: Workbench | Callable[[], Workbench], session: str | None = None, *, chat: bool = False
    ) -> None:
        super().__init__(bench)
        self._first_session, self._chat = session, chat
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = DARK.name

    def on_mount(self) -> None:
        # Home waits until it is wanted, so that a named session opens sooner.
        if key := self._first_session:
            with self.reporting():
                if self.bench.store.db.rows("SELECT 1 FROM batches WHERE id = ?", (key,)):
                    self.go_to("fill", key)
                else:
                    (self.open_conversation if self._chat else self.open_session)(self.bench.open(key))
                return
        (self.action_conversation if self._chat else self.action_home)()

    def open_session(
        self, session: Session, *, start: Literal["step", "loop", "run"] | None = None, at: int | None = None
    ) -> None:
        from gemento_tui.app.lab.screen import LabScreen
        from gemento_tui.app.parts.driver import Driver

        shown = self._front(session)
        if isinstance(shown, LabScreen):
            if at is not None:
                shown.action_go(at)
            shown.action_start(start)
        else:
            self.push_screen(LabScreen(getattr(shown, "lab", None) or Driver(self, session), start, at))

    def open_conversation(self, session: Session, at: int | None = None) -> None:
        """It lies under the session's panes, or else takes their place. Either way the run goes on."""
        from gemento_tui.app.chat.screen import ChatScreen
        from gemento_tui.app.parts.driver import Driver

        if (shown := self._front(session)) is None:
            self.push_screen(ChatScreen(Driver(self, session)))
        elif not isinstance(shown, ChatScreen):
            self.switch_screen(ChatScreen(shown.lab))
        if at is not None and isinstance(chat := self.screen, ChatScreen):
            chat.call_after_refresh(chat.turns.turn_to, at)

    def _front(self, session: Session | None) -> Any:
        """Go back to the first screen that shows a session, and give it. Or else make room for one."""
        while isinstance(self.screen, ModalScreen):
            self.pop_screen()
        views: list[Any] = [screen for screen in self.screen_stack if hasattr(screen, "lab")]
        if shown := next(
            (one for one in views if session and one.lab and one.session.id == session.id), None
        ):
            self._pop_to(shown)
        elif len(views) >= _MOST_VIEWS:
            self._pop_to(views[-1])
            self.pop_screen()
        return shown

    def go_to(self, place: str, *arguments: Any) -> None:
        self.push_screen(resolve_name(f"gemento_tui.app.{_PLACES[place]}")(*arguments))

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
        from gemento_tui.app.home.screen import HomeScreen

        self._pop_to(self.home or self.screen_stack[0])
        if self.home is None:
            self.home = HomeScreen()
            self.push_screen(self.home)

    def action_conversation(self) -> None:
        from gemento_tui.app.chat.screen import ChatScreen

        self._front(None)
        self.push_screen(ChatScreen())

    def action_find(self) -> None:
        self.action_visit("sessions")
        self.screen.call_after_refresh(self.run_action, "search", self.screen)

    def action_visit(self, place: str) -> None:
        """Go back to such a screen, if one is open."""
        kind = resolve_name(f"gemento_tui.app.{_PLACES[place]}")
        if shown := next((screen for screen in self.screen_stack if isinstance(screen, kind)), None):
            self._pop_to(shown)
        else:
            self.push_screen(kind())

    def _pop_to(self, screen: Screen[Any]) -> None:
        while self.screen is not screen:
            self.pop_screen()
