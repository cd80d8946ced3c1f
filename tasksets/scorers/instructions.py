"""IFEval's 25 kinds of instruction, each judged as its official checker judges it.

These differ on purpose from our own rules: here a keyword may be part of a word, and "don't" is two words.
"""

import json
import re
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Any

from core.basics.errors import InputError

Arguments = dict[str, Any]
VERDICTS = tuple(f"My answer is {word}." for word in ("yes", "no", "maybe"))
_POSTSCRIPTS = {"P.S.": r"p\.\s?s\.", "P.P.S": r"p\.\s?p\.\s?s"}
# NLTK's trained English model is a separate download, so its algorithm is given the common cases.
_ABBREVIATIONS = "mr mrs ms dr prof st jr sr vs inc co corp ltd u.s u.k a.m p.m jan feb aug sept oct nov dec"


@cache
def require_extra() -> None:
    if not (find_spec("nltk") and find_spec("langdetect")):
        command = f'"{sys.executable}" -m pip install nltk langdetect'
        raise InputError("Scoring IFEval needs the extra `ifeval`.", f"Run `{command}`.")


@cache
def _splitter() -> Any:
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer  # type: ignore[import-untyped]

    parameters = PunktParameters()
    parameters.abbrev_types = set(_ABBREVIATIONS.split())
    return PunktSentenceTokenizer(parameters)


def _capital_words(text: str) -> int:
    from nltk.tokenize import NLTKWordTokenizer  # type: ignore[import-untyped]

    sentences = NLTKWordTokenizer().tokenize_sents(_splitter().tokenize(text))
    return sum(word.isupper() for words in sentences for word in words)


@cache
def _languages() -> Any:
    from langdetect import PROFILES_DIRECTORY, DetectorFactory  # type: ignore[import-untyped]

    factory = DetectorFactory()
    factory.load_profile(PROFILES_DIRECTORY)
    factory.set_seed(0)  # It samples, and a reply must always get the same score.
    return factory


def _is_in(language: str, text: str) -> bool:
    """A text with no sign of any language passes."""
    from langdetect import LangDetectException

    detector = _languages().create()
    detector.append(text)
    try:
        return bool(detector.detect() == language)
    except LangDetectException:
        return True


def _related(count: int, relation: str, bound: int) -> bool:
    return count < bound if relation == "less than" else count >= bound


def _count(word: str, text: str, edge: str = "") -> int:
    return len(re.findall(edge + re.escape(word.strip()) + edge, text, re.I))


def _parts(text: str, divider: str) -> list[str]:
    """None at all if one between two dividers is empty."""
    parts = [part.strip() for part in text.split(divider)]
    return list(filter(None, parts)) if all(parts[1:-1]) else []


def _opens_paragraph(text: str, a: Arguments) -> bool:
    blocks = [block.split() for block in text.split("\n\n")]
    count, place = sum(map(bool, blocks)), a["nth_paragraph"]
    if count != a["num_paragraphs"] or not 1 <= place <= count or not blocks[place - 1]:
        return False
    word = re.split(r"[.,?!'\"]", blocks[place - 1][0].lstrip("'").lstrip('"'))[0]
    return bool(word.lower() == a["first_word"].lower())


def _bullets(text: str) -> int:
    return sum(len(re.findall(rf"(?m)^[^\S\n]*{mark}.*", text)) for mark in (r"\*[^*]", "-"))


def _highlights(text: str) -> int:
    spans = (re.findall(rf"{stars}([^\n*]*){stars}", text) for stars in (r"\*", r"\*\*"))
    return sum(bool(span.strip()) for found in spans for span in found)


def _is_json(text: str) -> bool:
    try:
        json.loads(re.sub(r"^```(?:json|Json|JSON)?|```$", "", text.strip()).strip())
    except (ValueError, RecursionError):
        return False
    return True


def _has_title(text: str) -> bool:
    spans = (line[line.find("<<") : line.rfind(">>") + 2] for line in text.split("\n") if "<<" in line)
    return any(span.endswith(">>") and span.lstrip("<").rstrip(">").strip() for span in spans)


def _has_postscript(text: str, a: Arguments) -> bool:
    marker = a["postscript_marker"].strip()
    return re.search(_POSTSCRIPTS.get(marker, re.escape(marker.lower())), text.lower()) is not None


def _sections(text: str, heading: str) -> int:
    return len(re.findall(re.escape(heading.strip()) + r"\s?\d", text))


FOLLOWS: dict[str, Callable[[str, Arguments], bool]] = {
    "capital_word_frequency": lambda text, a: _related(
        _capital_words(text), a["capital_relation"], a["capital_frequency"]
    ),
    "constrained_response": lambda text, _: any(verdict in text for verdict in VERDICTS),
    "end_checker": lambda text, a: text.strip().strip('"').lower().endswith(a["end_phrase"].strip().lower()),
    "english_capital": lambda text, _: text.isupper() and _is_in("en", text),
    "english_lowercase": lambda text, _: text.islower() and _is_in("en", text),
    "existence": lambda text, a: all(_count(word, text) for word in a["keywords"]),
    "forbidden_words": lambda text, a: not any(_count(word, text, r"\b") for word in a["forbidden_words"]),
    "frequency": lambda text, a: _related(_count(a["keyword"], text), a["relation"], a["frequency"]),
    "json_format": lambda text, _: _is_json(text),
    "letter_frequency": lambda text, a: _related(
        text.lower().count(a["letter"].lower()), a["let_relation"], a["let_frequency"]
    ),
    "multiple_sections": lambda text, a: _sections(text, a["section_spliter"]) >= a["num_sections"],
    "no_comma": lambda text, _: "," not in text,
    "nth_paragraph_first_word": _opens_paragraph,
    "number_bullet_lists": lambda text, a: _bullets(text) == a["num_bullets"],
    "number_highlighted_sections": lambda text, a: _highlights(text) >= a["num_highlights"],
    "number_paragraphs": lambda text, a: len(_parts(text, "***")) == a["num_paragraphs"],
    "number_placeholders": lambda text, a: len(re.findall(r"\[[^\[\]\n]*\]", text)) >= a["num_placeholders"],
    "number_sentences": lambda text, a: _related(
        len(_splitter().tokenize(text)), a["relation"], a["num_sentences"]
    ),
    "number_words": lambda text, a: _related(len(re.findall(r"\w+", text)), a["relation"], a["num_words"]),
    "postscript": _has_postscript,
    "quotation": lambda text, _: re.fullmatch(r'(?s)".*"', text.strip()) is not None,
    "repeat_prompt": lambda text, a: text.strip().lower().startswith(a["prompt_to_repeat"].strip().lower()),
    "response_language": lambda text, a: _is_in(a["language"], text),
    "title": lambda text, _: _has_title(text),
    "two_responses": lambda text, _: len(parts := _parts(text, "******")) == len(set(parts)) == 2,
}
