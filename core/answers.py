"""Find the final answer in a reply. Checks, votes and scorers all read replies this way."""

import json
import re
from fractions import Fraction

from core.constraints.amounts import NUMBER_WORDS
from core.constraints.json_data import parse_json
from core.constraints.measure import folded, sentences, words

_MARKER = re.compile(
    r"(?P<box>\\(?:boxed|fbox) ?\{)|(?<!#)(?P<hashes>####)(?!#)"
    r"|\banswer[*_\"]{0,2} ?[:=：]|\bfinal answer[*_]{0,2}[ \r]{0,2}\n"
    r"|\b(?:the|my|final|correct) answer(?: to (?:the|this|your) \w{1,12})? (?:is|would be|must be)\b:?",
    re.I,
)
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,30}(?!\d)|\d{1,100})(?:\.\d{1,100})?|\.\d{1,100}"
_NUMBER = re.compile(
    rf"(?P<minus>(?<![\w)%])-[$€£¥₩]?)?(?<![\d.A-Za-z^])(?:(?P<whole>\d{{1,9}}) (?=\d{{1,2}}/\d))?"
    rf"(?P<digits>{_DIGITS})(?:[eE](?P<power>[-+]?\d{{1,2}}))?(?!\d)(?: ?/ ?(?P<under>[1-9]\d{{0,30}})(?![\d.,]\d))?"
    r"(?: (?P<scale>thousand|million|billion)\b)?"
)
_SCALES = {None: 1, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_LATEX = (
    (r"(?<=\d)(?=\\[dt]?frac)", " "),
    (r"\\[dt]?frac ?\{([^{}]{1,40})\} ?\{([^{}]{1,40})\}", r"\1/\2"),
    (r"\{,\}|(?<=\d)(?:,?\\[,!]|[\u202f\u2009\u00a0])(?=\d{3})", ","),
    (r"\\(?:text|textbf|mathrm|mathbf) ?\{([^{}]{0,200})\}", r"\1"),
    (r" ?(?:\\times|×|x|\*) ?10\^\{?(-?\d{1,2})\}?", r"e\1"),
    (r"\^\{?\d{1,2}\}?|\\[()\[\]]|\$\$|\*\*|`", ""),
    (r"\\([$%])", r"\1"),
    (r"−", "-"),
)
_ASIDE = re.compile(r"\([^()]{0,200}\)")
_REASON = re.compile(r"\b(?:because|since|which|given that|as there)\b", re.I)
_CONTEXT = re.compile(
    r"\b(?:in|for|after|over|within|during|on|at|per|each|every|all|of|from|among|across|by|with|to \w+)"
    r"(?: the| all| a| an| those| these| his| her| their)?(?: first| last| next| day| week| year)? [$€£]?$",
    re.I,
)
_RESULT = re.compile(r"(?:[=≈:]|\b(?:is|are|be|was|were|equals|(?:total|sum|profit|cost) of)) ?[$€£]?$", re.I)
_DRESSING = " \t\r\n*_`:"
_CONCLUSION_CHARS = 2_000
_SHORT_WORDS = 6


def plain(text: str) -> str:
    """The text without the LaTeX and Markdown that models put around answers."""
    for pattern, replacement in _LATEX:
        text = re.sub(pattern, replacement, text)
    return text


def _boxed(rest: str) -> str:
    depth = 1
    for position, character in enumerate(rest):
        depth += (character == "{") - (character == "}")
        if depth == 0:
            return rest[:position]
    return ""


def stated_answer(text: str) -> str | None:
    """What follows the last explicit marker, to the end of its paragraph. None without a marker."""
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


def _value(match: re.Match[str]) -> Fraction:
    value = Fraction(match["digits"].replace(",", "")) * Fraction(10) ** int(match["power"] or 0)
    value = (value / int(match["under"] or 1) + int(match["whole"] or 0)) * _SCALES[match["scale"]]
    return -value if match["minus"] else value


def numbers_in(text: str) -> list[Fraction]:
    """Every number written in digits, in order."""
    return [_value(match) for match in _NUMBER.finditer(plain(text))]


def _candidates(sentence: str) -> list[Fraction]:
    """The numbers that one sentence offers as its result, without those that only set the scene."""
    sentence = sentence[-_CONCLUSION_CHARS:]
    without_asides = _ASIDE.sub(lambda aside: aside[0] if re.match(r"\(or\b", aside[0]) else "", sentence)
    for shorter in (without_asides, _REASON.split(without_asides)[0]):
        sentence = shorter if _NUMBER.search(shorter) else sentence
    if re.search(r"\b(?:or|maybe|perhaps|possibly|between)\b", sentence, re.I) is None:
        result = re.split("[=≈]", sentence)[-1]
        sentence = "=" + result if result != sentence and _NUMBER.search(result) else sentence
        matches = [
            match
            for match in _NUMBER.finditer(sentence)
            if not re.search(r"\bnot [$€£]?$", sentence[: match.start()])
        ]
        results = [match for match in matches if _RESULT.search(sentence[: match.start()])]
        free = [match for match in matches if not _CONTEXT.search(sentence[: match.start()])]
        listed = re.search(r"\d(?:[,;]| and| to) [$€£]?\d", sentence[results[0].start() :] if results else "")
        return [_value(match) for match in (free if listed else results[-1:] or free or matches)]
    return numbers_in(sentence)


def final_numbers(text: str) -> list[Fraction]:
    """The different numbers that a reply gives as its final answer. Several mean that it hedges."""
    stated = stated_answer(text)
    parts = sentences(plain(text if stated is None else stated))
    if stated is None:
        parts.reverse()
    for position, sentence in enumerate(parts):
        if values := _candidates(sentence):
            # A bare list, one number to a line, or an afterthought such as "Or maybe 13."
            for neighbour in parts[position + 1 :]:
                other = sentence if stated is None else neighbour
                bare = not re.search(r"[^\W\d]|=", sentence + neighbour)
                if not (bare or re.match(r"(?i)(?:or|maybe|perhaps|alternatively)\b", other)):
                    break
                values += numbers_in(neighbour)
            return list(dict.fromkeys(values))
    spelt = re.findall(r"[a-z-]+", parts[0].lower()) if parts else []
    named = [Fraction(NUMBER_WORDS[word]) for word in spelt if word in NUMBER_WORDS]
    return named if len(spelt) <= 2 and "hundred" not in spelt else []


def final_number(text: str) -> Fraction | None:
    """The number of the final answer: after the last marker, or else in the last sentence with a number."""
    numbers = final_numbers(text)
    return numbers[-1] if numbers else None


def normal_text(text: str) -> str:
    """A short answer without case, dressing, closing punctuation or a leading article."""
    return re.sub(r"^(?:the|an|a) (?=\w)", "", folded(plain(text)).strip(" .!,;:\"'*_$"))


def answer_key(text: str) -> str:
    """A normal form that is equal for replies with the same final answer."""
    try:
        data = parse_json(text)
    except ValueError:
        data = None
    if isinstance(data, dict | list):
        return json.dumps(data, sort_keys=True)
    stated = stated_answer(text)
    answer = plain(stated or text).strip()
    if option := re.match(r"(?:[Oo]ption )?(?:\(([A-Za-z])\)|([A-Z])(?:[).]|$))", answer):
        return (option[1] or option[2]).lower()
    conclusion = answer if stated else "".join(sentences(answer)[-1:])
    numbers = final_numbers(text) if numbers_in(conclusion) else []
    # "Gate 7" and "Pier 7" differ, and so do "x=1, y=2" and "x=3, y=2".
    named = len(words(answer)) <= 2 and re.match(r"[^\W\d]+[ -]?\d", answer)
    several = (stated or len(words(answer)) <= _SHORT_WORDS) and len(re.findall(r"[^\W\d] ?[=:]", answer)) > 1
    if len(numbers) == 1 and not named and not several:
        return str(numbers[0])
    return normal_text(conclusion)
