"""A table of tasks, whose header is known by the names in it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from core.tables.delimited import delimiter_of, lines_of, opening_of
from core.tables.grid import HEADER_WITHIN, Line, filled, within
from core.text.strings import shorten
from tasksets.files.row import COLUMNS, FIELD_OF, Row, column_name

_DELIMITERS = ",;\t|"
_HEADER_CHARS = 10_000
_NAME_WORDS = 4


@dataclass
class Sheet:
    """The rows of a file, whatever its format."""

    rows: list[Row]
    warnings: list[str] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    """A table's columns, the empty ones included."""
    has_header: bool = True
    """Where a table has none, its columns are called 1, 2, 3 and so on."""
    semicolons: bool = False
    """A sign of a locale that writes decimal commas."""


@dataclass(frozen=True)
class Header:
    line: int
    """The tasks begin under it."""
    delimiter: str
    names: list[str]
    numbered: bool = False
    """The table has no header, so its columns are called 1, 2, 3 and so on."""


def header_among(candidates: Iterable[Header], wanted: Collection[str]) -> Header | None:
    """The first line with several known or `wanted` names, one of which could give the prompt."""
    leading, lone = {*COLUMNS["prompt"], *wanted}, None
    for header in candidates:
        # A task may offer `input` and `output` as options, but then it starts with a sentence.
        first, names = "".join(header.names[:1]), set(header.names)
        sentence = header.line > 1 and first.count("_") >= _NAME_WORDS and first not in wanted
        if names & leading and not sentence:
            if len(names & (FIELD_OF.keys() | leading)) > 1:
                return header
            if lone is None or (len(lone.names) == 1 and len(header.names) > 1):
                lone = header
    return lone


def names_of(cells: Sequence[Any]) -> list[str]:
    return [column_name(cell[:200]) if isinstance(cell, str) else "" for cell in cells]


def _numbered(lines: Iterable[Line], delimiter: str = "") -> Header:
    """Numbered columns, from the first line with several filled cells. What is above it is a title."""
    opening = list(islice(lines, HEADER_WITHIN))
    number, cells = next((line for line in opening if len(filled(line[1])) > 1), (1, opening[0][1]))
    return Header(number - 1, delimiter, [str(n) for n in range(1, max(len(cells), 1) + 1)], numbered=True)


def _candidates(text: str) -> Iterator[Header]:
    for number, line in enumerate(text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN], start=1):
        for delimiter in _DELIMITERS:
            yield Header(number, delimiter, names_of(opening_of(line[:_HEADER_CHARS] or " ", delimiter)[0]))


def find_header(text: str) -> Header:
    """The header, which also shows the delimiter. Raises ValueError."""
    if (header := header_among(_candidates(text), ())) is None:
        raise ValueError("no header line names a prompt column (prompt, question or input)")
    return header


def text_sheet(text: str, wanted: Collection[str]) -> Sheet:
    delimiter = delimiter_of(text)
    header = header_among(_candidates(text), wanted) or _numbered(lines_of(text, delimiter), delimiter)
    return sheet_of(header, read_table(text, header), text.split("\n", header.line))


def workbook_sheet(grids: dict[str, list[list[Any]]], wanted: Collection[str]) -> Sheet:
    """The first sheet with a header, or else the first that is filled. Raises ValueError."""
    if not grids:
        return Sheet([])

    def header_of(lines: list[list[Any]]) -> Header | None:
        opening = enumerate(lines[:HEADER_WITHIN], start=1)
        return header_among((Header(number, "", names_of(cells)) for number, cells in opening), wanted)

    name = next((name for name, lines in grids.items() if header_of(lines)), next(iter(grids)))
    lines = grids[name]
    header = header_of(lines) or _numbered(enumerate(lines, start=1))
    rows = _rows(header, enumerate(lines[header.line :], start=header.line + 1))
    sheet = sheet_of(header, rows, (" ".join(map(str, cells)) for cells in lines))
    if others := ", ".join(other for other in grids if other != name):
        sheet.warnings.append(f"Only the sheet {name} is read, not {others}.")
    return sheet


def sheet_of(header: Header, rows: list[Row], lines: Iterable[str]) -> Sheet:
    title = shorten(" ".join(islice(lines, header.line - (not header.numbered))).strip(" ,;\t"), 60)
    place = f"line {header.line + 1}" if header.numbered else f"the header on line {header.line}"
    warnings = [f"The text above {place} is not a task: {title}"] if title else []
    return Sheet(rows, warnings, header.names, not header.numbered, semicolons=header.delimiter == ";")


def read_table(text: str, header: Header) -> list[Row]:
    return _rows(header, lines_of(text, header.delimiter, header.line))


def _rows(header: Header, lines: Iterable[Line]) -> list[Row]:
    names = header.names[: filled(header.names)[-1] + 1]
    return [
        Row.of(f"line {number}", zip(names, cells, strict=False))
        for number, cells in within(len(names), lines, header.delimiter)
        if filled(cells[: len(names)]) and (header.numbered or names_of(cells[: len(names)]) != names)
    ]
