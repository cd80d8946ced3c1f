"""What a column of text holds: numbers, dates or text. One that has two readings stays text, and says why.

A reading is chosen from a sample. Its SQL gives NULL for a cell that does not fit, so the engine can find the
cells that the sample lacked.
"""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from core.tables.binary import literal
from core.text.strings import shorten

_MISSING = re.compile(r"\s*(|[$€£]? *[-–—?]+ *€?|#?n/?a|null|none|nan|nil)\s*", re.IGNORECASE)
_SPACE = "[ \u00a0\u202f\u2009]"
_MONEY = "[A-Z]{0,2}[$€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|kr|zł|Kč"
_UNIT = re.compile(rf"({_MONEY})|%|(?<=[\d ])(?:kg|g|km|cm|mm|ml|ms|min|[kKMG]B|kWh|(?<= )[mshl])$")
_PLAIN = r"-?(?:0|[1-9]\d*)"
_FLOAT = rf"{_PLAIN}(?:\.\d+)?(?:[eE][-+]?\d+)?"
_CODE = re.compile(r"\+\d[\d ]{6,}|(\d{1,3}\.){3}\d{1,3}|\d{19,}")
"""Telephone numbers, addresses and long ids."""
_ISO_DAY = r"\d{4}-\d\d-\d\d"
_ISO_TIME = rf"{_ISO_DAY}(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?"
_ZONE = re.compile(r"(?<=:\d\d)(?:\.\d+)?( ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?))$")
_DAYS = [f"%{a}{sign}%{b}{sign}%{year}" for sign in "/-" for year in "Yy" for a, b in ("dm", "md")]
_DAYS += ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%b %d, %Y"]
_SPELLED_OUT = ["%d %B %Y", "%B %d, %Y"]
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_VERSION = re.compile(r"(\d\.\d+|\d+\.\d)\.\d\d")


class Reading(NamedTuple):
    sql: str
    note: str = ""
    missing: tuple[str, ...] = ()
    """The cells that stand for no value, such as n/a."""


def readings_of(samples: Mapping[str, Collection[str]], *, semicolons: bool) -> dict[str, Reading]:
    """For each column, by its name in SQL. What one column proves of the file's habits settles another."""
    given = {cell: [v for v in values if not _MISSING.fullmatch(v)] for cell, values in samples.items()}
    marks = {cell: _marks(values) for cell, values in given.items()}
    days = {cell: _days(values) for cell, values in given.items()}
    habits = {one for found in (*marks.values(), *days.values()) if len(found) == 1 for one in found}
    readings = {}
    for cell, values in given.items():
        if not values:
            reading = Reading(_where(cell, f"(?i){_MISSING.pattern}", cell))
        elif marks[cell]:
            reading = _number(cell, values, _settled(marks[cell], habits), semicolons)
        else:
            reading = _moment(cell, values, _settled(days[cell], habits)) or _other(cell, values)
        missing = tuple(sorted({*samples[cell]} - {*values})) if values and reading.sql != cell else ()
        readings[cell] = reading._replace(missing=missing)
    return readings


def _settled(options: Collection[str], habits: set[str]) -> list[str]:
    return [one for one in options if one in habits] or list(options)


def _where(cell: str, pattern: str, value: str) -> str:
    return f"CASE WHEN regexp_full_match({cell}, {literal(pattern)}) THEN {value} END"


def _unit(value: str) -> str:
    return found[0] if (found := _UNIT.search(value)) else ""


@lru_cache(256)
def _amount(mark: str, unit: str, places: str = "+") -> re.Pattern[str]:
    """A number with this decimal mark, and a sign or brackets. Python and DuckDB read the pattern alike."""
    group = f"(?:{_SPACE}|['’{',.'.replace(mark, '') if mark else ''}])"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else ""
    whole = rf"(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:{group}\d{{3}})+{lakhs})"
    digits = rf"(?:{whole}(?:[{mark}]\d{places})?|[{mark}]\d{places})" if places else whole
    gap = f"{_SPACE}*(?:{re.escape(unit)}{_SPACE}*)?" if unit else f"{_SPACE}*"
    signed = rf"(?:[-+−–]{gap})?{digits}|\({gap}{digits}{gap}\)|{digits}{gap}-"
    return re.compile(f"{gap}(?:{signed}){gap}", re.ASCII)


def _marks(values: list[str]) -> list[str]:
    """The decimal marks under which all are amounts of one unit. Bare whole numbers have the mark ''."""
    if not values or not amounts_in(values[0]):
        return []
    units = set(map(_unit, values))
    unit = max(units)
    one_unit = len(units) == 1 or (units == {"", unit} and re.fullmatch(_MONEY, unit))
    if not one_unit or all(map(_CODE.fullmatch, values)):
        return []
    marks = [mark for mark in ".," if all(map(_amount(mark, unit).fullmatch, values))]
    return [""] if marks and not any("." in value or "," in value for value in values) else marks


def amounts_in(value: str) -> dict[str, Decimal]:
    """What a cell is worth, under each decimal mark that reads it."""
    sign = -1 if re.search("[-−–(]", value) else 1
    return {
        mark: sign * Decimal(re.sub(rf"[^\d{mark}]", "", value).replace(mark, "."))
        for mark in ".,"
        if len(value) < 60 and _amount(mark, _unit(value)).fullmatch(value)
    }


