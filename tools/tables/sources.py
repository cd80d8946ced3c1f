"""From a document to what DuckDB can read: a file, and the SQL that gives its cells."""

import csv
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from core.basics import limits
from core.basics.decoding import decode
from core.tables.binary import (
    literal,
    parquet_source,
    quoted,
    sql_path,
    sqlite_tables,
    valueless_cells,
    workbook_grids,
)
from core.tables.delimited import delimited_table, delimiter_of, lines_of, opening_of
from core.tables.grid import Table, is_blank, table_of
from core.tables.reading import JSON_LINES, suffix_of, unpacked
from core.tables.records import json_tables
from core.text.document import Document, SourceFile
from core.text.strings import counted, shorten
from tools.documents.cells import tables_in
from tools.tables.files import opened, pieces
from tools.tables.kinds import OPENING, Kind, binary_kind, has_ruler, text_kind
from tools.tables.logs import cleaned
from tools.tables.totals import asides, names_a_total

_VALUELESS = "is of a workbook with {} read as empty: errors, or formulas never computed"
_NULL = "\\N"
_AS_IT_IS = "hive_partitioning = false, compression = 'uncompressed'"
_CSV = f"header = false, auto_detect = false, quote = '\"', escape = '\"', {_AS_IT_IS}"


@dataclass
class Source:
    title: str
    """Its name within its file."""
    sql: str
    """What follows FROM."""
    path: Path
    notes: list[str] = field(default_factory=list)
    semicolons: bool = False
    typed: bool = False
    """Its text is text, since the file declares its types."""
    lenient: str = ""
    """A slower form of `sql`, for rows of different lengths."""


def columns_of(db: DuckDBPyConnection, source: str) -> dict[str, str]:
    """Each with its type."""
    return {name: kind for name, kind, *_ in db.execute(f"DESCRIBE FROM {source}").fetchall()}


def kind_of(document: Document) -> Kind | None:
    if document.file:
        with opened(Path(document.file.path)) as file:
            return binary_kind(document.name, file.read(100)) or text_kind(document.name, document.text)
    return text_kind(document.name, document.text)


