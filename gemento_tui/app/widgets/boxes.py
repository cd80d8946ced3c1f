"""What screens and dialogs are laid out with. Their looks are in app.tcss."""

import re
from typing import TypeVar

from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Button, Static

from core.basics.errors import GementoError
from gemento_tui.app.widgets.text import styled

W = TypeVar("W", bound=Widget)
_MOST_CHARS = 2_000


def pane(widget: W, title: str = "", keys: str = "") -> W:
    """Put a widget in a titled box, with its keys named on the lower edge."""
    widget.border_title, widget.border_subtitle = styled(title), styled(keys)
    return widget.add_class("pane")


def buttons(actions: dict[str, str]) -> Horizontal:
    """A row of labels, each with an action of the screen. The last is the main one."""
    row = [
        Button(styled(label), action=f"screen.{action}", compact=True) for label, action in actions.items()
    ]
    row[-1].variant = "primary"
    return Horizontal(*row, classes="buttons")


class Dialog(Vertical):
    """A modal's box."""

    def __init__(self, title: str, keys: str = "esc close", *, large: bool = False) -> None:
        super().__init__(classes="dialog large" if large else "dialog")
        self.border_title, self.border_subtitle = styled(title), styled(keys)


class Problem(Static):
    """Where a form's error is shown. It takes no room until there is one."""

    def say(self, text: str, style: str = "") -> None:
        self.display = bool(text)
        self.update(styled(text[:_MOST_CHARS], style))


def in_form(error: GementoError) -> str:
    """A form has fields where the command has flags."""
    text = re.sub(r"--column (?=\S+=)", "", f"✗ {error}")
    return text.replace("--column", "Columns").replace("--template", "Template")
