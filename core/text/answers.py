"""Find the final answer in a reply. Checks, votes and scorers all read replies this way."""

import json
import re
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise

from core.text.json_data import parse_json
from core.text.measure import folded, sentences, words
from core.text.numbers import Number, in_digits, read_numbers, spelt_numbers
from core.text.units import Unit, unit_of

_MARKER = re.compile(
    r"(?P<box>\\(?:boxed|fbox) ?\{)|(?<!#)(?P<hashes>####)(?!#)"
    r"|\banswer[*_\"]{0,2} ?[:=：]|\bfinal answer[*_]{0,2}[ \r]{0,2}\n"
    r"|\b(?:the|my|final|correct) answer(?: to (?:the|this|your) \w{1,12})? (?:is|would be|must be)\b:?",
    re.I,
)
_MARKUP = (
    (r"\\(?:text|textbf|mathrm|mathbf) ?\{([^{}]{0,200})\}", r"\1"),
    (r" ?(?:\\times|×|x|\*) ?10\^(?:\{(-?\d{1,2})\}|(-?\d{1,2}))", r"e\1\2"),
    (r"−", "-"),
)
_LATEX = (
    (r"(?<=\d)(?=\\[dt]?frac)", " "),
    (r"\\[dt]?frac ?\{([^{}]{1,40})\} ?\{([^{}]{1,40})\}", r"\1/\2"),
    (r"\{,\}|(?<=\d)(?:,?\\[,!]|[\u202f\u2009\u00a0])(?=\d{3})", ","),
    *_MARKUP,
    (r"\^\{?\d{1,2}\}?|\\[()\[\]]|\$\$|\*\*|`", ""),
    (r"\\([$%])", r"\1"),
    (r"(?<![\d.,])(\d{1,3}) (\d{3})(?!\d)", r"\1,\2"),
    (r"(?<=,\d{3}) (?=\d{3}(?!\d))", ","),
)
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_EXACT_LATEX: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"[⁰¹²³⁴-⁹⁻]+", lambda raised: f"^{{{raised[0].translate(_RAISED)}}}"),
    (r"(?<=\w)\*\*(?=\d)", "^"),
    (r"(?<=\d)(?=\\[dt]?frac)", " "),
    (
        r"\\[dt]?frac ?(?:\{(\d{1,40})\}|(\d)) ?(?:\{(\d{1,40})\}|(\d))(?! ?[\w\\(^](?![a-z])|\\[spl])",
        r"\1\2/\3\4",
    ),
    (r"\{,\}|,\\! ?", ","),
    (r"\^(?:\{\\circ\}|\\circ)|\\degree", "°"),
    (r"(?<!\\)\\[,;! ]|~(?=\\)", " "),
    (r"(?<=\d) ?(?:\\cdot|·) ?(?=10\^)", "×"),
    (r"(?<![\d ]) ?(?:x|\*) ?(?=10\^)", lambda product: product[0] + "{}"),
    *_MARKUP,
    (r"(?<!\\)\\[()\[\]]|\$\$|\*\*|`|\\(?:left|right|displaystyle)\b", ""),
    (r"\\([$%])", r"\1"),
    (r"(?<=[\d}°]) {2,}", " "),
)
_MAY_HOLD_MARKUP = re.compile(r"[^A-Za-z0-9 .,:;?!'\"\n-]|\d [\d ]")
_ASIDE = re.compile(r"\([^()]{0,200}\)")
_REASON = re.compile(r"\b(?:because|since|which(?![^=]{0,80}=)|given that|as there)\b", re.I)
_WHEN = re.compile(r"\b(?:from|to|until|at|by) \d{1,2}:\d\d\b")
_CONTEXT = re.compile(
    r"\b(?:in|for|after|over|within|during|on|at|per|each|every|all|of|from|among|across|by|with|to \w+)"
    r"(?: the| all| a| an| those| these| his| her| their)?(?: first| last| next| day| week| year)? [$€£]?$",
    re.I,
)
_RESULT = re.compile(
    r"(?:[=≈:]|\b(?:is|are|be|was|were|equals|has|have|had|(?:cost|pay|earn|make|need|get|spend|take)s?|"
    r"(?:total|sum|profit|cost) of)) ?[$€£]?$",
    re.I,
)
_HEDGE = re.compile(
    r"\b(?:or|maybe|perhaps|possibly|(?:might|could|may)(?: also)? be)(?: about| even| it is)? [-$€£]{0,2}\d"
    r"|\bbetween [$€£]?[\d.,]{1,30} and [$€£]?\d",
    re.I,
)
# "180 minutes, or 3 hours" is one answer said twice.
_RESTATED = re.compile(r"(?<![\d.,])[\d.,]{1,30} ([a-z]{1,12}?)s?,? or (?=[\d.,]{1,30} (?!\1)[a-z])")
_LISTED = re.compile(r"\d(?:(?: \w{1,12})?(?:[,;]| and|, and) |-| to | )[$€£]?\d")
_CONFIDENCE = re.compile(r"\bconfidence(?: level| score)?[*: =]{1,5}[\d.]{1,6}%?", re.I)
_NEXT_BOX = re.compile(r"\}[$ ]{0,3}(,|or|and)[$ ]{0,3}\\boxed\{")
_OPTION = re.compile(r"(?:[Oo]ption )?(?:\(([A-Za-z])\)|([A-Z])(?:\)|\. |\.?$))")
_LEAD_CHARS = 40
_DRESSING = " \t\r\n*_`:"
_CONCLUSION_CHARS = 2_000
_SHORT_WORDS = 6
# "No, it is even" says no, and "No divisor fits" does not.
_YES_OR_NO = re.compile(
    r"(?:(yes|true|ja|oui|s[ií]|sì|sim)|no|false|nein|nee|non|não)[*_]{0,2}(?:$|[,.;:!]| -)"
)
_ROUNDING = Fraction(1, 50)
"""The most that rounding may change a number by. 33 is 33.3 rounded, but 3 is another answer than 3.3."""


