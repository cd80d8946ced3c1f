"""CSV and its kin. DuckDB's sniffer is not asked, since it skips the rows above a ragged one in silence."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from core.basics import limits
from core.tables.grid import HEADER_WITHIN, Line, Table, table_of

DELIMITERS = "\t;|,"
"""The least likely to be part of a cell comes first."""
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_OPENING_CHARS = 500_000


def delimited_table(text: str) -> Table:
    """Raises ValueError."""
    delimiter = delimiter_of(text)
    return table_of(lines_of(text, delimiter), delimiter=delimiter)


def delimiter_of(text: str) -> str:
    """Whatever gives the most lines the same number of cells."""
    if declared := _DECLARED.match(text):
        return declared[1]
    openings = {sign: opening_of(text, sign) for sign in DELIMITERS}

    def agreement(sign: str) -> int:
        widths = Counter(len(cells) for cells in openings[sign] if len(cells) > 1)
        return max(widths.values(), default=0)

    best = max(DELIMITERS, key=agreement)
    if not agreement(best):
        return ","
    # One name over lines such as 1,5 is a single column with a decimal comma.
    amounts = all(re.fullmatch(r"\W?\d[\d. ]*(,\d+)?\W*", ",".join(row) or "0") for row in openings[","][1:])
    return ";" if best == "," and amounts and len(openings[","][0]) == 1 else best


def opening_of(text: str, delimiter: str) -> list[list[str]]:
    csv.field_size_limit(limits.TASK_FILE_BYTES)
    reader = csv.reader(io.StringIO(text[:_OPENING_CHARS]), delimiter=delimiter, skipinitialspace=True)
    return list(islice(reader, HEADER_WITHIN))


def lines_of(text: str, delimiter: str, skip: int = 0) -> Iterator[Line]:
    """The cells under the first `skip` lines. A `sep=` line is a blank one. Raises ValueError."""
    csv.field_size_limit(limits.TASK_FILE_BYTES)
    if declared := _DECLARED.match(text):
        text = text[declared.end() - 1 :]
    body = "".join(text.split("\n", skip)[skip:])
    reader = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = skip + 1
    try:
        for cells in reader:
            yield number, cells
            number = skip + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f'line {number} has a broken quote ({error}); write "" for a quote in quoted text'
        ) from None
