"""From lines of cells to a table: finding the header, and the rows under it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

HEADER_WITHIN = 50
_FIGURE = re.compile(r"[-+−(]?[$€£¥]? ?\d[-\d.,:/' \u00a0\u202f]*[$€£%)]?")
_YEAR = re.compile(r"(19|20)\d\d")
_DATE = re.compile(r"\d+[-/]\d")

Line = tuple[int, Sequence[Any]]
"""A line's number and its cells."""


@dataclass
class Table:
    columns: list[str]
    """Never blank, and different in any letter case."""
    rows: list[list[Any]]
    """The cells as they were saved, one for each column. Blank rows and repeated headers are left out."""
    lines: list[int]
    """The number of each row in the file."""
    title: str = ""
    """The sheet's name, or the table's in a database."""
    above: list[list[Any]] = field(default_factory=list)
    """The lines over the header, blank ones included."""
    delimiter: str = ""
    has_header: bool = True

    def records(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows)


def numbered(columns: list[str], rows: Iterable[list[Any]], title: str = "") -> Table:
    """For a format that has no lines."""
    rows = list(rows)
    return Table(columns, rows, list(range(1, len(rows) + 1)), title)


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def filled(cells: Sequence[Any]) -> list[int]:
    """The positions that hold something."""
    return [place for place, cell in enumerate(cells) if not is_blank(cell)]


def unique(names: Iterable[str]) -> list[str]:
    """A name that is taken, in any letter case, gets a number."""
    taken: dict[str, str] = {}
    repeats: Counter[str] = Counter()
    for name in names:
        free = name
        while free.lower() in taken:
            repeats[name] += 1
            free = f"{name}_{repeats[name] + 1}"
        taken[free.lower()] = free
    return list(taken.values())


def table_of(lines: Iterable[Line], title: str = "", delimiter: str = "") -> Table:
    """Raises ValueError."""
    rest = iter(lines)
    opening = list(islice(rest, HEADER_WITHIN))
    start, has_header = header_place([cells for _, cells in opening])
    header = opening[start][1] if has_header else ()
    again = [_folded(cell) for cell in header]  # Files that were joined end to end repeat their header.
    body = [
        (number, cells)
        for number, cells in within(len(header), chain(opening[start + has_header :], rest), delimiter)
        if not (again and _folded(cells[0]) == again[0] and list(map(_folded, cells)) == again)
    ]
    width = max(filled(header), default=-1) + 1
    for _, cells in body:
        if len(cells) > width:
            width = max(width, filled(cells)[-1] + 1)
    names = (" ".join(str(cell).split()) for cell in _padded(header, width))
    return Table(
        unique(name or f"column{place}" for place, name in enumerate(names, 1)),
        [_padded(cells, width) for _, cells in body],
        [number for number, _ in body],
        title,
        [list(cells) for _, cells in opening[:start]],
        delimiter,
        has_header,
    )


def within(width: int, lines: Iterable[Line], delimiter: str) -> Iterator[Line]:
    """The lines that are not blank. Raises ValueError for one that has more cells than `width`."""
    for number, cells in lines:
        # In a workbook, such cells are notes in the margin, and cannot come of a missing quote.
        if delimiter and width and filled(cells[width:]):
            raise ValueError(
                f"line {number} has more cells than the header or first row; "
                f"put double quotes around text that holds {delimiter!r}"
            )
        if not all(map(is_blank, cells)):
            yield number, cells


def _folded(cell: object) -> str:
    return str(cell).strip("\ufeff \t").lower()


def _padded(cells: Sequence[Any], width: int) -> list[Any]:
    return [*cells[:width], *[""] * (width - len(cells))]


def header_place(lines: Sequence[Sequence[Any]]) -> tuple[int, bool]:
    """Where the table starts, under any title, and whether that line is a header."""
    spans = [filled(cells) for cells in lines]
    used = [at for at, span in enumerate(spans) if span]
    wide = [at for at in used if len(spans[at]) > 1]
    if not wide or (
        wide[0] > used[0] and 2 * len(wide) <= len(used) - used.index(wide[0]) + (len(wide) == 1)
    ):
        wide = used  # One column, perhaps with a stray cell beside it.
    for turn, at in enumerate(wide[:10]):
        below = wide[turn + 1 : turn + 11]
        reach = {place for row in below for place in spans[row]}
        # Lines such as "Account: 12" may stand over a header, if they are narrower or set apart.
        apart = not turn or not spans[at - 1] or all(spans[row][-1] < spans[at][-1] for row in wide[:turn])
        covers = max(reach, default=0) <= spans[at][-1] and 2 * len(spans[at]) > len(reach)
        backed = not turn or any(len(lines[row]) >= len(lines[at]) for row in below)
        if apart and covers and backed and _names(lines, at, below):
            # So may a title that is as wide: then come a blank line, the names, and rows with figures.
            names = [_names(lines, row, below[n + 1 :]) for n, row in enumerate(below[:4])]
            gap = next((n for n, row in enumerate(below[:3]) if not spans[row - 1]), None)
            if gap is None or not all(names[: gap + 1]) or any(names[gap + 1 :]) or len(names) == gap + 1:
                return at, True
    return (wide[0], _names(lines, wide[0], wide[1:])) if wide else (0, False)


def _names(lines: Sequence[Sequence[Any]], at: int, below: Sequence[int]) -> bool:
    """A header holds no figures, but for years and dates over cells of another kind."""
    under = [str(cell).strip() for cell in (*(lines[below[0]] if below else ()), *[""] * len(lines[at]))]
    return all(
        not _FIGURE.fullmatch(text := str(cell).strip())
        or (below and _YEAR.fullmatch(text) and not _YEAR.fullmatch(other))
        or (below and _DATE.match(text) and not _DATE.match(other))
        for cell, other in zip(lines[at], under, strict=False)
    )
