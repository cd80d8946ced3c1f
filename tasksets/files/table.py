"""Tables as people and spreadsheets save them: finding the header, and reading the rows under it."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from core.basics import limits
from core.text.strings import shorten
from tasksets.files.row import COLUMNS, KNOWN_NAMES, Row, column_name, is_blank
from tasksets.files.sheet import Sheet

HEADER_WITHIN = 50
_DELIMITERS = ",;\t|"
_HEADER_CHARS = 10_000
_NAME_WORDS = 4

Line = tuple[int, Sequence[Any]]
"""A line's number and its cells."""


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
        sentence = (
            header.names and header.names[0].count("_") >= _NAME_WORDS and header.names[0] not in wanted
        )
        if (names := set(header.names)) & leading and not (sentence and header.line > 1):
            if len(names & (KNOWN_NAMES | leading)) > 1:
                return header
            if lone is None or (len(lone.names) == 1 and len(header.names) > 1):
                lone = header
    return lone


def names_of(cells: Sequence[Any]) -> list[str]:
    return [column_name(cell[:200]) if isinstance(cell, str) else "" for cell in cells]


def no_header(lines: Sequence[Line], delimiter: str = "") -> Header:
    """Numbered columns, from the first line with several filled cells. What is above it is a title."""
    filled = (line for line in lines if sum(not is_blank(cell) for cell in line[1]) > 1)
    number, cells = next(filled, (1, lines[0][1] if lines else ()))
    return Header(number - 1, delimiter, [str(n) for n in range(1, max(len(cells), 1) + 1)], numbered=True)


def _candidates(text: str) -> Iterator[Header]:
    for number, line in enumerate(text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN], start=1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:_HEADER_CHARS]], delimiter=delimiter, skipinitialspace=True), [])
            yield Header(number, delimiter, names_of(cells))


def find_header(text: str) -> Header:
    """The header, which also shows the delimiter. Raises ValueError."""
    if (header := header_among(_candidates(text), ())) is None:
        raise ValueError("no header line names a prompt column (prompt, question or input)")
    return header


def _headerless(text: str) -> Header:
    """Divided by whatever gives the most lines the same number of cells. Prose is full of commas."""

    def opening(delimiter: str) -> list[Line]:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        lines: list[Line] = []
        number = 1
        for cells in islice(reader, HEADER_WITHIN):
            lines.append((number, cells))
            number = reader.line_num + 1
        return lines

    def agreement(delimiter: str) -> int:
        return max(
            Counter(len(cells) for _, cells in opening(delimiter) if len(cells) > 1).values(), default=0
        )

    delimiter = max("\t;|,", key=agreement)
    return no_header(opening(delimiter), delimiter)


def text_sheet(text: str, wanted: Collection[str]) -> Sheet:
    csv.field_size_limit(limits.TASK_FILE_BYTES)
    header = header_among(_candidates(text), wanted) or _headerless(text)
    return sheet_of(header, read_table(text, header), text.split("\n", header.line))


def sheet_of(header: Header, rows: list[Row], lines: Iterable[str]) -> Sheet:
    title = shorten(" ".join(islice(lines, header.line - (not header.numbered))).strip(" ,;\t"), 60)
    place = f"line {header.line + 1}" if header.numbered else f"the header on line {header.line}"
    warnings = [f"The text above {place} is not a task: {title}"] if title else []
    return Sheet(rows, warnings, header.names, not header.numbered, semicolons=header.delimiter == ";")


def read_table(text: str, header: Header) -> list[Row]:
    return rows_under(header, _lines(text, header))


def _lines(text: str, header: Header) -> Iterator[Line]:
    csv.field_size_limit(limits.TASK_FILE_BYTES)
    body = "".join(text.split("\n", header.line)[header.line :])
    reader = csv.reader(io.StringIO(body), delimiter=header.delimiter, skipinitialspace=True, strict=True)
    number = header.line + 1
    try:
        for cells in reader:
            yield number, cells
            number = header.line + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f'line {number} has a broken quote ({error}); write "" for a quote in quoted text'
        ) from None


def rows_under(header: Header, lines: Iterable[Line]) -> list[Row]:
    width = max(position for position, name in enumerate(header.names, start=1) if name)
    rows = []
    for number, cells in lines:
        # In a workbook, such cells are notes in the margin, and cannot come of a missing quote.
        if header.delimiter and not all(map(is_blank, cells[width:])):
            raise ValueError(
                f"line {number} has more cells than the {'first task' if header.numbered else 'header'}; "
                f"put double quotes around text that holds {header.delimiter!r}"
            )
        if not all(map(is_blank, cells[:width])) and not _repeats(cells, header):
            rows.append(Row.of(f"line {number}", zip(header.names, cells, strict=False)))
    return rows


def _repeats(cells: Sequence[Any], header: Header) -> bool:
    """Files joined end to end repeat their header."""
    pairs = zip(cells, header.names, strict=False)
    return not header.numbered and all(column_name(str(cell)[:100]) == name for cell, name in pairs)
