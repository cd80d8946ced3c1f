"""Numbers as different locales write them. `1,234` is read by the other numbers in its column."""

import re

from tasksets.files.formats import Sheet
from tasksets.files.row import Row

_CELL = re.compile(
    r"(?P<before>[-+−$€£ ]{0,3})(?P<digits>\d(?:[\d.,'’ \u00a0\u202f]{0,60}\d)?)(?P<after>\D{0,30})"
)
_SPACED = re.compile(r"[1-9]\d{0,2}(?:['’ \u00a0\u202f]\d{3})+(?:[.,]\d+)?")
_COMMA_DECIMAL = re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d+)?")
_POINT_DECIMAL = re.compile(r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?")


def _numeric_cells(sheet: Sheet) -> list[tuple[Row, str, re.Match[str]]]:
    cells = []
    for row in sheet.rows:
        numeric = row.text("scorer").lower() in ("", "number")
        for name in (row.source("answer") if numeric else None, row.source("tolerance")):
            if (
                name
                and isinstance(row.cells[name], str)
                and (cell := _CELL.fullmatch(row.cells[name].strip()))
            ):
                cells.append((row, name, cell))
    return cells


def _unspaced(digits: str) -> str:
    return re.sub(r"[^\d.,]", "", digits) if _SPACED.fullmatch(digits) else digits


def _marks(digits: str) -> str:
    """The decimal marks under which the digits are a number."""
    return "," * bool(_COMMA_DECIMAL.fullmatch(digits)) + "." * bool(_POINT_DECIMAL.fullmatch(digits))


def settle_decimals(sheet: Sheet) -> None:
    """Rewrite the numbers with a decimal point. Raises ValueError where one could be read two ways."""
    cells = _numeric_cells(sheet)
    seen = {_marks(_unspaced(cell["digits"])) for _, _, cell in cells} & {",", "."}
    usual = "".join(seen) if seen else ",." if sheet.semicolons else "."
    commas = []
    for row, name, cell in cells:
        digits = _unspaced(cell["digits"])
        mark = _marks(digits)
        if len(mark) == 2 and not digits.isdigit():
            mark = usual
            if len(mark) == 2:
                whole = re.sub("[.,]", "", digits)
                raise ValueError(
                    f"{row.place}: {digits} could be {whole} or a decimal; write {whole} or {digits}0"
                )
        if mark == ",":
            digits = digits.replace(".", "").replace(",", ".")
            commas.append(f"{row.place}, {cell['digits']} is {digits}")
        if mark:
            row.cells[name] = cell["before"] + digits.replace(",", "") + cell["after"]
    if commas and not sheet.semicolons:
        sheet.warnings.append(f"Numbers are read with a decimal comma: on {commas[0]}.")
