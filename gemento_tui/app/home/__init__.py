"""The first screen, starting a session, and first-run set-up."""

from gemento_tui.app.home.new_session import NewSessionScreen
from gemento_tui.app.home.screen import HomeScreen
from gemento_tui.app.home.setup import ensure_ready

__all__ = ["HomeScreen", "NewSessionScreen", "ensure_ready"]
