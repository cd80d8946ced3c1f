"""Untrusted text, made safe to show: never read as markup, and with no control characters."""

from rich.text import Text
from textual.content import Content

from core.text.strings import printable


def plain(text: str, style: str = "") -> Text:
    """For any widget, tables and trees included. The style is Rich's, such as `bold`."""
    return Text(printable(text).expandtabs(4), style=style)


def styled(text: str, style: str = "") -> Content:
    """For labels, options and titles, but not tables or trees. The style may name the theme: `$error`."""
    content = Content(printable(text).expandtabs(4))
    return content.stylize(style) if style else content
