"""Workbooks, Parquet and SQLite. A library is imported only for such a file. Each raises ValueError."""

import glob
import io
import re
import sqlite3
import zipfile
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from datetime import datetime, time
from pathlib import Path
from typing import Any, TypeVar

from core.basics import limits
from core.basics.files import check_unpacked
from core.tables.grid import Table, numbered

T = TypeVar("T")
_VALUELESS = re.compile(rb' t="e"|(?<!t="str")><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
NO_EXTENSIONS: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
"""DuckDB would download what a file or a query asks for."""


def workbook_grids(data: bytes, *, hidden: bool = False) -> dict[str, list[list[Any]]]:
    """The cells of each filled sheet, from its first line and column."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    check_unpacked(data)
    grids = {}
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            shown = hidden or about.visible == SheetVisibleEnum.Visible
            if shown and (sheet := book.get_sheet_by_name(about.name)).height:
                lines = sheet.to_python(skip_empty_area=False)
                grids[about.name] = grid = [[_as_shown(cell) for cell in cells] for cells in lines]
                # A label that is merged down a column holds for each row. An amount must count only once.
                for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                    for cells in grid[top + 1 : bottom + 1] if left < len(grid[0]) else ():
                        if isinstance(label := grid[top][left], str) and any(cell != "" for cell in cells):
                            cells[left] = label
    except CalamineError as error:
        raise ValueError(f"it is not a readable workbook ({error})") from None
    return grids


def valueless_cells(data: bytes) -> int:
    """The cells of an .xlsx file that calamine gives as empty, although a person sees something there."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as book:
        sheets = (book.read(name) for name in book.namelist() if name.startswith("xl/worksheets/"))
        return sum(len(_VALUELESS.findall(sheet)) for sheet in sheets)
    return 0


def _as_shown(cell: object) -> object:
    """A workbook holds 180 as 180.0, and a sum with more digits than the 15 that it shows."""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else float(f"{cell:.15g}")
    if isinstance(cell, time | datetime) and not cell.second:
        return str(cell).removesuffix(":00")
    return cell if isinstance(cell, int) else str(cell)


def literal(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))


def quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def sql_path(path: Path) -> str:
    """DuckDB would take `*` and `[` in a name for a pattern."""
    return literal(glob.escape(str(path.resolve())))


def parquet_source(path: Path) -> str:
    return f"read_parquet({sql_path(path)}, hive_partitioning = false)"


def parquet_table(path: Path) -> Table:
    import duckdb

    rows: list[list[Any]] = []
    try:
        with duckdb.connect(config=NO_EXTENSIONS) as db:
            result, size = db.execute(f"FROM {parquet_source(path)}"), 0
            columns = [column[0] for column in result.description or ()]
            while batch := result.fetchmany(64):
                if (size := size + len(repr(batch))) > limits.UNPACKED_BYTES:
                    raise ValueError(f"it unpacks to more than the limit of {limits.UNPACKED_BYTES:,} bytes")
                rows += map(list, batch)
            return numbered(columns, rows)
    except duckdb.Error as error:
        raise ValueError(f"it is not a readable Parquet file ({str(error).splitlines()[0]})") from None


def sqlite_tables(path: Path, read: Callable[[str, list[str], Iterable[Any]], T]) -> list[T]:
    """What `read` makes of each table's name, columns and rows. Views, a stranger's SQL, are left out."""
    stored = "type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*'"
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
            names = db.execute(f"SELECT name FROM sqlite_master WHERE {stored}").fetchall()
            cursors = ((name, db.execute(f"SELECT * FROM {quoted(name)}")) for (name,) in names)
            return [read(name, [column[0] for column in rows.description], rows) for name, rows in cursors]
    except sqlite3.Error as error:
        raise ValueError(f"it is not a readable SQLite file ({error})") from None
