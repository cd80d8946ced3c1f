"""The first screen, starting a session, and first-run set-up."""

from gemento_tui.app.home.new_session import NewSessionScreen
from gemento_tui.app.home.screen import HomeScreen

__all__ = ["HomeScreen", "NewSessionScreen"]