def _number(cell: str, values: list[str], marks: list[str], semicolons: bool) -> Reading:
    unit, mark = max(map(_unit, values)), marks[0]
    note = f"is in {unit}" if unit and not re.fullmatch(_MONEY, unit) else ""
    if len(marks) > 1:
        example = next(value for value in values if "." in value or "," in value)
        if semicolons or (unit and "." in example):
            both = _where(cell, _amount(".", unit).pattern, _where(cell, _amount(",", unit).pattern, cell))
            return Reading(both, f"is text, since the mark in {example} may be for decimals or for thousands")
        note = f"is read with a decimal point, as in {example}" if "." in example else note
    parts = [re.sub(rf"[^\d{mark}]", "", value).partition(mark or ".") for value in values]
    width, places = (max(len(part[side]) for part in parts) for side in (0, 2))
    # Decimals keep a sum exact. Longer fractions were floating point when they were saved.
    kind = f"DECIMAL(18, {places})" if places else "BIGINT"
    kind, most = ("DOUBLE", "+") if places > 6 or width + places > 18 else (kind, f"{{1,{places}}}")
    plain = _PLAIN + (rf"(?:\.\d{most})?" if places else "")
    if (places or not mark) and all(re.fullmatch(plain, value) for value in values):
        return Reading(_where(cell, plain, f"TRY_CAST({cell} AS {kind})"), note)
    digits = f"replace(regexp_replace({cell}, '[^0-9{mark}]', '', 'g'), ',', '.')"
    signed = f"CASE WHEN regexp_matches({cell}, '[-−–(]') THEN '-' ELSE '' END || {digits}"
    pattern = _amount(mark, unit, most if places else "").pattern
    return Reading(_where(cell, pattern, f"TRY_CAST({signed} AS {kind})"), note)


def _format(value: str, day: str) -> str | None:
    for clock in _CLOCKS if ":" in value else ("",):
        with suppress(ValueError):
            datetime.strptime(value, day + clock)
            return day + clock
    return None


def _days(values: Collection[str]) -> list[str]:
    """The formats under which all are dates, with or without a time of day."""
    if not values or any(len(value) > 40 or _VERSION.fullmatch(value) for value in values):
        return []
    if all(re.fullmatch(_ISO_TIME, value) for value in values):
        return []
    return [day for day in (*_DAYS, *_SPELLED_OUT) if all(_format(value, day) for value in values)][:2]


def _moment(cell: str, values: list[str], days: list[str]) -> Reading | None:
    def parsed(day: str) -> str:
        formats = sorted({_format(value, day) or day for value in values})
        kind = "DATE" if formats == [day] else "TIMESTAMP"
        return f"try_strptime({cell}, [{', '.join(map(literal, formats))}])::{kind}"

    if days and days[0] in _SPELLED_OUT:
        return Reading(cell, f"is text; strptime(COLUMN, '{days[0]}') makes it a date")
    if len(days) > 1 and days[1] not in _SPELLED_OUT:
        note = f"is text, since {values[0]} may have the day or the month first; "
        note += f"use strptime(COLUMN, '{days[0]}') or '{days[1]}'"
        both = f"{parsed(days[0])} IS NOT NULL AND {parsed(days[1])} IS NOT NULL"
        return Reading(f"CASE WHEN {both} THEN {cell} END", note)
    if days:
        return Reading(parsed(days[0]))
    zones = {found[1] if (found := _ZONE.search(value)) else "" for value in values}
    zone = max(zones)
    bare = [value[: found.start(1)] if (found := _ZONE.search(value)) else value for value in values]
    try:
        if not all(re.fullmatch(_ISO_TIME, value) and datetime.fromisoformat(value) for value in bare):
            return None
    except ValueError:
        return None
    if len(zones) > 1:
        return Reading(f"TRY_CAST({cell} AS TIMESTAMPTZ)::TIMESTAMP", "has several time zones, and is in UTC")
    if max(map(len, values)) == len("2000-01-01"):
        return Reading(f"CASE WHEN strlen({cell}) = 10 THEN TRY_CAST({cell} AS DATE) END")
    written = f"{cell}[:-{len(zone) + 1}]" if zone else cell
    return Reading(_where(cell, _ISO_TIME + re.escape(zone), f"TRY_CAST({written} AS TIMESTAMP)"))


def _other(cell: str, values: list[str]) -> Reading:
    if all(value.lower() in ("true", "false") for value in values):
        return Reading(_where(cell, "(?i)true|false", f"TRY_CAST({cell} AS BOOLEAN)"))
    if all(re.fullmatch(_FLOAT, value) for value in values) and any(re.search("[eE][-+]", v) for v in values):
        return Reading(_where(cell, _FLOAT, f"TRY_CAST({cell} AS DOUBLE)"))
    some = values[:100] + values[100:][-100:]
    for kind, test in (("number", amounts_in), ("date", re.compile(r"\d+[-/.]\d+[-/.]\d+").match)):
        odd = [value for value in some if not test(value)]
        if kind == "number" and any(re.fullmatch(r"0\d+", value) for value in odd):
            break  # Codes, whose zeros matter.
        if 2 * len(odd) <= len(some) and not all(map(_CODE.fullmatch, some)):
            forms = {re.sub(r"\d+", "9", value): value for value in some}
            mixed = f"its {kind}s are in different units or forms ({' | '.join(list(forms.values())[:4])})"
            cause = f"{shorten(odd[0], 40)!r} is no {kind}" if odd else mixed
            return Reading(cell, f"is text, since {cause}")
    return Reading(cell)
