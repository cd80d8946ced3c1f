"""A box for prose, which grows with its lines."""

from dataclasses import dataclass

from textual import events
from textual.message import Message
from textual.widgets import TextArea


class TextBox(TextArea):
    """Enter submits. Few terminals can tell shift+enter from it, but all can send ctrl+j."""

    DEFAULT_CSS = "TextBox { height: auto; max-height: 40vh; }"

    @dataclass
    class Submitted(Message):
        value: str

    def __init__(self, text: str = "", placeholder: str = "") -> None:
        super().__init__(text, placeholder=placeholder, highlight_cursor_line=False)
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def on_key(self, event: events.Key) -> None:
        """Not bindings, which can overtake the keys that were typed before them."""
        if event.key == "enter":
            self.post_message(self.Submitted(self.text))
        elif event.key in ("ctrl+j", "shift+enter", "alt+enter"):
            self.replace("\n", *self.selection, maintain_selection_offset=False)
        else:
            return
        event.stop().prevent_default()
