"""A Critic works out a claim's blank in its own words, without the claimed value, and Python compares."""

import re

from core.basics.errors import UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Assertion, Tattoo
from core.plugins.declare import reply_kind
from core.protocols.task import Task
from core.text.answers import final_number, numbers_in, same_answer, stated_answer
from core.text.measure import occurrences
from core.text.numbers import number_text, with_english_marks
from core.text.sentences import is_negated
from tools.techniques.shared.blanks import Blank, source_of
from tools.techniques.shared.rivals import blank_in, mentions, other_values

_UNKNOWN = re.compile(r"(?i)\bunknown\b")


def _blank(claim: Assertion, task: Task) -> Blank | None:
    """None for a denial too, which many values would make true."""
    text = with_english_marks(claim.text, task.locale)
    return None if is_negated(text) else blank_in(text, source_of(task))


def _has_a_blank(item: Assertion, task: Task) -> bool:
    return _blank(item, task) is not None


def _with_the_blank(item: Assertion, task: Task) -> dict[str, str]:
    blank = _blank(item, task)
    return {"question": task.story, "item": with_english_marks(blank.question, task.locale) if blank else ""}


@reply_kind(for_each="assertion", takes=_has_a_blank, shows=_with_the_blank)
def blind_value(reply: str, ctx: StepContext, task: Task, tattoo: Tattoo) -> Outcome:
    """Refute the claim if the Critic comes to another value, or to none where the source lacks it too."""
    key, blank = ctx.item.id, _blank(ctx.item, task)
    assert blank, "the schedule passes over claims that have no blank"
    said = stated_answer(reply) or reply.strip().rpartition("\n")[2]
    unknown = _UNKNOWN.search(said)
    # A small model often fails to find what is there in other words, and one such miss would fail a list.
    if unknown and blank.relation == "=" and mentions(source_of(task), blank.value):
        return Outcome(tattoo, f"{key} is undecided, as the source does have {blank.value}. Blind: {reply}")
    holds = False if unknown else _agrees(blank, said, task)
    if holds is None:  # A reply that cannot be read is no finding against the claim.
        raise UnusableReplyError("it did not end with one value for the blank")
    if holds:
        return Outcome(tattoo.change(key, status="supported"), f"{key} holds. Blind: {reply}")
    reason = f"{ctx.name}, working blind: {said}"
    return Outcome(tattoo.challenge(key, reason), f"{key} is wrong. Blind: {reply}")


def _agrees(blank: Blank, said: str, task: Task) -> bool | None:
    said = with_english_marks(said, task.locale)
    if not blank.numeric:
        others = [value for value in other_values(blank, source_of(task)) if value not in blank.question]
        if occurrences(blank.value, said) or mentions(said, blank.value) or occurrences(said, blank.value):
            return True
        return False if any(mentions(said, value) for value in others) or len(said.split()) <= 3 else None
    # The model may give the whole sentence, with the claim's other numbers in it.
    new = set(numbers_in(said)) - set(numbers_in(blank.question))
    if (own := new.pop() if len(new) == 1 else final_number(said)) is None:
        return None
    (claimed,) = numbers_in(blank.value)
    if blank.relation == "=":
        return same_answer(number_text(abs(own)), blank.value)
    return own >= claimed if blank.relation == ">" else own <= claimed
