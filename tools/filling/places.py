"""Where in a row each extracted value stands, however the row writes it."""

import functools
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from core.text.numbers import read_numbers
from tools.retrieval.evidence import EDGE

Span = tuple[int, int]

_SURE, _EMPTY, _JUDGED, _PARTLY, ABSENT = 0.05, 0.15, 0.25, 0.5, 0.9
_NOTHING = re.compile(r"(?i)\W*(null|none|n/?a|unknown|not (given|stated|specified|provided|mentioned))?\W*")
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[T ].*)?")
_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl")


@dataclass(frozen=True)
class Found:
    value: Any
    doubt: float
    place: str = ""
    """Such as `body 14-20`: the cell, and the characters in it, counted from 0."""

    @property
    def coded(self) -> bool:
        """It looks like a code, date or amount."""
        return any(map(str.isdigit, text := str(self.value))) and len(text.split()) <= 3

    @property
    def invented(self) -> bool:
        """It is not in the row, and no wording that may be the model's own to give."""
        return self.doubt >= ABSENT and self.coded


def trace(
    record: Mapping[str, Any], schema: Mapping[str, Any], cells: Mapping[str, str], locale: str = ""
) -> dict[str, Found]:
    """Each of the schema's properties, as the record has it and the cells bear it out."""
    choices = [choice for node in _nodes(schema) if isinstance(node, dict) for choice in node.get("enum", ())]
    found = {}
    for name, field in schema.get("properties", {}).items():
        value, scale = record.get(name), "maximum" in json.dumps(field).lower()
        doubts, places = [], []
        for leaf in _nodes(value):
            judged = isinstance(leaf, bool) or leaf in choices or (scale and isinstance(leaf, int | float))
            if leaf is None or isinstance(leaf, dict | list):
                continue
            doubt, place = (_JUDGED, "") if judged else _locate(leaf, cells, locale)
            if judged or not _NOTHING.fullmatch(str(leaf)):
                doubts.append(doubt)
                places += [place] * bool(place)
        found[name] = Found(value, max(doubts), ", ".join(places)) if doubts else Found(None, _EMPTY)
    return found


def _nodes(value: Any) -> Iterator[Any]:
    yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _nodes(child)


def _locate(value: str | float, cells: Mapping[str, str], locale: str) -> tuple[float, str]:
    hits = (
        (doubt, f"{name} {start}-{end}")
        for name, text in cells.items()
        for doubt, (start, end) in _occurrences(value, text, locale)
    )
    return min(hits, key=lambda hit: hit[0], default=(ABSENT, ""))


def _occurrences(value: str | float, text: str, locale: str) -> Iterator[tuple[float, Span]]:
    if isinstance(value, str) and (signs := re.findall(r"[^\W_]", value)):
        # Spaces and punctuation may differ, as in a telephone number.
        if match := re.search(EDGE + r"[\W_]{0,3}".join(signs) + EDGE, text, re.IGNORECASE):
            same = re.findall(r"\d[.,]?", match[0]) == re.findall(r"\d[.,]?", value.strip(".,"))
            yield _SURE if same else _PARTLY, match.span()
        if date := _DATE.fullmatch(value):
            yield from _dates(*map(int, date.groups()), text=text, locale=locale)
    if re.fullmatch(r"-?\d{1,30}(\.\d{1,30})?", str(value)):
        amount = abs(Fraction(str(value)))
        for doubt, reading in ((_SURE, locale), (_JUDGED, "de"), (_JUDGED, "en")):
            numbers = (*read_numbers(text, reading), *read_numbers(text, reading, prose=True))
            yield from ((doubt, (one.start, one.end)) for one in numbers if abs(one.value) == amount)


def _dates(year: int, month: int, day: int, *, text: str, locale: str) -> Iterator[tuple[float, Span]]:
    if not 1 <= month <= 12:
        return
    y, m, d = rf"(?:{year}|'?{year % 100:02})", f"0?{month}", f"0?{day}"
    name, nth, gap = _month_names(month, locale), d + r"(?:[^\W\d]{1,2})?", r"\W{1,3}(?:(?:of|de|the) )?"
    spelt = f"(?:{nth}{gap}{name}|{name}{gap}{nth})"
    for doubt, pattern in (
        (_SURE, rf"{year}\D{{0,2}}{m}\D{{0,2}}{d}|{spelt}{gap}{y}"),
        (_SURE if day > 12 or day == month else _PARTLY, rf"(?:{d}\W {{0,1}}{m}|{m}\W{d})\W {{0,1}}{y}"),
        (
            _PARTLY,
            rf"(?:{spelt}|{d}[./]{m}|{m}/{d})(?!{gap}\d{{4}}|[./]\d)",
        ),  # The year is the model's guess.
    ):
        if match := re.search(rf"(?<!\d)(?:{pattern})(?!\d)", text, re.IGNORECASE):
            yield doubt, match.span()


@functools.cache
def _month_names(month: int, locale: str) -> str:
    from babel import UnknownLocaleError
    from babel.dates import get_month_names

    names = set()
    for language in (*_LANGUAGES, locale[:2] or "en"):
        with suppress(UnknownLocaleError):
            names |= {get_month_names(width, locale=language)[month] for width in ("wide", "abbreviated")}
    return rf"\b(?:{'|'.join(re.escape(name.rstrip('.')) for name in sorted(names, reverse=True))})\b"
