"""The one reader of numbers in text: digits, signs, fractions, scale words and number words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache

from core.basics.errors import InputError

_POINTS = {"de": "komma", "en": "point", "es": "coma", "fr": "virgule"}
_POINTS |= {"it": "virgola", "nl": "komma", "pt": "vírgula"}
"""The languages whose number words are read, with the word for the decimal mark."""
_LONGEST_SPELLING = 30
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_MORE_SCALES = {"dozen": 12, "hundred": 100, "trillion": 10**12, "lakh": 10**5, "crore": 10**7}
_MORE_SCALES |= {"k": 10**3, "K": 10**3, "M": 10**6, "B": 10**9, "mn": 10**6, "bn": 10**9}
_MORE_SCALES |= {"millions": 10**6, "millionen": 10**6, "milliarden": 10**9, "tausend": 10**3}
_PARTS = {"half": 2, "halve": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}
_PART = re.compile(rf"[ -]({'|'.join(_PARTS)})s?\b", re.I)
_AND_A_PART = re.compile(r" and a (half|quarter)\b")
_BELOW_ZERO = re.compile(r"(?: degrees)? below zero\b")
_SIGN = r"(?<![\w)%])-[$€£¥₩]?"
# After a number, "minus" is a subtraction.
_ANY_SIGN = r"(?<![\w)%])[-−–][$€£¥₩]?|(?<!\d )\b(?i:minus|negative) [$€£¥₩]?"
_SPOKEN_SIGN = re.compile(rf"(?:{_ANY_SIGN})$")
_VULGAR = "[¼-¾⅐-⅞]"
_COMMA_GROUPED = re.compile(
    r"[1-9][0-9]{0,2}(?:(?:,[0-9]{3}){1,999}|(?:,[0-9]{2}){1,999},[0-9]{3})(?!,?[0-9])(?:\.[0-9]{1,999})?"
)
_OPERATORS = str.maketrans(dict.fromkeys("-−–/^", "|"))
_OTHER_MARKS = str.maketrans(".,", ",.")


@dataclass(frozen=True)
class Number:
    value: Fraction
    start: int
    end: int
    """The span takes in the sign and any scale word, but no unit."""
    spelt: bool = False
    """It is written in words."""


def check_locale(name: str) -> None:
    """Raises InputError unless the name is empty or a locale such as `de`, `de-CH` or `pt_BR`."""
    decimal_mark(name)


@cache
def decimal_mark(locale: str) -> str:
    if not locale:
        return "."
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        return "," if get_decimal_symbol(Locale.parse(locale.replace("-", "_"))) == "," else "."
    except (UnknownLocaleError, ValueError):
        raise InputError(f"There is no locale {locale!r}.", "Give one such as en, de, fr or pt-BR.") from None


def _local_scales(locale: str) -> dict[str, int]:
    """Such as Mio. and Milliarden, from the locale's compact forms of large numbers."""
    if not locale or locale.startswith("en"):
        return {}
    from babel.numbers import format_compact_decimal

    scales = {}
    for size in _SCALES.values():
        for count in (1, 2):
            for form in ("short", "long"):
                text = format_compact_decimal(count * size, format_type=form, locale=locale.replace("-", "_"))
                if word := re.fullmatch(rf"{count}\s([^\W\d]{{3,}})\.?", text):
                    scales[word[1]] = size
    return scales


