"""Doubting a quantity that seems to have nothing to do with the question.

A small model uses all that it sees.
"""

import re
from itertools import pairwise

from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Assertion, Tattoo
from core.model.draft import first_word
from core.plugins.declare import check, item_source, reply_kind
from core.text.answers import numbers_in
from core.text.numbers import read_numbers, with_english_marks
from core.text.sentences import sentences
from core.text.units import MONEY, unit_of, units_in
from tools.retrieval.words import content_terms

_LONGEST_STORY = 2_000
_RELATES = re.compile(
    r"(?i)[%?]|\b(?:each|every|per|an? (?:hour|day|week|month|year)|times|twice|half|more|fewer|less|than"
    r"|another|other|then|also|later|next|if|of (?:them|these|those)|rest|remain\w*|left|total|all"
    r"|equal\w*)\b"
)
_REFERS_BACK = re.compile(
    r"(?i)(?:each|every|all|of|half|most|some)\b(?! [a-z]+ (?!\d|\$))"
    r"|.*\b(?:them|these|those)\b"
)
# How a story speaks of a kind of quantity without naming a unit.
_SPEAKS_OF = {
    "time": "nights?|(?:hour|dai|week|month|year)ly|old|ages?|how long|time|[ap]\\.?m|speed|fast",
    "length": "how (?:far|long|tall|high|wide|deep)|distance|length|area|speed",
    "mass": "how heavy|weigh\\w*",
    "money": "how much|money|costs?|price|profit|pounds?",
}
_COUNTED = re.compile(r"\d ((?:[a-z]+\b ?){1,2})")
_NEEDS_A_COUNT = re.compile(
    r"(?i)\b(?:(?<!does )(?<!did )(?<!will )each|every|per|how many(?: more| fewer)?) ([a-z]+(?: [a-z]+)?)"
)
_ASIDE = "aside"
_DOUBTED, _CLOSED = "the working uses it", "the model was asked about it"


@check
async def drop_asides(ctx: StepContext) -> Outcome:
    """Mark such a sentence. It leaves the goal only if the model, asked about it, says it is not needed."""
    if not (aside := aside_in(ctx.goal, ctx.task.locale)):
        return Outcome(ctx.tattoo, "Every number may matter.")
    tattoo = ctx.tattoo.add(aside, ctx.name, status="retired", kind=_ASIDE)
    return Outcome(tattoo, f"Nothing else in the task seems to tie in with this: {aside}")


def open_aside(tattoo: Tattoo) -> Assertion | None:
    """The marked sentence, until it has been doubted."""
    return next((a for a in tattoo.assertions if a.kind == _ASIDE and not a.note), None)


def doubt(tattoo: Tattoo, aside: Assertion) -> Tattoo:
    return tattoo.change(aside.id, note=_DOUBTED)


def without(goal: str, aside: Assertion) -> str:
    return re.sub(rf"{re.escape(aside.text)}\s*", "", goal, count=1)


@item_source(name="doubted_aside")
def doubted_asides(tattoo: Tattoo) -> list[Assertion | None]:
    return [a if a.note == _DOUBTED else None for a in tattoo.assertions if a.kind == _ASIDE]


@reply_kind(for_each="doubted_aside", whole=False)
def needed(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """The model's word on a sentence. Anything but a plain No keeps it."""
    tattoo = tattoo.change(ctx.item.id, note=_CLOSED)
    if first_word(reply) != "no":
        return Outcome(tattoo, f"The model keeps this: {ctx.item.text}")
    tattoo = tattoo.replace(goal=without(ctx.goal, ctx.item))
    return Outcome(tattoo, f"The model says that this is not needed: {ctx.item.text}")


def aside_in(story: str, locale: str = "") -> str:
    """The one sentence whose quantity is of a kind that the rest never touches. Nothing, if in any doubt."""
    story = with_english_marks(story, locale)
    parts = sentences(story) if len(story) <= _LONGEST_STORY else []
    found = [one for one, after in pairwise(parts[1:]) if _stands_alone(one, after, story.replace(one, ""))]
    return with_english_marks(found[0], locale) if len(found) == 1 else ""


def _stands_alone(sentence: str, following: str, rest: str) -> bool:
    if len(numbers_in(sentence)) != 1 or len(numbers_in(rest)) < 2 or _RELATES.search(sentence):
        return False
    counted = " ".join(_COUNTED.findall(sentence))
    if unit := next((unit_of(sentence, n.start, n.end) for n in read_numbers(sentence)), None):
        kind = "money" if unit.kind in MONEY else unit.kind
        named = any(unit.kind in other.kind for other in units_in(rest))
        return not named and not re.search(rf"(?i)\b(?:{_SPEAKS_OF.get(kind, 'how much')})\b", rest)
    if re.search(r"\b(?:in|since) (?:1\d|20)\d\d\W*$", sentence):
        return not re.search(r"(?i)\b(?:years?|old|ages?|(?:in|since|by|until) \d{4})\b", rest)
    things = content_terms(counted) if content_terms(counted.partition(" ")[0]) else set()
    unmentioned = bool(things) and not things & content_terms(rest)
    return unmentioned and not _REFERS_BACK.match(following) and _is_complete(rest)


def _is_complete(story: str) -> bool:
    """Whether all that the story shares out or asks for is named twice. If not, it may name a group."""
    for match in _NEEDS_A_COUNT.finditer(story):
        elsewhere = story[: match.start()] + story[match.end() :]
        measured = units_in(match[1].split()[0])
        named = content_terms(match[1].split()[0]) and content_terms(match[1])
        if named and not measured and not named & content_terms(elsewhere):
            return False
    return True
