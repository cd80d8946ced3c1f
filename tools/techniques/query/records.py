"""Documents as records: the rows of CSV, the objects of JSON Lines, or else the lines of a log."""

import csv
import functools
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from core.basics.errors import RunError
from core.text.document import Document
from core.text.strings import storable
from tools.techniques.query.templates import find_templates, words_of

_LINE = re.compile(r".*\n|.+")
_HEAD_LINES = 300
_HEAD_CHARS = 200_000
_FEWEST_LOG_LINES = 20
_DEEPEST = 4
_SAMPLE = 1_000
_STAMP = re.compile(r"\d\d:\d\d:\d\d|\d-\d\d[ T]\d\d:\d\d|\d{6} \d{6}|\d{10}|\[ *\d+\.\d+\]")
_SENTENCE_END = re.compile(r"[.!?。][\"'”’)]?$")
_DIGIT = re.compile(r"\d")
_YEAR = re.compile(r"(?:19|20)\d\d")


class Record(NamedTuple):
    document: int
    line: int
    """Both count from 1."""
    start: int
    text: str
    cells: dict[str, str] | None = None
    """None in a log."""

    @property
    def ref(self) -> str:
        return f"d{self.document}:{self.start}-{self.start + len(self.text)}"


class Layout(NamedTuple):
    """How a table is written."""

    delimiter: str = ""
    """Empty for JSON Lines."""
    header: bool = True


@functools.lru_cache(maxsize=4)
def are_records(documents: tuple[Document, ...]) -> bool:
    """Judged from how each begins, so that it is quick at any size."""
    return bool(documents) and all(_layout(document) or _is_log(document) for document in documents)


def read_records(documents: tuple[Document, ...]) -> Iterator[Record]:
    """Every record, one at a time. Unless all the documents are tables, each line is one."""
    table = all(map(_layout, documents))
    for number, document in enumerate(documents, 1):
        layout = _layout(document) if table else None
        if layout is None:
            yield from _lines(number, document.text)
        elif layout.delimiter:
            yield from _rows(number, document, layout)
        else:
            # A damaged line has no cells, but it is still there to be counted and searched.
            yield from (one._replace(cells=_object(one.text) or {}) for one in _lines(number, document.text))


def spread_sample(records: Iterable[Record], size: int) -> tuple[list[Record], int]:
    """From `size` to twice as many records, evenly spread, and the number of all."""
    kept: list[Record] = []
    stride, count = 1, 0
    for count, record in enumerate(records, 1):
        # An odd offset within each stride keeps a log that repeats itself from showing only one phase.
        if count % stride == (count // stride * 7919) % stride:
            kept.append(record)
            if len(kept) >= 2 * size:
                kept, stride = [kept[at + at // 2 % 2] for at in range(0, len(kept), 2)], 2 * stride
    return kept, count


@functools.lru_cache(maxsize=1)
def sample_of(documents: tuple[Document, ...]) -> tuple[list[Record], int]:
    return spread_sample(read_records(documents), _SAMPLE)


def _lines(number: int, text: str) -> Iterator[Record]:
    for line, match in enumerate(_LINE.finditer(text), 1):
        if content := match[0].rstrip():
            yield Record(number, line, match.start(), content)


def _rows(number: int, document: Document, layout: Layout) -> Iterator[Record]:
    read: list[str] = []

    def lines() -> Iterator[str]:
        for match in _LINE.finditer(document.text):
            read.append(match[0])
            yield match[0]

    names: list[str] = []
    line, start = 1, 0
    try:
        for row in csv.reader(lines(), delimiter=layout.delimiter):
            text, cells = "".join(read), [cell.strip() for cell in row]
            if any(cells):
                is_header = layout.header and not names
                names = names or _names(cells if is_header else [""] * len(cells))
                if not is_header:
                    yield Record(number, line, start, text.rstrip(), dict(zip(names, cells, strict=False)))
            line, start = line + len(read), start + len(text)
            read.clear()
    except csv.Error as error:
        raise RunError(
            f"{document.name} cannot be read as CSV from line {line} on: {error}.",
            "Look there for a quote that is never closed.",
        ) from error


def _names(header: list[str]) -> list[str]:
    return [
        name if name and name not in header[:at] else f"{name or 'column'} {at + 1}"
        for at, name in enumerate(header)
    ]


def _object(line: str) -> dict[str, str] | None:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(line, parse_float=str), dict):
            return dict(_cells(found, "", _DEEPEST))
    return None


def _cells(data: dict[str, object], prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    for key, value in data.items():
        if isinstance(value, dict) and depth:
            yield from _cells(value, f"{prefix}{key}.", depth - 1)
        elif value is not None:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            yield storable(prefix + key), storable(text)


def _head(document: Document) -> list[str]:
    return [record.text for record in islice(_lines(1, document.text[:_HEAD_CHARS]), _HEAD_LINES)]


def _layout(document: Document) -> Layout | None:
    lines = _head(document)[:50]
    objects = sum(line.lstrip().startswith("{") and _object(line) is not None for line in lines)
    if objects > 1 and objects >= 0.8 * len(lines):
        return Layout()
    named = document.name.lower().endswith((".csv", ".tsv"))
    widths = {delimiter: _columns(lines, delimiter) for delimiter in "\t;,|"}
    delimiter = max(widths, key=lambda sign: widths[sign])
    if len(lines) < (2 if named else 4) or not (named or widths[delimiter]):
        return None
    try:
        first, second = islice(csv.reader(lines, delimiter=delimiter), 2)
    except (csv.Error, ValueError):
        return None
    if not named:  # Logs and prose have commas too, but they do not begin with a row of short names.
        names = all(len(cell.split()) <= 4 and not _STAMP.search(cell) for cell in first)
        return Layout(delimiter) if names and first[0] and not _SENTENCE_END.search(lines[0]) else None
    digits = [[bool(_DIGIT.search(cell)) for cell in row] for row in (first, second)]
    figures = any(re.fullmatch(r"[-\d.,:/ ]+", cell) and not _YEAR.match(cell) for cell in first)
    return Layout(delimiter, header=not (figures and digits[0] == digits[1]))


def _columns(lines: list[str], delimiter: str) -> int:
    """How many columns nearly every row has, if that is more than one."""
    with suppress(csv.Error):
        widths = [len(row) for row in csv.reader(lines, delimiter=delimiter)]
        if widths and widths[0] > 1 and widths.count(widths[0]) >= 0.8 * len(widths):
            return widths[0]
    return 0


def _is_log(document: Document) -> bool:
    """Lines that a program wrote: stamped or at least not sentences, and from few templates."""
    lines = _head(document)
    machine = sum(
        bool(_STAMP.search(line, 0, 80))
        or bool(_DIGIT.search(line) and len(line.split()) >= 4 and not _SENTENCE_END.search(line))
        for line in lines
    )
    if len(lines) < _FEWEST_LOG_LINES or 2 * machine < len(lines):
        return False
    return 2 * len(find_templates(map(words_of, lines))) <= len(lines)
