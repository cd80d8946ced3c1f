"""The user's file: read as a table, and written back with more cells."""

import codecs
import io
import json
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from core.basics import limits
from core.basics.decoding import encoding_of
from core.basics.errors import InputError
from core.basics.files import write_bytes
from core.tables.binary import NO_EXTENSIONS, literal, parquet_source, quoted
from core.tables.grid import is_blank
from core.tables.reading import read_tables, suffix_of, unpacked
from core.tables.writing import write_rows
from core.text.strings import storable, suggest
from gemento_tui.fill.splicing import as_text, into_csv, into_json, into_workbook, records

_FORMATS = (".csv", ".tsv", ".xlsx", ".jsonl", ".json", ".parquet")
Cells = Sequence[Mapping[str, Any]]
"""For each row, its new values by column."""


class Sheet:
    def __init__(self, path: Path, name: str | None, encoding: str | None, wanted: str) -> None:
        """Of several sheets it takes the one named, or else the only one with the `wanted` column."""
        self.path, self._encoding = path, encoding
        self._data = unpacked(path, limits.DOCUMENT_BYTES)  # Kept, as the file may change during a long run.
        tables = {table.title: table for table in read_tables(path, encoding) if table.rows}
        if not tables:
            raise InputError(f"{path} has no rows.")
        if name is not None and name not in tables:
            raise InputError(f"{path} has no sheet '{name}' with rows.", suggest(name, filter(None, tables)))
        having = [title for title, table in tables.items() if wanted.lower() in map(str.lower, table.columns)]
        if name is None and len(having or tables) > 1:
            raise InputError(f"{path} has several sheets: {', '.join(tables)}.", "Name one with --sheet.")
        self.table = tables[next(iter(having or tables)) if name is None else name]
        self._more = len(tables) > 1 or any(map(any, self.table.above))

    def column(self, name: str) -> str:
        """The file's own spelling of a column, if it has that one."""
        return next((one for one in self.table.columns if one.lower() == name.lower()), name)

    def check_output(self, out: Path) -> str:
        """Refuse what cannot be written. Returns a warning, if the format loses anything."""
        if not out.parent.is_dir() or out.is_dir():
            raise InputError(f"Cannot write {out}: there is no such folder, or it is one.")
        if not self._splices(out) and out.suffix.lower() not in _FORMATS:
            raise InputError(f"Rows cannot be saved as '{out.suffix}'.", f"Use {', '.join(_FORMATS)}.")
        lost = self._more and not self._splices(out)
        return f"{out} will hold only this table, without other sheets or title rows." * lost

    def write(self, out: Path, columns: Sequence[str], cells: Cells) -> None:
        """`columns` that the file lacks are added at the end. A value of None changes nothing."""
        names, suffix = list(dict.fromkeys((*self.table.columns, *columns))), out.suffix.lower()
        try:
            if self._splices(out):
                write_bytes(out, self._spliced(names, columns, cells))
                return
            olds = (dict(zip(self.table.columns, row, strict=False)) for row in self.table.rows)
            rows = (
                [old.get(name) if new.get(name) is None else new[name] for name in names]
                for old, new in zip(olds, cells, strict=True)
            )
            if suffix == ".xlsx":
                write_bytes(out, _workbook([names, *rows]))
            elif suffix == ".parquet":
                write_bytes(out, _parquet(names, list(rows)))
            else:
                write_rows(out, names, rows)
        except (ValueError, KeyError) as error:
            raise InputError(f"Cannot write {out}: {error}.", "Try another format with -o.") from error

    def _splices(self, out: Path) -> bool:
        suffix, table = suffix_of(self.path), self.table
        own = suffix in (".xlsx", ".xlsm", ".parquet", ".jsonl", ".ndjson") or table.delimiter
        return out.suffix.lower() == suffix and bool(own or (suffix == ".json" and not table.title))

    def _spliced(self, names: list[str], columns: Sequence[str], cells: Cells) -> bytes:
        table, suffix = self.table, suffix_of(self.path)
        if suffix == ".parquet":
            used = [
                name for at, name in enumerate(table.columns) if not all(is_empty(r[at]) for r in table.rows)
            ]
            return _parquet(columns, [[row.get(name) for name in columns] for row in cells], self._data, used)
        places = {name: names.index(name) for name in columns}
        edits = {
            line: {place: row.get(name) for name, place in places.items()}
            for line, row in zip(table.lines, cells, strict=True)
        }
        added = dict(list(enumerate(names))[len(table.columns) :]) if table.has_header else {}
        if suffix in (".xlsx", ".xlsm"):
            return into_workbook(self._data, table.title, {len(table.above) + 1: added} | edits)
        encoding = codecs.lookup(self._encoding or encoding_of(self._data)).name
        text = self._data.decode(encoding)
        if table.delimiter:
            starts = (line for line, *_ in records(text, table.delimiter))
            header = next(line for number, line in enumerate(starts) if number == len(table.above))
            text = into_csv(text, table.delimiter, {header: added} | edits)
        else:
            text = into_json(text, {at: {names[p]: v for p, v in row.items()} for at, row in edits.items()})
        try:
            return text.encode("utf-8" if self._data.isascii() and not self._encoding else encoding)
        except UnicodeEncodeError:  # The mark makes Excel read it as UTF-8.
            return storable(text).encode("utf-8-sig" if table.delimiter else "utf-8")