@cache
def _grammar(locale: str, prose: bool) -> tuple[re.Pattern[str], dict[str, int]]:
    point, group = (",", r"\.") if decimal_mark(locale) == "," else (r"\.", ",")
    scales = _SCALES | _local_scales(locale) | (_MORE_SCALES if prose else {})
    # Letters such as k stand against the digits, and words apart from them.
    words = "|".join(rf"{' ?' if len(name) == 2 else ' '}{name}" for name in scales if len(name) > 1)
    scale = "|".join((f"(?i:{words})" if prose else words, *(name for name in scales if len(name) == 1)))
    groups, foreign, vulgar = rf"(?:{group}\d{{3}}){{1,30}}", "(?!)", "(?!)"
    if prose or locale:
        groups = rf"(?:{groups}|(?:[ '’\u00a0\u2009\u202f]\d{{3}}){{1,30}}|(?:,\d\d){{1,9}},\d{{3}})"
        # The other convention, where it cannot be this one: 2.501,00 or 1.250.000 or 3,5 but not (3,5).
        foreign = (
            rf"\d{{1,3}}(?:{point}\d{{3}}){{1,30}}(?:{group}\d{{1,30}}|{point}\d{{3}})"
            rf"|(?<![(\[{{])(?<!\d,)(?![1-9]\d{{0,2}}{group}\d{{3}}(?!\d))"
            rf"\d{{1,3}}(?:\d{{1,30}}|(?:\s\d{{3}}){{1,9}})?{group}\d{{1,30}}(?![.,]?\d)"
        )
        vulgar = _VULGAR
    pattern = (
        rf"(?P<minus>{_ANY_SIGN if prose else _SIGN})?(?<![\dA-Za-z^])(?<!\d\.)(?<!\^\{{)"
        rf"(?:(?P<whole>\d{{1,9}})(?: (?=\d{{1,2}}/\d)| ?(?={vulgar})))?"
        rf"(?:(?P<vulgar>{vulgar})|(?P<foreign>{foreign})|(?P<digits>"
        rf"(?:(?!0,)\d{{1,3}}{groups}(?!\d)|\d{{1,100}})(?:{point}\d{{1,100}})?|(?<!\.)\.\d{{1,100}}))"
        r"(?:[eE](?P<power>[-+]?\d{1,2}))?(?!\d)"
        rf"(?: ?/ ?(?P<under>[1-9]\d{{0,30}})(?!\d|[.,]\d))?(?:(?P<scale>{scale})\b)?"
    )
    return re.compile(pattern), {name.lower(): size for name, size in scales.items()}


def _written_in_digits(text: str, locale: str, prose: bool) -> Iterator[Number]:
    pattern, scales = _grammar(locale, prose)
    own = decimal_mark(locale)
    for match in pattern.finditer(text):
        if match[0].isdecimal():  # Most are, and arithmetic on fractions is slow.
            yield Number(Fraction(int(match[0])), *match.span())
            continue
        if match["vulgar"]:
            value = Fraction(unicodedata.numeric(match["vulgar"])).limit_denominator(10)
        else:
            digits = match["digits"] or match["foreign"]
            point = "." if digits[0] == "." else own if match["digits"] else ".,".replace(own, "")
            value = Fraction(re.sub(rf"[^\d{point}]", "", digits).replace(",", "."))
        value = value * Fraction(10) ** int(match["power"] or 0) / int(match["under"] or 1)
        value = (value + int(match["whole"] or 0)) * scales.get((match["scale"] or "").strip().lower(), 1)
        yield Number(-value if match["minus"] else value, *match.span())


@lru_cache(100_000)
def _spelt(words: str, language: str) -> int:
    """The whole number that these words spell, or -1."""
    # This call is all that text2num 3 shares with 2, the last to have wheels for every system.
    from text_to_num import text2num  # type: ignore[import-untyped]

    try:
        return int(text2num(words, language))
    except (ValueError, KeyError):  # Version 2 lacks Dutch and Italian.
        return -1


def _whole_at(words: list[str], first: int, language: str) -> tuple[int, int]:
    """The largest number that the words from `first` spell, and where it ends. With none, that is `first`."""
    if first >= len(words) or _spelt(words[first], language) < 0:
        return 0, first
    ends = range(first + 1, min(first + _LONGEST_SPELLING, len(words)) + 1)
    values = [_spelt(" ".join(words[first:end]), language) for end in ends]
    if not values[0]:  # Digits that are read aloud may follow a zero.
        return 0, first + 1
    return max(values), ends[values.index(max(values))]


