"""Telling a slip of arithmetic from a sum that was only misread.

`2 km + 500 m = 2.5 km` and `101 + 11 = 1000` are right. So a sum is a slip only if it is written plainly
and no other reading makes it right. Any other mismatch is unclear, and is left as the model wrote it.
"""

import itertools
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fractions import Fraction

from core.text.numbers import decimal_mark, unsigned_numbers, with_english_marks
from core.text.units import MONEY, Unit, unit_named, units_in
from tools.retrieval.words import content_terms
from tools.techniques.shared.sums.sum_reader import Sum, Term, value_of

_FACTORS = (7, 12, 16, 24, 52, 60, 365, 1024, 3600, *(10**power for power in (1, 2, 3, 4, 6, 9)))
"""Between units that a model converts without saying so."""
_BASES = (2, 8, 16)
_CYCLES = (7, 12, 24, 60, 360)
_LONGEST_SCALED = 6
_EASY = 100
"""With numbers up to this, a result that is far off is more often a notation of its own than a slip."""
_FAR, _NEAR = Fraction(1, 4), Fraction(1, 20)
# 1.250 is left out: whichever mark a locale has, a model may have meant the other.
_PLAIN_DIGITS = re.compile(r"(?![1-9]\d{0,2}\.\d{3}$)(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*|0|)(?:\.\d+)?")


@dataclass(frozen=True)
class Result:
    """What a model gives as the value of a sum."""

    term: Term
    value: Fraction
    text: str
    """With its currency sign and the words after it."""
    rough: bool
    """It is said to be rounded."""


def shows(result: Result, value: Fraction, locale: str) -> bool:
    """Whether the result is this value, exactly or cut to the digits that it has."""
    digits, point, decimals = result.term.number.text.rpartition(decimal_mark(locale))
    step = Fraction(1, 10 ** len(decimals)) if point and digits else Fraction(1)
    if result.rough and result.value:
        while result.value % (step * 10) == 0:
            step *= 10
        return abs(value - result.value) < step
    return value == result.value or (value.denominator != 1 and abs(value - result.value) < step)


def is_right_otherwise(total: Sum, result: Result, given: Collection[Fraction], locale: str) -> bool:
    """Whether it holds with other units, marks, base or order of working. `given` are the task's numbers."""
    small = [int(n) for n in given if n.denominator == 1 and n > 1]
    cycles = (*_CYCLES, *small)
    return (
        any(value == result.value for value in _rescaled(total))
        or shows(result, _from_left_to_right(total), locale)
        or (result.value.denominator == 1 and any(total.value % n == result.value for n in cycles))
        or any(_holds_in_base(total, result, base) for base in (*_BASES, *small) if base <= max(_BASES))
        or _holds_with_other_marks(total, result, locale)
    )


def _rescaled(total: Sum) -> Iterator[Fraction | None]:
    """Its value in another unit, or with one of its terms in another."""
    operands = total.operands
    for factor in (Fraction(n) ** power for n in _FACTORS for power in (1, -1)):
        yield total.value * factor
        for at in range(len(operands) if len(operands) <= _LONGEST_SCALED and _adds(total) else 0):
            yield total.value_with((*operands[:at], operands[at] * factor, *operands[at + 1 :]))


def _from_left_to_right(total: Sum) -> Fraction:
    """As in `10 + 20 / 2 = 15`, where the brackets were only thought."""
    if "(" in total.parts:
        return total.value
    first, *rest = re.split(r" (?=[-+*/^] )", total.expression)
    value = value_of("(" * len(rest) + ") ".join((first, *rest)))
    return total.value if value is None else value


def _holds_in_base(total: Sum, result: Result, base: int) -> bool:
    try:
        *operands, claimed = (Fraction(int(term.number.text, base)) for term in (*total.terms, result.term))
    except ValueError:
        return False
    return total.value_with(tuple(operands)) == (-claimed if result.value < 0 else claimed)


def _holds_with_other_marks(total: Sum, result: Result, locale: str) -> bool:
    other = "de" if decimal_mark(locale) == "." else "en"
    numbers = [unsigned_numbers(term.number.text, other) for term in (*total.terms, result.term)]
    if any(len(found) != 1 for found in numbers):
        return False
    *operands, claimed = (found[0].value for found in numbers)
    return total.value_with(tuple(operands)) in (claimed, -claimed)


def is_slip(total: Sum, result: Result, locale: str, *, stale: bool) -> bool:
    """Whether a mismatch can only be a miscalculation. `stale` says that a term has been mended since."""
    terms = total.terms
    written = (with_english_marks(term.number.text, locale) for term in terms)
    # A whole number's misplaced commas, as in 42,3970, say nothing against the sum.
    claimed = result.term.number.text
    odd = not _PLAIN_DIGITS.fullmatch(with_english_marks(claimed, locale))
    if not total.whole or not all(map(_PLAIN_DIGITS.fullmatch, written)):
        return False
    if odd and not re.fullmatch(r"\d+(?:,\d{3,})+", claimed):
        return False
    gap = min(abs(value - result.value) for value in (total.value, -total.value))
    if gap > abs(total.value) * _FAR and max(total.operands) <= _EASY and not stale:
        return False
    near = stale or gap <= abs(total.value) * _NEAR
    if (result.rough and near and not stale) or _converts(units_in(total.text), units_in(result.text)):
        return False
    return _labels_agree(total, result) or (near and not _adds(total))


def _adds(total: Sum) -> bool:
    return "+" in total.parts or "-" in total.parts


def _converts(units: list[Unit], results: list[Unit]) -> bool:
    """Whether two units of one kind meet, or the result has a unit of its own. A price may."""
    pairs = itertools.combinations({*units, *results}, 2)
    if any(one.kind == other.kind or {one.kind, other.kind} <= set(MONEY) for one, other in pairs):
        return True
    return bool(units) and any(unit not in units and unit.kind not in MONEY for unit in results[:1])


def _labels_agree(total: Sum, result: Result) -> bool:
    """Any word after a number may be a unit that no table has, as in `3 Dutzend + 4` or `3 squared + 4`."""
    labels = {label for term in total.terms if (label := _label(term))}
    if not labels:
        return True
    if _adds(total) and len(labels) > 1:
        return False
    if own := _label(result.term):
        return own in content_terms(total.text)
    priced = any(unit.kind in MONEY for unit in units_in(result.text))
    return priced or all(unit_named(term.words[0]) for term in total.terms if _label(term))


def _label(term: Term) -> str:
    return min(content_terms(term.words[0]), default="") if term.words else ""
