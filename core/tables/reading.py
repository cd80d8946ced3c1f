"""From a file in any format to its tables."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from core.basics import limits
from core.basics.decoding import decode
from core.basics.errors import InputError
from core.basics.files import read_bytes
from core.tables.binary import parquet_table, sqlite_tables, workbook_grids
from core.tables.delimited import delimited_table
from core.tables.grid import Table, numbered, table_of
from core.tables.records import json_tables

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson")
SQLITE = b"SQLite format 3\0"
GZIP = b"\x1f\x8b\x08"


def suffix_of(name: str | PurePath) -> str:
    """In lower case, and before any `.gz`."""
    return PurePath(str(name).lower().removesuffix(".gz")).suffix


def unpacked(path: Path, limit: int) -> bytes:
    """A file's content, gzipped or not."""
    data = read_bytes(path, limit)
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1) if data.startswith(GZIP) else data
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}.") from None
    if len(data) > limit:
        raise InputError(f"{path} unpacks to more than the limit of {limit:,} bytes.", "Split it.")
    return data


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A reader's ValueError becomes an InputError that names the file."""
    try:
        yield
    except RecursionError:
        raise InputError(f"{path} is nested more than {limits.NESTING} levels deep.") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}.") from None


def read_tables(path: Path, encoding: str | None = None) -> list[Table]:
    """One for each sheet, for each table of a database, or for each array of a JSON object."""
    data, suffix = unpacked(path, limits.DOCUMENT_BYTES), suffix_of(path)
    with naming(path):
        if suffix in WORKBOOKS:
            return [table_of(enumerate(grid, 1), name) for name, grid in workbook_grids(data).items()]
        if suffix == ".parquet":
            return [parquet_table(path)]
        if data.startswith(SQLITE):
            return sqlite_tables(path, lambda name, columns, rows: numbered(columns, map(list, rows), name))
        text = decode(data, str(path), encoding)
        if suffix == ".json" or suffix in JSON_LINES:
            return json_tables(text, lines=suffix in JSON_LINES)
        return [delimited_table(text)] if text.strip() else []