class Stage:
    """Writes what DuckDB cannot read as it is into a private folder."""

    def __init__(self, db: DuckDBPyConnection, folder: Path) -> None:
        self._db, self._paths = db, (folder / f"staged-{number}" for number in count())

    def text(self, parts: Iterable[str]) -> Path:
        with (path := next(self._paths)).open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines(map(_composed, parts))
        return path

    def log(self, document: Document) -> Path:
        return self.text(map(cleaned, pieces(document.file, "replace") if document.file else [document.text]))

    def sources(self, document: Document, kind: Kind | None) -> Iterator[Source]:
        """Raises ValueError."""
        file, text = document.file, document.text
        if file and kind == "workbook":
            data = unpacked(Path(file.path), limits.DOCUMENT_BYTES)
            grids, lost = workbook_grids(data, hidden=True), valueless_cells(data)
            for name, grid in grids.items():
                source = self._table(table_of(enumerate(grid, 1), name))
                source.notes += [_VALUELESS.format(counted(lost, "cell"))] * bool(lost)
                yield source
        elif file and kind == "sqlite":
            yield from sqlite_tables(Path(file.path), self._rows)
        elif file and kind == "parquet":
            yield Source("", parquet_source(Path(file.path)), Path(file.path), typed=True)
        elif file and kind == "delimited":
            yield self._big_table(self._in_utf8(file))
        elif file and (suffix_of(document.name) in JSON_LINES or re.match(r"\s*\[|\{.*\}\n\{", text)):
            yield self._json("", self._in_utf8(file))
        elif kind == "json":
            if file:
                text = decode(unpacked(Path(file.path), limits.DOCUMENT_BYTES), file.path, file.encoding)
            for table in json_tables(text, lines=suffix_of(document.name) != ".json"):
                lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in table.records())
                yield self._json(table.title, self.text(lines))
        elif kind == "delimited":
            yield self._plain_table(text) or self._table(delimited_table(text))
        elif has_ruler(text):
            yield from (self._table(table_of(enumerate(rows, 1), title)) for title, rows in tables_in(text))

    def _json(self, title: str, path: Path) -> Source:
        """DuckDB finds what is nested. Plain values are read as those of a CSV file are."""
        call = f"read_json({sql_path(path)}, {_AS_IT_IS}"
        found = columns_of(self._db, f"{call}, sample_size = -1, map_inference_threshold = -1)")
        kinds = {name: kind if kind[-1] in ")]" else "VARCHAR" for name, kind in found.items()}
        return Source(title, f"{call}, {_declared(kinds)})", path)

    def _table(self, table: Table) -> Source:
        left_out, notes = asides(table)
        kept = [  # An empty column with no name is a margin.
            place
            for place, name in enumerate(table.columns)
            if name != f"column{place + 1}" or not all(is_blank(row[place]) for row in table.rows)
        ]
        rows = ([_cell(row[n]) for n in kept] for at, row in enumerate(table.rows) if at not in left_out)
        names = [_composed(table.columns[place]) for place in kept]
        source = self._rows(table.title, names or ["column1"], rows)
        source.notes, source.semicolons = [*_header_notes(table), *notes], table.delimiter == ";"
        return source

    def _rows(self, title: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Source:
        with (path := next(self._paths)).open("w", encoding="utf-8", errors="replace", newline="") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
            writer.writerows([_NULL if cell is None else cell for cell in row] for row in rows)
        longest = min(path.stat().st_size + 99, 20 * limits.MB)
        options = f"delim = ',', nullstr = '{_NULL}', max_line_size = {longest}"
        return Source(title, _csv_sql(path, columns, options), path)

    def _in_utf8(self, file: SourceFile) -> Path:
        with opened(path := Path(file.path)) as content:
            plain = hasattr(content, "raw") and file.encoding in ("utf-8", "utf-8-sig")
        return path if plain else self.text(pieces(file))

    def _plain_table(self, text: str) -> Source | None:
        """A long table with nothing to tidy need not pass through Python."""
        short = len(text) < 2 * OPENING
        if short or names_a_total(text.partition("\n")[2]) or _is_untidy(text, delimiter_of(text)):
            return None
        source = self._big_table(self.text([text]))
        return None if source.notes else source

    def _big_table(self, path: Path) -> Source:
        """Python looks at both ends, for the header and for totals. DuckDB reads the rest."""
        with path.open("rb") as content:
            head = _whole_lines(content.read(OPENING))
            content.seek(max(path.stat().st_size - OPENING // 10, 0))
            tail = _whole_lines(content.read() + b"\n").split("\n")[1:][-8:]
        delimiter = delimiter_of(head)
        table = table_of(_until_cut(lines_of(head, delimiter)), delimiter=delimiter)
        if not table.rows:
            raise ValueError(f"it has no whole row in its first {OPENING:,} bytes")
        width, opening = len(table.columns), len(table.rows)
        whole = path.stat().st_size < OPENING
        for number, line in enumerate(() if whole else tail, table.lines[-1] + 1):
            if line.strip(delimiter + " ") and len(cells := opening_of(line, delimiter)[0]) <= width:
                table.rows.append(cells + [""] * (width - len(cells)))
                table.lines.append(number)
        left_out, notes = asides(table, whole=whole)
        if not whole and (first := min(left_out - {0}, default=opening)) < opening:
            raise ValueError(f"line {table.lines[first]} is a subtotal; remove those from a file this big")
        names = list(map(quoted, table.columns))
        tests = [f"coalesce({', '.join(names)}) IS NOT NULL"]
        for row in [table.rows[at] for at in left_out] + [table.columns] * table.has_header:
            held = ((name, literal(cell)) for name, cell in zip(names, row, strict=True) if cell)
            tests.append(f"({' OR '.join(f'{name} IS DISTINCT FROM {cell}' for name, cell in held)})")
        tidied = (f"nullif(trim(nfc_normalize({name})), '') AS {name}" for name in names)
        cells_sql = ", ".join(tidied) if _is_untidy(head, delimiter) else "*"

        def sql(more: str) -> str:
            options = f"delim = {literal(delimiter)}, skip = {len(table.above) + table.has_header}{more}"
            rows = _csv_sql(path, table.columns, options)
            return f"(SELECT {cells_sql} FROM {rows} WHERE {' AND '.join(tests)})"

        lenient = sql(", null_padding = true, parallel = false")
        return Source("", sql(""), path, [*_header_notes(table), *notes], delimiter == ";", lenient=lenient)


def _cell(value: object) -> str | None:
    """An export writes ="0123" to keep a spreadsheet from dropping the zero."""
    text = _composed(str(value).strip())
    return (text[2:-1] if text.startswith('="') and text.endswith('"') else text) or None


def _composed(text: str) -> str:
    """macOS stores an accent apart from its letter, and then the word equals no typed one."""
    return unicodedata.normalize("NFC", text)


def _is_untidy(text: str, delimiter: str) -> bool:
    signs = (f"{delimiter} ", f" {delimiter}", " \n", "\n ", '="')
    return any(sign in text for sign in signs) or not unicodedata.is_normalized("NFC", text)


def _whole_lines(data: bytes) -> str:
    return data.decode("utf-8-sig", "ignore").replace("\r\n", "\n").rpartition("\n")[0]


def _until_cut(lines: Iterator[Any]) -> Iterator[Any]:
    """An opening may end inside quotes. DuckDB tells of a quote that is really broken."""
    with suppress(ValueError):
        yield from lines


def _declared(kinds: dict[str, str]) -> str:
    return f"columns = {{{', '.join(f'{literal(name)}: {literal(kind)}' for name, kind in kinds.items())}}}"


def _csv_sql(path: Path, columns: Sequence[str], options: str) -> str:
    return f"read_csv({sql_path(path)}, {_declared(dict.fromkeys(columns, 'VARCHAR'))}, {_CSV}, {options})"


def _header_notes(table: Table) -> list[str]:
    title = shorten(" ".join(str(cell) for cells in table.above for cell in cells).strip(), 60)
    notes = [f"leaves out the title above it: {title}"] if title else []
    return notes if table.has_header else [*notes, "has no header, so its columns are numbered"]
