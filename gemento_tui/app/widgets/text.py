"""Untrusted text, made safe to show: never read as markup, and with no control characters."""

import json
from typing import Any

from rich.style import Style
from rich.text import Text
from textual.app import App
from textual.color import Color
from textual.content import Content

from core.text.strings import printable

MUTED = "$text-muted"


def plain(text: str, style: str = "") -> Text:
    """For any widget, tables and trees included. The style is Rich's, such as `bold`."""
    return Text(printable(text).expandtabs(4), style=style)


def styled(text: str, style: str = "") -> Content:
    """For labels, options and titles, but not tables or trees. The style may name the theme: `$error`."""
    content = Content(printable(text).expandtabs(4))
    return content.stylize(style) if style else content


def escaped(text: str) -> str:
    """JSON with every character that cannot be seen written as an escape, so that it still says the same."""
    unseen = (char for char in set(text) if char != "\n" and not char.isprintable())
    return text.translate({ord(char): json.dumps(char)[1:-1] for char in unseen})


def themed(app: App[Any], tone: str) -> Style:
    """One of the theme's colours, such as `error`, for where only Rich's styles will do."""
    if tone in ("", "muted"):
        return Style(dim=bool(tone) or None)
    return Style(color=Color.parse(app.theme_variables[tone]).rich_color)
