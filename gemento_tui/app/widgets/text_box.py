"""A box for prose, which grows with its lines."""

from dataclasses import dataclass
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import TextArea


class TextBox(TextArea):
    """Enter submits. Few terminals can tell shift+enter from it, but all can send ctrl+j."""

    DEFAULT_CSS = "TextBox { height: auto; max-height: 40vh; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", show=False, priority=True),
        Binding("ctrl+j,shift+enter,alt+enter", "new_line", "new line", show=False, tooltip="Break the line"),
    ]

    @dataclass
    class Submitted(Message):
        value: str

    def __init__(self, text: str = "", placeholder: str = "") -> None:
        super().__init__(text, placeholder=placeholder, highlight_cursor_line=False)
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def action_submit(self) -> None:
        self.post_message(self.Submitted(self.text))

    def action_new_line(self) -> None:
        self.replace("\n", *self.selection, maintain_selection_offset=False)
