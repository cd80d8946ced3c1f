"""Numbers as different locales write them. `1,234` is read by the locale, or else by its column."""

import re
from collections.abc import Iterable, Iterator

from core.text.numbers import decimal_mark, read_numbers
from tasksets.files.row import Row

_CELL = re.compile(
    r"(?P<before>[-+−$€£ ]{0,3})(?P<digits>\d(?:[\d.,'’ \u00a0\u202f]{0,60}\d)?)(?P<after>\D{0,30})"
)
_LOCALES = {",": "de", ".": "en"}
"""One locale for each decimal mark."""


def _numeric_cells(rows: Iterable[Row], scorer: str | None) -> Iterator[tuple[Row, str, re.Match[str]]]:
    """Those with more than digits in the number."""
    for row in rows:
        numeric = (scorer or row.text("scorer") or row.implied_scorer).lower() in ("", "number")
        for name in filter(None, (row.source("answer") if numeric else None, row.source("tolerance"))):
            cell = isinstance(text := row.cells[name], str) and _CELL.fullmatch(text.strip())
            if cell and not cell["digits"].isdigit():
                yield row, name, cell


def _marks(digits: str) -> str:
    """Its decimal mark: a space for none, both for two readings, and nothing if it is no number."""
    values = {
        mark: number.value
        for mark, locale in _LOCALES.items()
        for number in read_numbers(digits, locale)
        if (number.start, number.end) == (0, len(digits))
    }
    if len(set(values.values())) != 1:
        return "".join(values)
    signs = re.findall("[.,]", digits)
    if not signs:
        return " "
    # A decimal mark comes last, and only once.
    return signs[-1] if signs.count(signs[-1]) == 1 else ",.".replace(signs[-1], "")


def settle_decimals(rows: Iterable[Row], scorer: str | None, locale: str, *, semicolons: bool) -> list[str]:
    """Rewrite the numbers with a decimal point, and give warnings. One with two readings is a ValueError."""
    cells = [(row, name, cell, _marks(cell["digits"])) for row, name, cell in _numeric_cells(rows, scorer)]
    seen = {mark for *_, mark in cells} & {",", "."}
    usual = decimal_mark(locale) if locale else "".join(seen) or (",." if semicolons else ".")
    commas = []
    for row, name, cell, mark in cells:
        digits = re.sub(r"[^\d.,]", "", cell["digits"])
        if len(mark := usual if len(mark) == 2 else mark) == 2:
            whole = re.sub("[.,]", "", digits)
            advice = f"write {whole} or {digits}0, or give --locale"
            raise ValueError(f"{row.place}: {digits} could be {whole} or a decimal; {advice}")
        if mark == ",":
            digits = digits.replace(".", "").replace(",", ".")
            commas.append(f"{row.place}, {cell['digits']} is {digits}")
        if mark:
            row.cells[name] = cell["before"] + digits.replace(",", "") + cell["after"]
    guessed = commas and not semicolons and not locale
    return [f"Numbers are read with a decimal comma: on {commas[0]}."] if guessed else []
