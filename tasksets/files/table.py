"""CSV and TSV as spreadsheets save them."""

import csv
import io
from dataclasses import dataclass

from core.basics import limits
from tasksets.files.row import COLUMNS, KNOWN_NAMES, Row, column_name

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50
_HEADER_CHARS = 10_000


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    names: list[str]


def find_header(text: str) -> Header:
    """The first line that names a prompt column beside another known one. It also shows the delimiter."""
    lone = None
    for number, line in enumerate(text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN], start=1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:_HEADER_CHARS]], delimiter=delimiter, skipinitialspace=True), [])
            names = [column_name(cell) for cell in cells]
            if set(names) & set(COLUMNS["prompt"]):
                if len(set(names) & KNOWN_NAMES) > 1:
                    return Header(number, delimiter, names)
                lone = lone or Header(number, delimiter, names)
    if lone is None:
        raise ValueError("no header line names a prompt column (prompt, question or input)")
    return lone


def read_table(text: str, header: Header) -> list[Row]:
    csv.field_size_limit(limits.TASK_FILE_BYTES)
    body = "".join(text.split("\n", header.line)[header.line :])
    reader = csv.reader(io.StringIO(body), delimiter=header.delimiter, skipinitialspace=True, strict=True)
    width = max(position for position, name in enumerate(header.names, start=1) if name)
    rows, place = [], f"line {header.line + 1}"
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[width:]):
                raise ValueError(
                    f"{place} has more cells than the header; put double quotes around text "
                    f"that holds {header.delimiter!r}"
                )
            if any(cell.strip() for cell in cells) and not _repeats(cells, header):
                rows.append(Row.of(place, zip(header.names, cells, strict=False)))
            place = f"line {header.line + reader.line_num + 1}"
    except csv.Error as error:
        raise ValueError(
            f'{place} has a broken quote ({error}); write "" for a quote in quoted text'
        ) from None
    return rows


def _repeats(cells: list[str], header: Header) -> bool:
    """Files joined end to end repeat their header."""
    return all(column_name(cell[:100]) == name for cell, name in zip(cells, header.names, strict=False))
