"""Whether a number follows from those of a source, and how."""

import itertools
import re
from collections.abc import Iterator
from fractions import Fraction

from core.constraints.amounts import NUMBER_WORDS
from core.text.answers import numbers_in
from tools.maths.expression import format_number
from tools.techniques.sums.sum_reader import NUMBER, value_of
from tools.techniques.sums.units import kind_at

Numbers = tuple[Fraction, ...]
Kinds = dict[Fraction, set[str]]

_MOST_NUMBERS = 40
_MOST_IN_THREES = 8
"""Among more numbers than this, some sum of three would give almost any value."""
_SPOKEN = {word: value for word, value in NUMBER_WORDS.items() if value > 1}  # "One" is seldom a quantity.
_SPOKEN |= {"half": 2, "twice": 2, "double": 2, "quarter": 4, "dozen": 12, "hundred": 100}
_TOTALS = re.compile(r"(?i)\b(?:total|all|altogether|together|combined|whole|overall|three|sum)\w*")
_REMAINS = re.compile(
    r"(?i)\b(?:left|remain|rest|kept|keep|now|end|after|still|other|spare|net|finish|change|back|return|free"
    r"|empty|profit|balance|un\w+(?:ed|old|t)\b)"
)
# A word in the claim, and the factor that it allows.
_FACTORS = {
    r"minutes?|seconds?|hours?": 60,
    r"weeks?|weekly|days?": 7,
    r"months?|years?|yearly|annual\w*": 12,
    r"cents?|cm|centimet\w+": 100,
    r"grams?|kg|km|met(?:re|er)s?|tonnes?": 1000,
    r"both|return|round trip|twice|double|half": 2,
}


def quantities_in(text: str) -> list[Fraction]:
    """The numbers of a text, in digits or in words."""
    spoken = (_SPOKEN[word] for word in re.findall(r"[a-z]+", text.lower()) if word in _SPOKEN)
    return list(dict.fromkeys((*map(abs, numbers_in(text)), *map(Fraction, spoken))))


def derivation(value: Fraction, claim: str, source: str) -> str:
    """The shortest sum that gives the value, or nothing. Like is added only to like, which keeps luck out."""
    kinds = _kinds(source)
    wanted = _kinds(claim).get(value, {""})
    for result, form, parts, added in _sums(quantities_in(source)[:_MOST_NUMBERS], kinds, claim):
        if result == value and _are_alike([wanted, *(kinds.get(part, {""}) for part in added)]):
            return form.format(*map(format_number, parts))
    return ""


def _kinds(text: str) -> Kinds:
    kinds: Kinds = {}
    for number in re.finditer(NUMBER, text):
        kinds.setdefault(value_of(number[0]), set()).add(kind_at(text, number))
    return kinds


def _are_alike(terms: list[set[str]]) -> bool:
    stated = [kinds for kinds in terms if "" not in kinds]
    return not stated or bool(set.intersection(*stated))


def _sums(
    given: list[Fraction], kinds: Kinds, claim: str
) -> Iterator[tuple[Fraction, str, Numbers, Numbers]]:
    """Each result with its form, its numbers, and those of them that are in the result's own unit."""
    for a, b in itertools.permutations(filter(None, given), 2):
        yield a + b, "{} + {}", (a, b), (a, b)
        yield a - b, "{} - {}", (a, b), (a, b)
        for result, sign in ((a * b, "×"), (a / b, "÷"), (a * b / 100, "% of")):
            yield result, f"{{}} {sign} {{}}", (a, b), ()
    factors = [Fraction(n) for words, n in _FACTORS.items() if re.search(rf"(?i)\b(?:{words})\b", claim)]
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
