"""Whether a number follows from those of a source, and how."""

import itertools
import re
from collections.abc import Iterator
from fractions import Fraction

from core.answers import numbers_in
from core.constraints.amounts import NUMBER_WORDS
from tools.maths.expression import format_number

_MOST_NUMBERS = 40
_MOST_IN_THREES = 8
"""Among more numbers than this, some sum of three would give almost any value."""
_SPOKEN = {word: value for word, value in NUMBER_WORDS.items() if value > 1}  # "One" is seldom a quantity.
_SPOKEN |= {"half": 2, "twice": 2, "double": 2, "quarter": 4, "dozen": 12, "hundred": 100}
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
    """The shortest sum that gives the value, or nothing."""
    for result, form, parts in _sums(quantities_in(source)[:_MOST_NUMBERS], claim):
        if result == value:
            return form.format(*map(format_number, parts))
    return ""


def _sums(given: list[Fraction], claim: str) -> Iterator[tuple[Fraction, str, tuple[Fraction, ...]]]:
    for a, b in itertools.permutations(filter(None, given), 2):
        for result, sign in ((a + b, "+"), (a - b, "-"), (a * b, "×"), (a / b, "÷"), (a * b / 100, "% of")):
            yield result, f"{{}} {sign} {{}}", (a, b)
    factors = [Fraction(n) for words, n in _FACTORS.items() if re.search(rf"(?i)\b(?:{words})\b", claim)]
    for a, factor in itertools.product(given, factors):
        yield a * factor, "{} × {}", (a, factor)
        yield a / factor, "{} ÷ {}", (a, factor)
    for a, b, c in itertools.permutations(given if len(given) <= _MOST_IN_THREES else (), 3):
        yield a + b + c, "{} + {} + {}", (a, b, c)
        yield a - b - c, "{} - {} - {}", (a, b, c)
        yield a + b - c, "{} + {} - {}", (a, b, c)
        yield a * b + c, "{} × {} + {}", (a, b, c)
        yield c - a * b, "{2} - {0} × {1}", (a, b, c)
        yield (a + b) * c, "({} + {}) × {}", (a, b, c)
        yield (a - b) * c, "({} - {}) × {}", (a, b, c)
