"""Keeping a list up to date with what other processes store and run."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from core.basics.errors import GementoError
from core.store.claims import claimed
from core.store.sessions import SessionInfo
from gemento_tui.app.parts.table import Cell, session_row
from gemento_tui.app.widgets import BaseScreen

POLL_SECONDS = 1.0
_RUNNING = {"status": Cell("▶ running", "accent")}


def live_rows(screen: BaseScreen, sessions: Iterable[SessionInfo]) -> dict[str, dict[str, Cell]]:
    """A session is stored as paused while it runs, so that a crash leaves it so."""
    running = claimed(screen.bench.settings.db, "session")
    return {info.id: session_row(info) | (_RUNNING if info.id in running else {}) for info in sessions}


def watch_store(screen: BaseScreen, redraw: Callable[[], None]) -> None:
    """Redraw the screen, while it is in front, whenever another process has written, started or stopped."""

    def look() -> object:
        with suppress(GementoError):  # The screen's own reading shows the error.
            return screen.bench.store.db.revision(), claimed(screen.bench.settings.db, "session")
        return None

    seen = look()

    def poll() -> None:
        nonlocal seen
        if screen.is_active and (latest := look()) != seen:
            seen = latest
            redraw()

    screen.set_interval(POLL_SECONDS, poll)