def plain(text: str, *, exact: bool = False) -> str:
    """The text without the LaTeX and Markdown that models put around answers.

    With `exact`, powers and fractions of expressions stay, and digits are not regrouped.
    """
    if not _MAY_HOLD_MARKUP.search(text):
        return text
    for pattern, replacement in _EXACT_LATEX if exact else _LATEX:
        text = re.sub(pattern, replacement, text)
    return text


def _json(text: str) -> object:
    try:
        return parse_json(text)
    except ValueError:
        return None


def _boxed(rest: str) -> str:
    depth = 1
    for position, character in enumerate(rest):
        depth += (character == "{") - (character == "}")
        if depth == 0:
            return rest[:position]
    return ""


def stated_answer(text: str) -> str | None:
    """What follows the last explicit marker, to the end of its paragraph. None without a marker."""
    record = _json(text) if "{" in text else None
    if isinstance(record, dict):
        fields = {key.lower(): value for key, value in record.items()}
        value = fields.get("final_answer", fields.get("answer"))
        if value is not None:
            return (value.strip() if isinstance(value, str) else json.dumps(value)) or None
    text = _NEXT_BOX.sub(r" \1 ", text)
    end = len(text)
    for marker in reversed(list(_MARKER.finditer(text))):
        rest, end = text[marker.end() : end], marker.start()
        if marker["box"]:
            answer = _boxed(rest)
        else:
            answer = re.split(r"\n[ \t\r]*\n", rest.lstrip(_DRESSING), maxsplit=1)[0]
        # With words after it and more text below, #### is a Markdown heading.
        heading = marker["hashes"] and "\n" in rest.strip() and re.search(r"[^\W\d]", answer.split("\n")[0])
        if answer.strip(_DRESSING) and not heading:
            return answer.strip(_DRESSING)
    return None


def _in_english(text: str, locale: str) -> str:
    """Plain text whose numbers are written the English way."""
    if locale:
        text = plain(text, exact=True)
        text = in_digits(text, read_numbers(text, locale))
    return plain(text)


def numbers_in(text: str, locale: str = "") -> list[Fraction]:
    """Every number written in digits, in order."""
    return [number.value for number in read_numbers(_in_english(text, locale))]


def main_clause(sentence: str) -> str:
    """The sentence without asides, reasons and times of day, as long as a number is left."""
    sentence = _RESTATED.sub("", sentence[-_CONCLUSION_CHARS:])
    without_asides = _ASIDE.sub(lambda aside: aside[0] if _HEDGE.search(aside[0]) else "", sentence)
    main = _REASON.split(without_asides)[0]
    shorter = (_WHEN.sub("", main), main, without_asides)
    return next((text for text in shorter if read_numbers(text)), sentence)


def offered_numbers(clause: str) -> list[Number]:
    """The numbers that a main clause offers as its result, without those that only set the scene."""
    numbers = read_numbers(clause)
    if _HEDGE.search(clause):
        return numbers

    def follows(pattern: re.Pattern[str] | str, number: Number) -> bool:
        return re.search(pattern, clause[max(number.start - _LEAD_CHARS, 0) : number.start]) is not None

    numbers = [number for number in numbers if not follows(r"(?:\b[Nn]ot|n't) [$€£]?$", number)]
    results = [number for number in numbers if follows(_RESULT, number)]
    free = [number for number in numbers if not follows(_CONTEXT, number)]
    start = results[-1].start if results else 0
    offered = [number for number in free if number.start >= start]
    if len(offered) > 1 and _LISTED.search(clause, start):
        return offered
    return (results or free or numbers)[-1:]


def _candidates(sentence: str) -> list[Fraction]:
    return [number.value for number in offered_numbers(main_clause(sentence))]


def _with_alternatives(parts: list[str], marked: bool) -> list[Fraction]:
    """The numbers of the first part, and of those that go on with it as a bare list or an afterthought."""
    values = _candidates(parts[0])
    for previous, part in pairwise(parts):
        bare = not re.search(r"[^\W\d]|=", previous + part)
        if not (bare or re.match(r"(?i)(?:or|maybe|perhaps)\b", part if marked else previous)):
            break
        values += _candidates(part)
    return list(dict.fromkeys(values))


