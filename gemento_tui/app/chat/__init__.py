"""A session as a conversation."""

from gemento_tui.app.chat.screen import ChatScreen

__all__ = ["ChatScreen"]
