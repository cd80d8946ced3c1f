"""Whether a number follows from those of a source, and how."""

import itertools
import re
from collections.abc import Iterator
from fractions import Fraction

from core.text.answers import numbers_in
from core.text.numbers import Number, spelt_numbers, unsigned_numbers
from core.text.units import unit_of, units_in
from tools.maths.expression import format_number
from tools.retrieval.words import content_terms

Numbers = tuple[Fraction, ...]
Kinds = dict[Fraction, set[str]]

_MOST_NUMBERS = 40
_MOST_IN_THREES = 8
"""Among more numbers than this, some sum of three would give almost any value."""
_MULTIPLES = {"half": 2, "twice": 2, "double": 2, "quarter": 4, "dozen": 12}
_TOTALS = re.compile(r"(?i)\b(?:total|all|altogether|together|combined|whole|overall|three|sum)\w*")
_REMAINS = re.compile(
    r"(?i)\b(?:left|remain|rest|kept|keep|now|end|after|still|other|spare|net|finish|change|back|return|free"
    r"|empty|profit|balance|un\w+(?:ed|old|t)\b)"
)
_DOUBLES = re.compile(r"(?i)\b(?:both|return|round trip|twice|double|half)\b")


def quantities_in(text: str, locale: str = "") -> list[Fraction]:
    """The sizes of a text's numbers, in digits or in words. "One" is seldom a quantity."""
    spelt = (number.value for number in spelt_numbers(text, locale) if number.value > 1)
    multiples = (Fraction(_MULTIPLES[w]) for w in re.findall(r"[a-z]+", text.lower()) if w in _MULTIPLES)
    return list(dict.fromkeys((*map(abs, numbers_in(text, locale)), *spelt, *multiples)))


def kind_of(number: Number, text: str) -> str:
    """The kind of its unit, or `count`, or nothing where the unit is left unsaid. A year is a time."""
    if unit := unit_of(text, number.start, number.end):
        return unit.kind
    word = re.match(r"[ -]([a-z]+)", text[number.end : number.end + 40])
    counted = word[1] if word and content_terms(word[1]) else ""
    if re.fullmatch(r"1[5-9]\d\d|20\d\d", text[number.start : number.end]) and not counted.endswith("s"):
        return "time"
    return "count" if counted else ""


def derivation(value: Fraction, claim: str, source: str) -> str:
    """The shortest sum that gives the value, or nothing. Like is added only to like, which keeps luck out."""
    kinds = _kinds(source)
    wanted = _kinds(claim).get(value, {""})
    given = quantities_in(source)[:_MOST_NUMBERS]
    for result, form, parts, added in _sums(given, kinds, claim, _factors(claim, source)):
        if result == value and _are_alike([wanted, *(kinds.get(part, {""}) for part in added)]):
            return form.format(*map(format_number, parts))
    return ""


def _kinds(text: str) -> Kinds:
    kinds: Kinds = {}
    for number in unsigned_numbers(text):
        kinds.setdefault(number.value, set()).add(kind_of(number, text))
    return kinds


def _factors(claim: str, source: str) -> list[Fraction]:
    """What turns a unit of the source into one of the claim."""
    pairs = itertools.product(set(units_in(source)), set(units_in(claim)))
    factors = {old.size / new.size for old, new in pairs if old.kind == new.kind and old != new}
    return sorted(factors | ({Fraction(2)} if _DOUBLES.search(claim) else set()))


def _are_alike(terms: list[set[str]]) -> bool:
    stated = [kinds for kinds in terms if "" not in kinds]
    return not stated or bool(set.intersection(*stated))


def _sums(
    given: list[Fraction], kinds: Kinds, claim: str, factors: list[Fraction]
) -> Iterator[tuple[Fraction, str, Numbers, Numbers]]:
    """Each result with its form, its numbers, and those of them that are in the result's own unit."""
    for a, b in itertools.permutations(filter(None, given), 2):
        yield a + b, "{} + {}", (a, b), (a, b)
        yield a - b, "{} - {}", (a, b), (a, b)
        for result, sign in ((a * b, "×"), (a / b, "÷"), (a * b / 100, "% of")):
            yield result, f"{{}} {sign} {{}}", (a, b), ()
    for a, factor in itertools.product(given, factors):
        yield a * factor, "{} × {}", (a, factor), ()
        yield a / factor, "{} ÷ {}", (a, factor), ()
    totals, remains = _TOTALS.search(claim), _REMAINS.search(claim)
    for three in itertools.permutations(given if len(given) <= _MOST_IN_THREES else (), 3):
        a, b, c = three
        if totals:
            yield a + b + c, "{} + {} + {}", three, three
        if remains:
            yield a - b - c, "{} - {} - {}", three, three
            yield a + b - c, "{} + {} - {}", three, three
        yield a * b + c, "{} × {} + {}", three, (c,)
        yield c - a * b, "{2} - {0} × {1}", three, (c,)
        if kinds.get(a, {""}) & kinds.get(b, {""}):
            yield (a + b) * c, "({} + {}) × {}", three, ()
            yield (a - b) * c, "({} - {}) × {}", three, ()