def final_numbers(text: str, locale: str = "") -> list[Fraction]:
    """The different numbers that a reply gives as its final answer. Several mean that it hedges."""
    stated = stated_answer(text)
    parts = sentences(_CONFIDENCE.sub("", _in_english(stated or text, locale)))
    if stated is None:
        parts.reverse()
    for position, sentence in enumerate(parts):
        if read_numbers(sentence):
            return _with_alternatives(parts[position:], stated is not None)
    if not parts or len(words(parts[0])) > 2:
        return []
    return [number.value for number in spelt_numbers(parts[0], locale)]


def final_number(text: str, locale: str = "") -> Fraction | None:
    """The number of the final answer: after the last marker, or else in the last sentence with a number."""
    numbers = final_numbers(text, locale)
    return numbers[-1] if numbers else None


def undressed(text: str) -> str:
    """A short answer without case, markup, quotes or closing punctuation."""
    return folded(plain(text)).rstrip(" .!,;:\"'*_$").lstrip(" \"'*_$")


def normal_text(text: str) -> str:
    """As `undressed`, and without a leading article."""
    return re.sub(r"^(?:the|an|a) (?=\w)", "", undressed(text))


def answer_key(text: str, locale: str = "") -> str:
    """A normal form that is equal for replies with the same final answer."""
    stated = stated_answer(text)
    if isinstance(data := _json(stated or text), dict | list):
        return json.dumps(data, sort_keys=True)
    answer = plain(stated or text).strip()
    conclusion = answer if stated else (sentences(answer) or [answer])[-1]
    if option := _OPTION.match(answer if stated else conclusion):
        return (option[1] or option[2]).lower()
    if len(labels := set(re.findall(r"\(([A-Z])\)", conclusion))) == 1:
        return str(labels.pop()).lower()
    numbers = final_numbers(text, locale) if numbers_in(conclusion) else []
    # "Gate 7" and "Pier 7" differ, and so do "x=1, y=2" and "x=3, y=2".
    named = len(words(answer)) <= 2 and re.match(r"(?!(?i:about|only|just|usd|eur)\b)[^\W\d]+[ -]?\d", answer)
    several = (stated or len(words(answer)) <= _SHORT_WORDS) and len(re.findall(r"[^\W\d] ?[=:]", answer)) > 1
    if len(numbers) == 1 and not named and not several:
        return str(numbers[0])
    return normal_text(conclusion)


def same_answer(one: str, other: str, locale: str = "", *, other_locale: str | None = None) -> bool:
    """Whether two short final answers say the same, whatever their case, markup and punctuation.

    A number may be rounded or in another unit, an option may be its letter, and `True` is yes.
    `other_locale` is for an `other` that writes numbers its own way: "en" for what a program printed.
    """
    other_locale = locale if other_locale is None else other_locale
    if not (one.strip() and other.strip()):
        return False
    if None not in (said := (_yes_or_no(one), _yes_or_no(other))):
        return said[0] == said[1]
    first, second = _quantity(one, locale), _quantity(other, other_locale)
    if not (first and second):
        keys = answer_key(one, locale), answer_key(other, other_locale)
        return keys[0] == keys[1] or (bool(words(keys[0])) and _bare_words(keys[0]) == _bare_words(keys[1]))
    return _rounds_to(*first, *second) or _rounds_to(*second, *first)


def _yes_or_no(text: str) -> bool | None:
    said = _YES_OR_NO.match(undressed(stated_answer(text) or text))
    return bool(said[1]) if said else None


def _bare_words(key: str) -> list[str]:
    """Without the marks that part or enclose words. Signs, as in -3 or C++, stay."""
    return re.sub(r"[,;:!?\"'()\[\]]|\.(?!\d)|(?<=[^\W\d])-(?=[^\W\d])", " ", key).split()


def _quantity(text: str, locale: str) -> tuple[Fraction, Unit | None] | None:
    """The number and unit of an answer that is one number."""
    numbers = final_numbers(text, locale)
    if len(numbers) != 1 or (numbers_in(text) and answer_key(text, locale) != str(numbers[0])):
        return None
    said = _in_english(stated_answer(text) or text, locale)
    units = [unit_of(said, n.start, n.end) for n in read_numbers(said) if n.value == numbers[0]]
    return numbers[0], units[-1] if units else None


def _rounds_to(exact: Fraction, unit: Unit | None, shown: Fraction, shown_unit: Unit | None) -> bool:
    if unit and shown_unit:
        if (converted := unit.convert(exact, shown_unit)) is None:
            return False
        exact = converted
    elif shown_unit and shown_unit.kind == "percent" and abs(exact) <= 1 < abs(shown):
        exact *= 100
    gap = abs(exact - shown)
    places = next((n for n in range(16) if (shown * 10**n).denominator == 1), None)
    # A float keeps 15 digits.
    if gap <= abs(exact) / 10**15 or places is None:
        return gap <= abs(exact) / 10**15
    half = Fraction(1, 2 * 10**places)
    return (gap <= half if places else gap < half) and gap <= abs(exact) * _ROUNDING
