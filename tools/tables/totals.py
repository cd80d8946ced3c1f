"""Rows that are no data: totals, subtotals and footnotes. A sum would count them twice."""

import re
from collections import defaultdict
from decimal import Decimal

from core.tables.grid import Table, filled
from core.text.strings import shorten
from tools.tables.columns import amounts_in

_NAMES = "total totaal sum somme gesamt razem celkem итого всего 合计 合計 总计 小计 小計 합계 총계 소계"
_WORDS = rf"(grand |sub[- ]?|sous-|zwischen|end|ins)?(({_NAMES.replace(' ', '|')})(s|e|t|a|m[ae])?|gesamt\w+)"
_TOTAL = re.compile(rf"\W*({_WORDS}|average|mean)\W*", re.IGNORECASE)
_NAMED_TOTAL = re.compile(rf"\W*{_WORDS}\b.*|.*\b(sub)?total\W*", re.IGNORECASE)
_UNITS = re.compile(r"|[$€£¥%]|[(\[]\D{1,12}[)\]]|USD|EUR|GBP")
"""A cell of a row of units, under the header."""
_WORDED = re.compile(r"^[^\W\d]|[^\W\d]{2}|[`*#]")
_CLOSING = 6
_CHECKED = 5_000
"""Rows. In a longer table, a last row that looks like any other is not added up."""


def names_a_total(text: str) -> bool:
    """Whether such a word is anywhere in it. This is far quicker than looking at each row."""
    lowered = text.lower()
    return any(name in lowered for name in _NAMES.split())


def asides(table: Table, *, whole: bool = True) -> tuple[set[int], list[str]]:
    """The places of such rows, and what to tell of them. Of a big file there are only both ends."""
    rows = [["" if cell is None else str(cell).strip() for cell in row] for row in table.rows]
    found = _closing(rows, table.lines, whole)
    if len(rows) > 1 and all(map(_UNITS.fullmatch, rows[0])) and any(map(amounts_in, rows[1])):
        found.add(0)
    labelled = {at for at, row in enumerate(rows) if _NAMED_TOTAL.fullmatch(_label(row))}
    last = max({*range(len(rows))} - found, default=0)
    # The last row may be a total under any name, or none.
    closes = {last} if whole and last > 1 and (last < _CHECKED or _has_gap(rows, last)) else set()
    sums = _sums(rows, (labelled | closes) - found) if (labelled | closes) - found else set()
    plain = closes and (_apart(table.lines, last) or (not _label(rows[last]) and _has_gap(rows, last)))
    doubtful = set() if plain else sums - labelled
    found |= sums - doubtful
    below = range(max(found, default=len(rows)), len(rows))
    found |= {at for at in below if _TOTAL.fullmatch(_label(rows[at]))}

    def shown(at: int) -> str:
        return shorten(" | ".join(filter(None, rows[at])), 60)

    notes = []
    if found:
        more = f", and {len(found) - 3:,} more" if len(found) > 3 else ""
        notes.append(f"leaves out rows that are no data: {'; '.join(map(shown, sorted(found)[:3]))}{more}")
    unnamed = not whole and last > 2 and not _label(rows[last]) and _has_gap(rows, last)
    if unnamed or (doubtful and last > 2):
        notes.append(f"counts its last row, {shown(last)}, which may be a total of those above it")
    if kept := [at for at in sorted(labelled) if at not in found and _TOTAL.fullmatch(_label(rows[at]))]:
        notes.append(f"counts the row {shown(kept[-1])}, since it is not the sum of those above it")
    return found, notes


def _label(row: list[str]) -> str:
    return next((cell[:80] for cell in row if _WORDED.search(cell, 0, 80)), "")


def _has_gap(rows: list[list[str]], at: int) -> bool:
    """It leaves a cell empty that the opening rows fill."""
    above = rows[: min(at, 50)]
    return bool(above) and any(not cell and all(row[n] for row in above) for n, cell in enumerate(rows[at]))


def _apart(lines: list[int], at: int) -> bool:
    """A blank line stands before it, and not before every row."""
    return lines[at] - lines[at - 1] > 1 and (at < 2 or lines[1] - lines[0] == 1)


def _closing(rows: list[list[str]], lines: list[int], whole: bool) -> set[int]:
    """The rows at the end that are set apart by their shape, whatever they add up to."""
    for start in range(max(1, len(rows) - _CLOSING), len(rows)):
        apart = _apart(lines, start)
        for at in range(start, len(rows)):
            label, gap = _label(rows[at]), _has_gap([*rows[: min(start, 50)], rows[at]], min(start, 50))
            is_total = _TOTAL.fullmatch(label) and (apart or gap or not whole)
            is_note = label and gap and filled(rows[at]) == [0] and (apart or re.match(r"[*#`]|.*: ", label))
            if not (is_total or is_note):
                break
            apart = True
        else:
            return set(range(start, len(rows)))
    return set()


def _sums(rows: list[list[str]], candidates: set[int]) -> set[int]:
    """The candidates that hold the sum of all rows above, or of those since the last such row."""
    found: set[int] = set()
    overall: dict[tuple[int, str], Decimal] = defaultdict(Decimal)
    lately, count = overall.copy(), 0
    for at, row in enumerate(rows[: max(candidates) + 1]):
        amounts = {(n, mark): worth for n, cell in enumerate(row) for mark, worth in amounts_in(cell).items()}
        label = _label(row)
        if at in candidates:
            equal = {
                n
                for (n, mark), worth in amounts.items()
                for sums in (overall, lately)
                if (n, mark) in sums and _same(worth, sums[n, mark]) and (worth or _TOTAL.fullmatch(label))
            }
            # A name such as Total Recall, or none, needs more than one figure that happens to fit.
            most = 2 * len(equal) >= len({n for n, _ in amounts})
            if equal and (_TOTAL.fullmatch(label) or (most and (count > 1 or _has_gap(rows, at) or found))):
                found.add(at)
                lately, count = defaultdict(Decimal), 0
                continue
        count += 1
        for key, worth in amounts.items():
            overall[key] += worth
            lately[key] += worth
    return found


def _same(shown: Decimal, total: Decimal) -> bool:
    """A spreadsheet adds up before it rounds."""
    return abs(shown - total) <= (Decimal("0.02") if shown % 1 or total % 1 else 0)
