"""Workbooks and Parquet. Their libraries are heavy, so each is imported only for such a file."""

import io
from collections.abc import Collection, Iterator
from datetime import datetime, time
from typing import Any

from core.basics import limits
from core.basics.files import check_unpacked
from tasksets.files.sheet import Sheet
from tasksets.files.table import (
    HEADER_WITHIN,
    Header,
    header_among,
    names_of,
    no_header,
    rows_under,
    sheet_of,
)

_PARQUET_ROWS = 256


def workbook_sheet(data: bytes, wanted: Collection[str]) -> Sheet:
    """The first visible sheet with a header, or else the first that is filled. Raises ValueError."""
    grids = _grids(data)
    if not grids:
        return Sheet([])
    headers = {
        name: header_among(
            (Header(n, "", names_of(cells)) for n, cells in enumerate(grid[:HEADER_WITHIN], 1)), wanted
        )
        for name, grid in grids.items()
    }
    name = next((name for name, header in headers.items() if header), next(iter(grids)))
    grid = grids[name]
    header = headers[name] or no_header(list(enumerate(grid, start=1)))
    rows = rows_under(header, enumerate(grid[header.line :], start=header.line + 1))
    sheet = sheet_of(header, rows, (" ".join(map(str, cells)) for cells in grid))
    if len(grids) > 1:
        others = ", ".join(other for other in grids if other != name)
        sheet.warnings.append(f"Only the sheet {name} is read, not {others}.")
    return sheet


def _grids(data: bytes) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    check_unpacked(data)
    grids = {}
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            if (
                about.visible == SheetVisibleEnum.Visible
                and (sheet := book.get_sheet_by_name(about.name)).height
            ):
                lines = sheet.to_python(skip_empty_area=False)
                grids[about.name] = [[_as_shown(cell) for cell in cells] for cells in lines]
    except CalamineError as error:
        raise ValueError(f"it is not a readable workbook ({error})") from None
    return grids


def _as_shown(cell: object) -> object:
    """A workbook holds 180 as 180.0, and a sum with more digits than the 15 that it shows."""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else float(f"{cell:.15g}")
    if isinstance(cell, time | datetime) and not cell.second:
        return str(cell).removesuffix(":00")
    return cell if isinstance(cell, int) else str(cell)


def parquet_records(data: bytes) -> Iterator[dict[str, Any]]:
    """Raises ValueError."""
    import pyarrow  # type: ignore[import-untyped]
    from pyarrow import parquet

    size = 0
    try:
        file = parquet.ParquetFile(pyarrow.BufferReader(data))
        groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
        stated = max(file.metadata.num_rows, sum(group.total_byte_size for group in groups))
        for batch in file.iter_batches(_PARQUET_ROWS, use_threads=False):
            size += batch.nbytes
            if max(size, stated) > limits.UNPACKED_BYTES:
                raise ValueError(f"it unpacks to more than the limit of {limits.UNPACKED_BYTES:,} bytes")
            yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError) as error:
        raise ValueError(f"it is not a readable Parquet file ({error})") from None
