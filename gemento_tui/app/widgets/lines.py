"""A scrolling view of wrapped text that mounts no widgets and paints only the rows in sight."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from gemento_tui.app.widgets.text import styled

Part = tuple[str, str]
"""Untrusted text and its style."""


class Line(NamedTuple):
    """One paragraph. It is plain data, so that its wrapped rows can be cached by value."""

    parts: tuple[Part, ...] = ()
    lead: Part = ("", "")
    """A gutter before the first row. The other rows are indented to match."""
    key: str = ""
    """What a click on it picks."""
    hang: int = 0
    """A further indent of the rows after the first."""

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.parts)


def line(text: str = "", style: str = "") -> Line:
    return Line(((text, style),))


def paragraphs(text: str, style: str = "", lead: Part = ("", "")) -> list[Line]:
    return [Line(((one, style),), lead) for one in text.split("\n")]


@dataclass(eq=False, slots=True)
class _Row:
    content: Content
    key: str = ""
    strip: Strip | None = None
    """As last painted."""


class Lines(ScrollView, can_focus=True, inherit_bindings=False):
    """With `follow`, it keeps to the end unless the user has scrolled away from it."""

    ALLOW_MAXIMIZE = True
    ALLOW_SELECT = False
    DEFAULT_CSS = "Lines { overflow-x: hidden; overflow-y: auto; scrollbar-gutter: stable; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "scroll_up", show=False),
        Binding("down", "scroll_down", show=False),
        Binding("pageup", "page_up", show=False),
        Binding("pagedown", "page_down", show=False),
    ]

    def __init__(self, *, follow: bool = False, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.lines: Sequence[Line] = ()
        self._follows = self._at_end = follow
        self._width = 0
        self._wrapped: dict[Line, list[_Row]] = {}
        self._rows: list[_Row] = []
        self._blank = _Row(Content())

    @property
    def text(self) -> str:
        return "\n".join(one.text for one in self.lines)

    def show(self, lines: Sequence[Line]) -> None:
        if lines != self.lines:
            self.lines = lines
            self._lay_out()

    def follow(self) -> None:
        """Keep to the end again."""
        self._at_end = True
        self._scroll_to_end()

    def reveal(self, key: str) -> None:
        rows = [y for y, row in enumerate(self._rows) if row.key == key]
        if rows:
            self.scroll_to_region(
                Region(0, rows[0], 1, rows[-1] - rows[0] + 1), animate=False, immediate=True, force=True
            )

    def key_at(self, y: int) -> str:
        row = y + self.scroll_offset.y
        return self._rows[row].key if 0 <= row < len(self._rows) else ""

    def on_resize(self, event: events.Resize) -> None:
        self._lay_out()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        for row in (*self._rows, self._blank):
            row.strip = None

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._at_end = self._follows and new_value >= self.max_scroll_y

    def render_line(self, y: int) -> Strip:
        place = y + self.scroll_offset.y
        row = self._rows[place] if place < len(self._rows) else self._blank
        if row.strip is None:
            segments = row.content.render_segments(self.visual_style)
            row.strip = Strip(segments).adjust_cell_length(self._width, self.rich_style).simplify()
        return row.strip

    def _lay_out(self) -> None:
        width = self.scrollable_content_region.width
        if width <= 0:  # Hidden. It is laid out when it is shown, which resizes it.
            return
        if width != self._width:
            self._width, self._wrapped, self._blank = width, {}, _Row(Content())
        known, before, at_end = self._wrapped, self._rows, self._at_end
        self._wrapped = {one: known.get(one) or _wrap(one, width) for one in self.lines}
        self._rows = [row for one in self.lines for row in self._wrapped[one]]
        self._set_extent(Size(width, len(self._rows)))
        if at_end:
            self.follow()
        top = self.scroll_offset.y
        stale = [y for y in range(top, top + self.size.height) if before[y : y + 1] != self._rows[y : y + 1]]
        if len(stale) > self.size.height // 2:
            self.refresh()
        else:
            for y in stale:
                self.refresh_line(y)

    def _set_extent(self, extent: Size) -> None:
        """A new virtual size lays the whole screen out, which only a scrollbar that comes or goes needs."""
        if (extent.height > self.size.height) != self.show_vertical_scrollbar:
            self.virtual_size = extent
            return
        self.set_reactive(Lines.virtual_size, extent)
        self.scroll_y = min(self.scroll_y, self.max_scroll_y)
        if self.show_vertical_scrollbar:
            self.vertical_scrollbar.window_virtual_size = extent.height

    def _scroll_to_end(self) -> None:
        self.scroll_to(y=self.max_scroll_y, animate=False, immediate=True, force=True)


def _wrap(one: Line, width: int) -> list[_Row]:
    lead = styled(*one.lead)
    body = Content("").join(styled(*part) for part in one.parts)
    rows = body.wrap(max(width - lead.cell_length - one.hang, 2)) or [body]
    indent = Content(" " * (lead.cell_length + one.hang))
    return [_Row((indent if number else lead) + row, one.key) for number, row in enumerate(rows)]
