"""Keeping a screen up with what this app's batches, and other processes, store and run."""

from collections.abc import Callable
from contextlib import suppress

from core.basics.errors import GementoError
from core.store.claims import claimed
from gemento_tui.app.widgets import BaseScreen

POLL_SECONDS = 0.5


def stamp_of(screen: BaseScreen) -> object:
    """It differs once anything was written, started or stopped."""
    with suppress(GementoError):  # The screen's own reading shows the error.
        db = screen.bench.store.db
        return db.revision(), screen.app.changes, claimed(db.path, "session"), claimed(db.path, "batch")
    return None


def watch_store(screen: BaseScreen, redraw: Callable[[], None]) -> None:
    """Redraw the screen after each change, while it is in front."""
    seen = stamp_of(screen)

    def poll() -> None:
        nonlocal seen
        if screen.is_active and (latest := stamp_of(screen)) != seen:
            seen = latest
            redraw()

    screen.set_interval(POLL_SECONDS, poll)
