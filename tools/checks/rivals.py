"""The other ways to fill a claim's blank, and which of them the source's wording favours."""

import re

from core.engine.blanks import BLANK, Blank, names, numbers
from core.passages import sentences
from tools.checks.words import content_terms
from tools.retrieval.terms import tokenize

_MOST_RIVALS = 4
_CALENDAR = (
    re.compile(r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?"),
    re.compile(r"January|February|March|April|May|June|July|August|September|October|November|December"),
)


def nearness(blank: Blank, source: str) -> dict[str, float]:
    """The source's values of the blank's kind, each with how near it stands to the claim's other words."""
    terms, values = content_terms(blank.question), numbers if blank.numeric else names
    named = set(numbers(blank.question)) if blank.numeric else set()
    pool = {value for value in values(source) if _kind(value) == _kind(blank.value)} - named
    near = dict.fromkeys(sorted(pool), 0.0)
    for sentence in sentences(source):
        for clause in re.split(r", | and ", sentence):
            words = tokenize(clause)
            for value in pool.intersection(values(f"so {clause}")):
                own = tokenize(value)
                places = [at for at, word in enumerate(words) if word in own]
                shared = (at for at, word in enumerate(words) if word in terms and word not in own)
                closeness = sum(1 / min(abs(at - place) for place in places) for at in shared if places)
                near[value] = max(near[value], closeness)
    return near


def lead_of(blank: Blank, source: str) -> float:
    """How much nearer the claim's own value stands than the nearest other. Infinite if it has no rival."""
    near = nearness(blank, source)
    own = max((near.pop(value) for value in list(near) if _is_same(value, blank.value)), default=0)
    return own - max(near.values()) if near else float("inf")


def rival_readings(blank: Blank, source: str) -> list[str]:
    """The claim with each of the likeliest other values. One that it already holds changes places."""
    near = nearness(blank, source)
    others = sorted((v for v in near if not _is_same(v, blank.value)), key=lambda value: -near[value])
    question = blank.question
    return [
        (question if blank.numeric else question.replace(value, blank.value)).replace(BLANK, value)
        for value in others[:_MOST_RIVALS]
    ]


def _is_same(one: str, other: str) -> bool:
    return one.rstrip("s") == other.rstrip("s") or one in other.split() or other in one.split()


def _kind(value: str) -> tuple[bool, ...]:
    """Weekdays, months, full names and single names do not stand in for each other."""
    return (" " in value, *(bool(pattern.fullmatch(value)) for pattern in _CALENDAR))
