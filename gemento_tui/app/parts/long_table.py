"""A table for any number of rows. Only those in sight are ever put into words."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.color import Color
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from core.text.strings import printable, shorten
from gemento_tui.app.parts.table import Cell
from gemento_tui.app.widgets.lines import set_extent

T = TypeVar("T")
_MEASURED = 60
"""Rows that the widths of the columns are taken from."""
_WIDEST = 200
_GAP = 2


class LongTable(ScrollView, Generic[T], can_focus=True, inherit_bindings=False):
    """`cells` gives an item's row. A row of one cell is a heading, and takes the whole width."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = {"long-table--cursor"}
    DEFAULT_CSS = """
    LongTable {
        overflow-x: hidden;
        scrollbar-gutter: stable;
        & > .long-table--cursor { background: $primary 25%; text-style: bold; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "page(-1000000)", show=False),
        Binding("end", "page(1000000)", show=False),
    ]

    class Moved(Message):
        """Another item may be under the cursor."""

    def __init__(self, cells: Callable[[T], Sequence[Cell]]) -> None:
        super().__init__()
        self._cells = cells
        self.items: Sequence[T] = ()
        self.cursor = self._width = 0
        self._names: Sequence[str] = ()
        self._widths: list[int] = []
        self._strips: dict[tuple[int, bool], Strip] = {}
        self._tones: dict[tuple[str, bool], Style] = {}

    @property
    def selected(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    def show(self, names: Sequence[str], items: Sequence[T], cursor: int) -> None:
        """The last column takes the width that is left over."""
        self._names, self.items = names, items
        self.cursor = max(0, min(cursor, len(items) - 1))
        set_extent(self, Size(0, len(items) + 1))
        self._fit()
        self._reveal()
        self.post_message(self.Moved())

    def on_resize(self) -> None:
        self._fit()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips, self._tones = {}, {}

    def action_move(self, by: int) -> None:
        before, self.cursor = self.cursor, max(0, min(self.cursor + by, len(self.items) - 1))
        if before != self.cursor:
            self._reveal()
            for place in (before, self.cursor):
                self.refresh(Region(0, place + 1 - self.scroll_offset.y, self.size.width, 1))
            self.post_message(self.Moved())

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 1))

    async def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and offset.y:
            self.action_move(offset.y - 1 + self.scroll_offset.y - self.cursor)
            if event.chain == 2:
                await self.run_action("screen.open")

    def render_line(self, y: int) -> Strip:
        place = y - 1 + self.scroll_offset.y if y else -1
        key = place, place == self.cursor
        if key not in self._strips:
            if len(self._strips) > 10 * self.size.height:
                self._strips.clear()
            self._strips[key] = self._paint(*key)
        return self._strips[key]

    def _reveal(self) -> None:
        top = min(self.cursor, max(self.scroll_offset.y, self.cursor + 2 - max(2, self.size.height)))
        if top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, immediate=True, force=True)

    def _fit(self) -> None:
        """Each column is as wide as its texts, but where room is short the widest give way."""
        spread = self.items[:: len(self.items) // _MEASURED + 1]
        rows = [row for row in map(self._cells, spread) if len(row) > 1]
        widths = [
            max([cell_len(name), *(cell_len(shorten(row[place].text, _WIDEST)) for row in rows)])
            for place, name in enumerate(self._names)
        ]
        self._width = self.scrollable_content_region.width
        room = self._width - _GAP * len(widths)
        for left, place in zip(
            range(len(widths), 0, -1), sorted(range(len(widths)), key=widths.__getitem__), strict=True
        ):
            widths[place] = max(1, min(widths[place], room // left))
            room -= widths[place]
        self._widths = [*widths[:-1], widths[-1] + max(room, 0)] if widths else []
        self._strips.clear()
        self.refresh()

    def _paint(self, place: int, chosen: bool) -> Strip:
        width, base = self._width, self._tone("", chosen)
        if place >= len(self.items):
            return Strip.blank(width, self._tone("", False))
        cells = self._cells(self.items[place]) if place >= 0 else [Cell(n, "muted") for n in self._names]
        widths = self._widths if len(cells) > 1 else [width - _GAP]
        segments = [Segment("▸" if chosen else " ", base)]
        for cell, room in zip(cells, widths, strict=False):
            segments.append(Segment(_fitted(cell.text, room) + " " * _GAP, self._tone(cell.tone, chosen)))
        return Strip(segments).adjust_cell_length(width, base)

    def _tone(self, tone: str, chosen: bool) -> Style:
        if (tone, chosen) not in self._tones:
            base = self.get_component_rich_style("long-table--cursor") if chosen else self.rich_style
            named = tone not in ("", "muted")
            colour = Color.parse(self.app.theme_variables[tone]).rich_color if named else None
            self._tones[tone, chosen] = base + Style(color=colour, dim=tone == "muted" or None)
        return self._tones[tone, chosen]


def _fitted(text: str, width: int) -> str:
    text = printable(shorten(text, width + 1))
    return set_cell_size(text, width - 1) + "…" if cell_len(text) > width else set_cell_size(text, width)
