"""A table that always fits its width, and the cells that describe a session."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from rich.style import Style
from rich.text import Text
from textual.color import Color
from textual.widgets import DataTable

from core.store import sessions
from core.store.sessions import SessionInfo
from core.text.strings import shorten
from gemento_tui.app.widgets import plain

Tone = Literal["", "muted", "success", "warning", "error", "accent"]


class Cell(NamedTuple):
    text: str
    tone: Tone = ""


@dataclass(frozen=True)
class Column:
    name: str
    width: int
    """The most that it takes, unless it has a `share`."""
    share: int = 0
    """Its part of the width that is left over."""
    needs: int = 0
    """It is left out of a table that is narrower than this."""
    right: bool = False


Row = Mapping[str, Cell]
"""Cells by the name of their column."""


class FitTable(DataTable[Text]):
    DEFAULT_CSS = """
    FitTable {
        background: transparent;
        overflow-x: hidden;
        &:focus { background-tint: transparent; }
        & > .datatable--header, &:focus > .datatable--header {
            background: $background; background-tint: transparent; color: $text-muted; text-style: none;
        }
        & > .datatable--cursor { background: transparent; color: $foreground; text-style: none; }
        &:focus > .datatable--cursor { background: $primary 25%; color: $foreground; text-style: bold; }
    }
    """

    def __init__(self, columns: Sequence[Column]) -> None:
        super().__init__(cursor_type="row", cursor_foreground_priority="renderable")
        self._layout_columns = columns
        self._shown: Mapping[str, Row] = {}
        self._drawn_width = 0

    @property
    def selected(self) -> str | None:
        """The key of the row under the cursor."""
        return self.ordered_rows[self.cursor_row].key.value if self.row_count else None

    def show(self, rows: Mapping[str, Row], cursor: str | None = None) -> None:
        """The cursor goes to the row named, or stays on its row, or failing that keeps its place."""
        key, place, top = cursor or self.selected, self.cursor_row, self.scroll_y
        self._shown = rows
        self.clear(columns=True)
        widths = self._widths()
        for column, width in widths.items():
            self.add_column(self._text(Cell(column.name), column, width), width=width)
        for name, row in rows.items():
            self.add_row(*(self._text(row[c.name], c, width) for c, width in widths.items()), key=name)
        self.scroll_y = top
        self.move_cursor(row=self.get_row_index(key) if key is not None and key in rows else place)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.show(self._shown))

    def on_resize(self) -> None:
        if self._drawn_width != self.size.width:
            self._drawn_width = self.size.width
            self.show(self._shown)

    def _widths(self) -> dict[Column, int]:
        def natural(column: Column) -> int:
            lengths = (plain(row[column.name].text).cell_len for row in self._shown.values())
            return column.width if column.share else min(column.width, max([len(column.name), *lengths]))

        widths = {
            column: natural(column) for column in self._layout_columns if column.needs <= self.size.width
        }
        # Each column has a cell of padding on either side, and the scroll bar takes one more.
        spare = max(0, self.size.width - sum(widths.values()) - 2 * len(widths) - 1)
        shares = sum(column.share for column in widths) or 1
        return {column: width + spare * column.share // shares for column, width in widths.items()}

    def _text(self, cell: Cell, column: Column, width: int) -> Text:
        text = plain(cell.text)
        text.truncate(width, overflow="ellipsis")
        text.justify = "right" if column.right else "left"
        if cell.tone == "muted":
            text.stylize("dim")
        elif cell.tone:
            text.stylize(Style(color=Color.parse(self.app.theme_variables[cell.tone]).rich_color))
        return text


_STATUS = {
    "finished": Cell("● finished", "success"),
    "paused": Cell("‖ paused", "warning"),
    "failed": Cell("✗ failed", "error"),
}
_UNITS = (("d", 86_400), ("h", 3_600), ("min", 60))


def session_row(info: SessionInfo) -> dict[str, Cell]:
    return {
        "id": Cell(info.id, "muted"),
        "title": Cell(("↳ " if info.parent else "") + shorten(info.title, 200)),
        "status": _STATUS[info.status],
        "answer": Cell(shorten(info.answer or "", 200)),
        "recipe": Cell(shorten(info.recipe, 60)),
        "model": Cell(shorten(info.model, 60), "muted"),
        "steps": Cell(str(info.steps), "muted"),
        "calls": Cell(str(info.calls), "muted"),
        "tokens": Cell(f"{info.prompt_tokens + info.output_tokens:,}", "muted"),
        "time": Cell(f"{info.seconds:.0f} s", "muted"),
        "age": Cell(_age(info.updated_at), "muted"),
    }


def _age(moment: str) -> str:
    seconds = (datetime.fromisoformat(sessions.now()) - datetime.fromisoformat(moment)).total_seconds()
    return next((f"{seconds // size:.0f} {unit}" for unit, size in _UNITS if seconds >= size), "now")
