"""Finding, managing and carrying saved sessions."""

from gemento_tui.app.sessions.screen import SessionsScreen

__all__ = ["SessionsScreen"]
