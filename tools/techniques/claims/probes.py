"""A blind Critic's reply: it fills in a claim's blank, and Python compares."""

from typing import Any

from core.basics.errors import UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Assertion, Tattoo
from core.plugins.declare import reply_kind
from core.protocols.task import Task
from core.text.json_data import record_of
from core.text.json_reader import read_object
from core.text.names import names_in
from core.text.numbers import with_english_marks
from tools.techniques.claims.blanks import BLANK, Blank, blank_for, numbers


def probe_schema(ctx: StepContext) -> dict[str, Any]:
    """The claim with each value of its kind that the source has. The model is shown no list.

    Whole sentences, since a small model fills a blank well only when it writes the words that lead up to it.
    """
    locale = ctx.task.locale
    blank, source = _blank(ctx), with_english_marks(ctx.task.source, locale)
    values = set((numbers(source) if blank.numeric else names_in(source))[:200])
    values |= {blank.value} if blank.relation == "=" or not values else set()
    readings = [with_english_marks(blank.question.replace(BLANK, value), locale) for value in sorted(values)]
    return record_of({"sentence": {"type": "string", "enum": readings}})


def _has_a_blank(item: Assertion, task: Task) -> bool:
    return blank_for(item.text, task) is not None


def _with_the_blank(ctx: StepContext) -> dict[str, str]:
    blank = _blank(ctx)
    item, value = (with_english_marks(text, ctx.task.locale) for text in (blank.question, blank.value))
    return {"question": ctx.task.story, "item": item, "value": value}


@reply_kind(for_each="assertion", schema=probe_schema, takes=_has_a_blank, shows=_with_the_blank)
def probe(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """Compare what the Critic put in the blank with what the claim had there."""
    if (found := read_object(reply, ("sentence",))) is None:
        raise UnusableReplyError('it was not JSON with a "sentence"')
    blank, reading = _blank(ctx), str(found["sentence"]).strip()
    before, _, after = blank.question.partition(BLANK)
    filled = with_english_marks(reading, ctx.task.locale).removeprefix(before).removesuffix(after)
    if _agrees(blank, filled):
        return Outcome(
            tattoo.change(ctx.item.id, status="supported"),
            f"{ctx.item.id} holds. Blind: {reading}",
        )
    reason = f"{ctx.name}, working blind: {reading}"
    return Outcome(tattoo.challenge(ctx.item.id, reason), f"{ctx.item.id} is wrong. Blind: {reading}")


def _blank(ctx: StepContext) -> Blank:
    blank = blank_for(ctx.item.text, ctx.task)
    assert blank, "the schedule passes over claims that have no blank"
    return blank


def _agrees(blank: Blank, filled: str) -> bool:
    if not blank.numeric:
        return bool(filled) and (filled in blank.value or blank.value in filled)
    if not (found := numbers(filled)):
        raise UnusableReplyError("the blank needs a number")
    own, claimed = float(found[0]), float(blank.value)
    return {"=": own == claimed, ">": own >= claimed, "<": own <= claimed}[blank.relation]
