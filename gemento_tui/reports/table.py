"""A table of plain text cells, for the terminal, the app, HTML and Markdown to lay out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core.text.strings import printable, shorten
from gemento_tui.reports.wording import MISSING

_CELL_CHARS = 400


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    note: str
    words: int
    """How many leading columns hold words. The rest hold figures, and align right."""


def table_of(
    title: str, columns: str | Sequence[str], rows: Iterable[Sequence[object]], note: str = "", words: int = 1
) -> Table:
    """`columns` may be one text, divided by `|`. Those with no figure in any row are left out."""
    names = columns.split("|") if isinstance(columns, str) else [one_line(name) for name in columns]
    cells = [[printable(shorten(str(cell), _CELL_CHARS)) for cell in row] for row in rows]
    kept = [i for i in range(len(names)) if i < words or any(row[i] != MISSING for row in cells)]
    shown = tuple(tuple(row[i] for i in kept) for row in cells)
    return Table(one_line(title), tuple(names[i] for i in kept), shown, one_line(note), words)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))
