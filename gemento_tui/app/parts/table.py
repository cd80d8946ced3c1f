"""A table for any number of rows, which always fits its width. Only rows in sight are put into words."""

from collections.abc import Callable, Mapping, Sequence
from typing import Generic, Literal, NamedTuple, TypeVar

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from core.text.strings import printable
from gemento_tui.app.widgets.lines import set_extent
from gemento_tui.app.widgets.text import themed

T = TypeVar("T")
Tone = Literal["", "muted", "success", "warning", "error", "accent"]
_MEASURED = 60
"""The widths of the columns are taken from this many rows at the top, and as many from all over."""
_WIDEST = 200
_GAP = 2


class Cell(NamedTuple):
    text: str
    tone: Tone = ""


class Column(NamedTuple):
    name: str
    share: int = 0
    """Its part of the width that is left over. Where room is short, a larger share gives way later."""
    needs: int = 0
    """It is left out of a table that is narrower than this."""
    right: bool = False


Row = Mapping[str, Cell] | Cell
"""Cells by the name of their column, or a heading that takes the whole width."""


class Table(ScrollView, Generic[T], can_focus=True, inherit_bindings=False):
    """A double click runs its screen's action `open`."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES = {"table--cursor"}
    DEFAULT_CSS = """
    Table {
        height: 1fr;
        overflow-x: hidden;
        scrollbar-gutter: stable;
        &:focus > .table--cursor { background: $primary 25%; text-style: bold; }
    }
    """
    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "page(-1000000)", show=False),
        Binding("end", "page(1000000)", show=False),
    ]

    class Moved(Message):
        """Another item may be under the cursor."""

    def __init__(self, columns: Sequence[Column] = ()) -> None:
        super().__init__()
        self.columns = columns
        self.items: Sequence[T] = ()
        self.cursor = self._width = 0
        self._row: Callable[[T], Row] = lambda item: {}
        self._widths: dict[Column, int] = {}
        self._strips: dict[tuple[int, bool], Strip] = {}
        self._tones: dict[tuple[str, bool], Style] = {}

    @property
    def selected(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    def show(self, rows: Mapping[T, Row], cursor: T | None = None) -> None:
        """The cursor goes to the row named, or stays on its row, or failing that keeps its place."""
        keys, key = [*rows], cursor or self.selected
        self.show_many(keys, rows.__getitem__, keys.index(key) if key and key in rows else self.cursor)

    def show_many(self, items: Sequence[T], row: Callable[[T], Row], cursor: int = 0) -> None:
        self.items, self._row = items, row
        self.cursor = max(0, min(cursor, len(items) - 1))
        set_extent(self, Size(0, len(items) + 1))
        self._fit()
        self._reveal()
        self.post_message(self.Moved())

    def on_resize(self) -> None:
        self._fit()
        self._reveal()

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
                await self.app.run_action("open", self.screen)

    def render_line(self, y: int) -> Strip:
        place = y - 1 + self.scroll_offset.y if y else -1
        key = place, place == self.cursor and self.has_focus
        if key not in self._strips:
            if len(self._strips) > 10 * self.size.height:
                self._strips.clear()
            self._strips[key] = self._paint(*key)
        return self._strips[key]

    def _reveal(self) -> None:
        top = min(self.cursor, max(self.scroll_offset.y, self.cursor + 2 - max(2, self.size.height)))
        if top != self.scroll_offset.y and self.size.height:
            self.scroll_to(y=top, animate=False, immediate=True, force=True)

    def _fit(self) -> None:
        """Each column is as wide as its texts, but where room is short the widest give way."""
        step = len(self.items) // _MEASURED + 1
        measured = map(self._row, (*self.items[:_MEASURED], *self.items[_MEASURED::step]))
        rows = [row for row in measured if not isinstance(row, Cell)]
        widths = {
            one: max([cell_len(one.name), *(cell_len(row[one.name].text[:_WIDEST]) for row in rows)])
            for one in self.columns
            if one.needs <= self.size.width
        }
        self._width = self.scrollable_content_region.width
        room, claims = self._width - _GAP * len(widths), sum(one.share or 1 for one in widths)
        for one in sorted(widths, key=lambda one: widths[one] / (one.share or 1)):
            widths[one] = max(1, min(widths[one], room * (one.share or 1) // claims))
            room, claims = room - widths[one], claims - (one.share or 1)
        shares = sum(one.share for one in widths) or 1
        self._widths = {one: width + max(room, 0) * one.share // shares for one, width in widths.items()}
        self._strips.clear()
        self.refresh()

    def _paint(self, place: int, chosen: bool) -> Strip:
        if place >= len(self.items):
            return Strip.blank(self._width, self._tone("", False))
        names = {one.name: Cell(one.name, "muted") for one in self.columns}
        row, base = names if place < 0 else self._row(self.items[place]), self._tone("", chosen)
        cells = (
            [(row, self._width - _GAP, False)]
            if isinstance(row, Cell)
            else [(row[one.name], width, one.right) for one, width in self._widths.items()]
        )
        segments = (
            Segment(_fitted(cell.text, width, right) + " " * _GAP, self._tone(cell.tone, chosen))
            for cell, width, right in cells
        )
        return Strip([Segment("▸" if chosen else " ", base), *segments]).adjust_cell_length(self._width, base)

    def _tone(self, tone: str, chosen: bool) -> Style:
        if (tone, chosen) not in self._tones:
            base = self.get_component_rich_style("table--cursor") if chosen else self.rich_style
            self._tones[tone, chosen] = base + themed(self.app, tone)
        return self._tones[tone, chosen]


def _fitted(text: str, width: int, right: bool) -> str:
    text = " ".join(printable(text[: 8 * width]).expandtabs(1).splitlines())
    if (spare := width - cell_len(text)) < 0:
        return set_cell_size(text, width - 1) + "…"
    return " " * spare + text if right else text + " " * spare
