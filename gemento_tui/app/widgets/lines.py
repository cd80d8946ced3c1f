"""A scrolling view of wrapped text that mounts no widgets and paints only the rows in sight."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from gemento_tui.app.widgets.text import styled

_KEPT_LINES = 600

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
    framed: Strip | None = None
    """As last painted, with the pane's border on either side."""


class Lines(ScrollView, can_focus=True, inherit_bindings=False):
    """With `follow`, it keeps to the end unless the user has scrolled away from it."""

    ALLOW_MAXIMIZE = True
    ALLOW_SELECT = False
    DEFAULT_CSS = "Lines { overflow-x: hidden; overflow-y: auto; scrollbar-gutter: stable; }"
    BINDINGS = [
        Binding("up", "scroll_up", show=False),
        Binding("down", "scroll_down", show=False),
        Binding("pageup", "page_up", show=False),
        Binding("pagedown", "page_down", show=False),
    ]
    _entitling = False
    _title: Content | None = None

    def __init__(self, *, follow: bool = False, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self.lines: Sequence[Line] = ()
        self._follows = self._at_end = follow
        self._width = 0
        self._wrapped: LRUCache[Line, list[_Row]] = LRUCache(_KEPT_LINES)
        self._painted_for: object = None
        self._rows: list[_Row] = []
        self._blank = _Row(Content())

    @property
    def text(self) -> str:
        return "\n".join(one.text for one in self.lines)

    def show(self, lines: Sequence[Line]) -> None:
        if lines != self.lines:
            self.lines = lines
            self._lay_out()

    def entitle(self, title: Content) -> None:
        """Setting `border_title` would repaint the whole pane."""
        if not (self._title and title.is_same(self._title)):
            self._entitling = True
            self.border_title = self._title = title
            self._entitling = False

    def refresh(self, *regions: Region, **options: Any) -> Self:
        if self._entitling:
            regions = (Region(-self.gutter.left, -self.gutter.top, self.outer_size.width, 1),)
        return super().refresh(*regions, **options)

    def follow(self) -> None:
        """Keep to the end again."""
        self._at_end = True
        if self.scroll_y != self.max_scroll_y:
            self.scroll_to(y=self.max_scroll_y, animate=False, immediate=True, force=True)

    def reveal(self, key: str) -> None:
        rows = [y for y, row in enumerate(self._rows) if row.key == key]
        if rows:
            self.scroll_to_region(
                Region(0, rows[0], 1, rows[-1] - rows[0] + 1), animate=False, immediate=True, force=True
            )

    def key_at(self, click: events.Click) -> str:
        offset = click.get_content_offset(self)
        row = offset.y + self.scroll_offset.y if offset else -1
        return self._rows[row].key if 0 <= row < len(self._rows) else ""

    def on_mount(self) -> None:
        vars(self.vertical_scrollbar)["render_lines"] = partial(_bar_lines, self)

    def on_resize(self, event: events.Resize) -> None:
        self._lay_out()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._forget_paint()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._at_end = self._follows and new_value >= self.max_scroll_y

    def render_lines(self, crop: Region) -> list[Strip]:
        """Textual frames every line anew when a pane scrolls, which was most of the cost of a key."""
        if (look := (self.region.width, self._width, self.has_focus)) != self._painted_for:
            self._painted_for = look
            self._forget_paint()
        top, inside = self.gutter.top, range(self.scrollable_content_region.height)
        strips: list[Strip] = []
        shown = self._rows[self.scroll_offset.y :][: len(inside)]
        shown += [self._blank] * (len(inside) - len(shown))
        rows = [(y, shown[y - top] if y - top in inside else None) for y in crop.line_range]
        for known, run in itertools.groupby(
            rows, lambda pair: pair[1] is not None and pair[1].framed is not None
        ):
            pairs = list(run)
            if known:
                strips += [row.framed for _, row in pairs if row and row.framed]
                continue
            painted = super().render_lines(Region(0, pairs[0][0], self.region.width, len(pairs)))
            strips += painted
            for (_, row), strip in zip(pairs, painted, strict=True):
                if row:
                    row.framed = strip
        return strips if crop.width == look[0] else [strip.crop(crop.x, crop.right) for strip in strips]

    def render_line(self, y: int) -> Strip:
        place, style = y + self.scroll_offset.y, self.visual_style
        segments = (self._rows[place] if place < len(self._rows) else self._blank).content.render_segments(
            style
        )
        return Strip(Segment.simplify(Segment.adjust_line_length(segments, self._width, style.rich_style)))

    def _forget_paint(self) -> None:
        for rows in (self._rows, [self._blank], *(self._wrapped[one] for one in list(self._wrapped.keys()))):
            for row in rows:
                row.framed = None

    def _lay_out(self) -> None:
        width = self.scrollable_content_region.width
        if width <= 0:  # Hidden. It is laid out when it is shown, which resizes it.
            return
        if width != self._width:
            self._width, self._blank = width, _Row(Content())
            self._wrapped.clear()
        before, at_end = self._rows, self._at_end
        self._wrapped.grow(2 * len(self.lines))
        self._rows = [row for one in self.lines for row in self._wrap(one)]
        set_extent(self, Size(width, len(self._rows)))
        if at_end:
            self.follow()
        top = self.scroll_offset.y
        stale = [y for y in range(top, top + self.size.height) if before[y : y + 1] != self._rows[y : y + 1]]
        if len(stale) > self.size.height // 2:
            self.refresh(self.size.region)
        else:
            for y in stale:
                self.refresh_line(y)

    def _wrap(self, one: Line) -> list[_Row]:
        if (rows := self._wrapped.get(one)) is None:
            rows = self._wrapped[one] = _wrap(one, self._width)
        return rows


def set_extent(view: ScrollView, extent: Size) -> None:
    """A new virtual size lays the whole screen out, which only a scrollbar that comes or goes needs."""
    if (extent.height > view.size.height) != view.show_vertical_scrollbar:
        view.virtual_size = extent
        return
    view.set_reactive(ScrollView.virtual_size, extent)
    view.scroll_y = min(view.scroll_y, view.max_scroll_y)
    if view.show_vertical_scrollbar:
        view.vertical_scrollbar.window_virtual_size = extent.height


def _bar_lines(view: ScrollView, crop: Region) -> list[Strip]:
    """Textual takes a scroll bar through Rich and frames each of its cells: a third of a frame's cost."""
    height, styles = view.vertical_scrollbar.size.height, view.styles
    length = max(1, height * height // max(1, view.virtual_size.height))
    top = round((height - length) * view.scroll_y / max(1, view.max_scroll_y))
    look = Style(color=styles.scrollbar_color.rich_color, bgcolor=styles.scrollbar_background.rich_color)
    above, thumb, below = (
        Strip([Segment(sign, look + Style(meta={"@mouse.down": action}))], 1)
        for sign, action in ((" ", "scroll_up"), ("█", "grab"), (" ", "scroll_down"))
    )
    return [above if y < top else thumb if y < top + length else below for y in crop.line_range]


def _wrap(one: Line, width: int) -> list[_Row]:
    lead = styled(*one.lead)
    body = Content("").join(styled(*part) for part in one.parts)
    rows = body.wrap(max(width - lead.cell_length - one.hang, 2)) or [body]
    indent = Content(" " * (lead.cell_length + one.hang))
    return [_Row((indent if number else lead) + row, one.key) for number, row in enumerate(rows)]