def _written_in_words(text: str, language: str) -> Iterator[Number]:
    matches = list(re.finditer(rf"[^\W\d]+(?:(?!{_PART.pattern})-[^\W\d]+)?|\S", text))
    words, after = [match[0].lower() for match in matches], 0
    for first, word in enumerate(words):
        if first < after or word in ("o", "oh"):  # They are zero only when digits are read aloud.
            continue
        whole, after = _whole_at(words, first, language)
        if after == first:
            continue
        decimals = ""
        if words[after : after + 1] == [_POINTS[language]]:
            place = after + 1
            while len(decimals) < 30 and (digits := _whole_at(words, place, language))[1] > place:
                decimals += str(digits[0])
                place = after = digits[1]
        value, start, end = Fraction(f"{whole}.{decimals}"), matches[first].start(), matches[after - 1].end()
        if part := _PART.match(text, end):
            value, end = value / _PARTS[part[1].lower()], part.end()
        elif text.startswith(" dozen", end):
            value, end = value * 12, end + len(" dozen")
        if sign := _SPOKEN_SIGN.search(text, max(start - 10, 0), start):
            value, start = -value, sign.start()
        yield Number(value, start, end, spelt=True)


def read_numbers(text: str, locale: str = "", *, prose: bool = False) -> list[Number]:
    """The numbers of a text, in order.

    `locale` settles what 1.250 and 1,250 mean; without one they are read as in English. `prose` also takes
    what people write outside sums: eight, minus 6, 40k, 2½, 12 500, and 3,5 where no locale is set.
    """
    numbers = list(_written_in_digits(text, locale, prose))
    if not prose:
        return numbers
    masked = list(text)
    for number in numbers:
        masked[number.start : number.end] = "0" * (number.end - number.start)
    language = locale[:2].lower()
    numbers += _written_in_words("".join(masked), language if language in _POINTS else "en")
    return sorted((_with_ending(number, text) for number in numbers), key=lambda number: number.start)


def _with_ending(number: Number, text: str) -> Number:
    if below := _BELOW_ZERO.match(text, number.end):
        return Number(-number.value, number.start, below.end(), number.spelt)
    if not (part := _AND_A_PART.match(text, number.end)):
        return number
    more = Fraction(-1 if number.value < 0 else 1, _PARTS[part[1]])
    return Number(number.value + more, number.start, part.end(), number.spelt)


def number_text(number: Fraction) -> str:
    """A decimal where that is exact, or else a fraction."""
    decimal = Decimal(number.numerator) / number.denominator
    return f"{decimal:f}" if Fraction(decimal) == number else str(number)


def in_digits(text: str, numbers: Iterable[Number]) -> str:
    """The text with these numbers of it in plain English digits, so that what reads it needs no locale."""
    pieces, position = [], 0
    for number in numbers:
        written = text[number.start : number.end]
        if number.start >= position and not re.fullmatch(r"-?[$€£]?[0-9]+(?:/[0-9]+)?", written):
            pieces += [text[position : number.start], number_text(number.value)]
            position = number.end
    return "".join((*pieces, text[position:]))


def unsigned_numbers(text: str, locale: str = "") -> list[Number]:
    """The numbers in digits of a sum, where a minus sign or a slash is an operator and no part of one."""
    masked = re.sub(r"(?i)minus|negative", lambda word: "|" * len(word[0]), text.translate(_OPERATORS))
    return list(_written_in_digits(masked, locale, prose=True))


def spelt_numbers(text: str, locale: str = "") -> list[Number]:
    return [number for number in read_numbers(text, locale, prose=True) if number.spelt]


def grouped_number(text: str, start: int) -> Number | None:
    """The number at `start`, if commas group its digits, as in 1,250.5 or 1,25,000 but not 1,2."""
    match = _COMMA_GROUPED.match(text, start)
    return Number(Fraction(match[0].replace(",", "")), *match.span()) if match else None


def with_english_marks(text: str, locale: str) -> str:
    """The text with 1.250,5 as 1,250.5, if the locale writes the first. Doing it again turns it back."""
    if decimal_mark(locale) == ".":
        return text
    return re.sub(r"(?<=\d)[.,](?=\d)", lambda mark: mark[0].translate(_OTHER_MARKS), text)