def is_empty(cell: object) -> bool:
    return is_blank(cell) or cell != cell  # pandas saves a gap as NaN.


def _workbook(rows: Sequence[Sequence[Any]]) -> bytes:
    from openpyxl import Workbook

    book, blank = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("Sheet1")
    for row in rows:
        sheet.append([""] * len(row))
    book.save(blank)
    edits = {
        line: {place: None if is_empty(cell) else cell for place, cell in enumerate(row)}
        for line, row in enumerate(rows, 1)
    }
    return into_workbook(blank.getvalue(), sheet.title, edits)


def _parquet(
    names: Sequence[str], rows: Sequence[Sequence[Any]], beside: bytes = b"", used: Sequence[str] = ()
) -> bytes:
    """These columns, alone or merged into the file `beside`, whose `used` columns keep their types."""
    import duckdb

    with tempfile.TemporaryDirectory() as scratch, duckdb.connect(config=NO_EXTENSIONS) as db:
        new, old, out = (Path(scratch, name) for name in ("new.jsonl", "old.parquet", "out.parquet"))
        texts = ([None if cell is None else as_text(cell) for cell in row] for row in rows)
        new.write_text("".join(json.dumps({"c": row}) + "\n" for row in texts))
        source = (
            f"read_json({literal(str(new))}, format = 'newline_delimited', columns = {{c: 'VARCHAR[]'}}) n"
        )
        try:
            kinds, picks = {}, {}
            if beside:
                old.write_bytes(beside)
                source += f" POSITIONAL JOIN {parquet_source(old)} o"
                described = db.execute(f"DESCRIBE FROM {parquet_source(old)}").fetchall()
                kinds = {name: kind for name, kind, *_ in described}
                picks = {name: f"o.{quoted(name)}" for name in kinds}
            for place, name in enumerate(names):
                kind = kinds[name] if name in used else _type(row[place] for row in rows)
                value = f"n.c[{place + 1}]::{kind}"
                picks[name] = f"coalesce({value}, {picks[name]})" if name in used else value
            chosen = ", ".join(f"{pick} AS {quoted(name)}" for name, pick in picks.items())
            db.execute(f"COPY (SELECT {chosen} FROM {source}) TO {literal(str(out))}")
        except duckdb.Error as error:
            raise ValueError(str(error).splitlines()[0]) from None
        return out.read_bytes()


def _type(cells: Iterable[object]) -> str:
    kinds = {str if isinstance(one, int) and abs(one) >= 2**63 else type(one) for one in cells} - {type(None)}
    named: dict[str, set[type]] = {"BOOLEAN": {bool}, "BIGINT": {int}, "DOUBLE": {int, float}}
    return next((name for name, allowed in named.items() if kinds and kinds <= allowed), "VARCHAR")
