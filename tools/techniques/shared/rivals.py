"""The other ways to fill a claim's blank, and which of them the source's wording favours."""

import re
from collections.abc import Iterable

from core.text.names import names_in, opening_names
from core.text.sentences import sentences
from core.text.terms import tokenize
from tools.retrieval.words import content_terms
from tools.techniques.shared.blanks import BLANK, Blank, blank_out, numbers

_MOST_RIVALS = 4
_MOST_VALUES = 500
# Words of one family exclude each other, as names do.
_FAMILIES = [
    re.compile(rf"\b(?:{words})(?=s?\b)")
    for words in (
        "(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day",
        "January|February|March|April|May|June|July|August|September|October|November|December",
        "spring|summer|autumn|winter",
        "morning|afternoon|evening",
        "north|south|east|west",
        "red|orange|yellow|green|blue|purple|pink|brown|black|white|grey",
    )
]


def blank_in(claim: str, source: str) -> Blank | None:
    """As `blank_out`, and also for a word of a family or a name that only ever opens a sentence."""
    if blank := blank_out(claim, source):
        return blank
    words = [word for family in _FAMILIES for word in family.findall(claim)]
    words += [name for name in opening_names(source) if re.search(rf"\b{name}\b", claim)]
    return Blank(re.sub(rf"\b{words[0]}", BLANK, claim, count=1), words[0], False) if words else None


def is_displaced(blank: Blank, source: str) -> bool:
    """Whether the source has another word of the blank's family, and not its own."""
    family = _family(blank.value)
    own = blank.value.casefold().removesuffix("s")
    return bool(family and family.search(source)) and own not in source.casefold()


def nearness(blank: Blank, source: str) -> dict[str, float]:
    """The source's values of the blank's kind, each with how near it stands to the claim's other words."""
    terms, near = content_terms(blank.question), dict.fromkeys(sorted(_values_like(blank, source)), 0.0)
    spelt = {value: set(tokenize(value)) for value in near}
    for clause in (clause for sentence in sentences(source) for clause in re.split(r", | and ", sentence)):
        words = tokenize(clause)
        if not terms.intersection(words):
            continue
        present = set(words)
        for value, own in spelt.items():
            if own and own <= present:
                places = [at for at, word in enumerate(words) if word in own]
                shared = (at for at, word in enumerate(words) if word in terms and word not in own)
                near[value] = max(near[value], sum(1 / min(abs(at - p) for p in places) for at in shared))
    return near


def lead_of(blank: Blank, source: str) -> float:
    """How much nearer the claim's own value stands than the nearest other. Infinite if it has no rival."""
    near = nearness(blank, source)
    own = max((near.pop(value) for value in list(near) if _is_same(value, blank.value)), default=0)
    return own - max(near.values()) if near else float("inf")


def rival_readings(blank: Blank, source: str) -> list[str]:
    """The claim with each of the likeliest other values. One that it already holds changes places."""
    near = nearness(blank, source)
    others = sorted(_apart_from(blank, near), key=lambda value: -near[value])
    question = blank.question
    return [
        (question if blank.numeric else question.replace(value, blank.value)).replace(BLANK, value)
        for value in others[:_MOST_RIVALS]
    ]


def other_values(blank: Blank, source: str) -> list[str]:
    return _apart_from(blank, sorted(_values_like(blank, source)))


def mentions(text: str, value: str) -> bool:
    if value[0].isdigit():
        return value in numbers(text)
    return bool(re.search(rf"\b{re.escape(value.removesuffix('s'))}s?\b", text))


def _apart_from(blank: Blank, values: Iterable[str]) -> list[str]:
    return [value for value in values if not _is_same(value, blank.value)]


def _values_like(blank: Blank, source: str) -> set[str]:
    """Full names, single names and the words of each family do not stand in for each other."""
    if blank.numeric:
        return set(numbers(source)[:_MOST_VALUES]) - set(numbers(blank.question))
    if family := _family(blank.value):
        return set(family.findall(source))
    found = [*names_in(source), *opening_names(source)][:_MOST_VALUES]
    return {name for name in found if (" " in name) == (" " in blank.value) and not _family(name)}


def _family(value: str) -> re.Pattern[str] | None:
    return next((family for family in _FAMILIES if " " not in value and family.match(value)), None)


def _is_same(one: str, other: str) -> bool:
    return one.rstrip("s") == other.rstrip("s") or one in other.split() or other in one.split()
