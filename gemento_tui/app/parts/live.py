"""Keeping a list up to date with what other processes store."""

from collections.abc import Callable
from contextlib import suppress

from core.basics.errors import GementoError
from gemento_tui.app.widgets import BaseScreen

POLL_SECONDS = 1.0


def watch_store(screen: BaseScreen, redraw: Callable[[], None]) -> None:
    """Redraw the screen, while it is in front, whenever another process has written."""
    seen = None
    with suppress(GementoError):  # The screen's own first reading shows the error.
        seen = screen.bench.store.db.revision()

    def poll() -> None:
        nonlocal seen
        with suppress(GementoError):
            if screen.is_active and (latest := screen.bench.store.db.revision()) != seen:
                seen = latest
                redraw()

    screen.set_interval(POLL_SECONDS, poll)
