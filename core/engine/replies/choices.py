"""Replies in which the model only chooses, and Python draws the conclusion."""

from typing import Any

from core.engine.blanks import BLANK, Blank, blank_out, names, numbers
from core.engine.replies.base import UnusableReplyError
from core.engine.work import Outcome, Work
from core.json_reader import read_object
from core.tattoo import Assertion, Tattoo


def probe_schema(work: Work) -> dict[str, Any]:
    """The claim with each value of its kind that the source has. The model is shown no list.

    Whole sentences, since a small model fills a blank well only when it writes the words that lead up to it.
    """
    blank, source = _blank(work), work.state.setup.task.source
    values = set((numbers(source) if blank.numeric else names(source))[:200])
    values |= {blank.value} if blank.relation == "=" or not values else set()
    return _one_of("sentence", [blank.question.replace(BLANK, value) for value in sorted(values)])


def probe(text: str, work: Work, tattoo: Tattoo) -> Outcome:
    """Compare what the Critic put in the blank with what the claim had there."""
    assert isinstance(work.turn.item, Assertion)
    blank, reading = _blank(work), _chosen(text, "sentence")
    before, _, after = blank.question.partition(BLANK)
    filled = reading.removeprefix(before).removesuffix(after)
    if _agrees(blank, filled):
        return Outcome(
            tattoo.change(work.turn.item.id, status="supported"),
            f"{work.turn.item.id} holds. Blind: {reading}",
        )
    reason = f"{work.turn.name}, working blind: {reading}"
    return Outcome(
        tattoo.challenge(work.turn.item.id, reason), f"{work.turn.item.id} is wrong. Blind: {reading}"
    )


def pick_schema(work: Work) -> dict[str, Any]:
    return _one_of("fact", [lead.text for lead in work.tattoo.leads] or [""])


def pick(text: str, work: Work, tattoo: Tattoo) -> Outcome:
    """Keep one of the retrieved leads, and retire the rest."""
    chosen = _chosen(text, "fact")
    lead = next((lead for lead in tattoo.leads if chosen in (lead.text, lead.id)), None)
    if lead is None:
        raise UnusableReplyError("it was not one of the facts")
    others = [other for other in tattoo.leads if other is not lead]
    tattoo = tattoo.retire(others, f"the {work.turn.name} chose {lead.id}").change(
        lead.id, status="supported"
    )
    return Outcome(tattoo, f"Follows {lead.id}: {lead.text}")


def _blank(work: Work) -> Blank:
    blank = blank_out(work.turn.item.text if work.turn.item else "", work.state.setup.task.source)
    assert blank, "the schedule passes over claims that have no blank"
    return blank


def _agrees(blank: Blank, filled: str) -> bool:
    if not blank.numeric:
        return bool(filled) and (filled in blank.value or blank.value in filled)
    if not (found := numbers(filled)):
        raise UnusableReplyError("the blank needs a number")
    own, claimed = float(found[0]), float(blank.value)
    return {"=": own == claimed, ">": own >= claimed, "<": own <= claimed}[blank.relation]


def _one_of(key: str, options: list[str]) -> dict[str, Any]:
    return {"type": "object", "properties": {key: {"type": "string", "enum": options}}, "required": [key]}


def _chosen(text: str, key: str) -> str:
    if (found := read_object(text, (key,))) is None:
        raise UnusableReplyError(f'it was not JSON with a "{key}"')
    return str(found[key]).strip()
