"""The first screen, and starting a session. Only the first is imported here, so that it paints sooner."""

from gemento_tui.app.home.screen import HomeScreen

__all__ = ["HomeScreen"]
