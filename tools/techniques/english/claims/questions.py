"""A claim put as a question, and that question answered blind."""

from core.basics.errors import UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Assertion, AssertionData, Tattoo
from core.plugins.declare import reply_kind
from core.protocols.task import Task
from core.text.numbers import with_english_marks
from core.text.sentences import is_negated
from tools.techniques.shared.blanks import blank_for

CUT = "…"


class Asked(AssertionData):
    question: str = ""
    blind_answer: str = ""


class Leaning(AssertionData):
    """What a rule makes of a claim that it may not decide alone."""

    value_fits: bool = False
    """Its name or number is right. Its words, as with "fell" for "rose", are for the model to judge."""
    missing: str = ""
    """Why its number seems wrong. A blind answer that comes to that number overrules this."""
    stranger: str = ""
    """A name in it that the source lacks. It may be a noun with a capital, so a firm Yes overrules this."""


def is_only_rated(claim: Assertion) -> bool:
    """Whether nothing is gained by asking for its value. Many values would make a denial true."""
    leaning = Leaning.of(claim)
    return leaning.value_fits or bool(leaning.stranger) or is_negated(claim.text)


def _has_a_value(item: Assertion, task: Task) -> bool:
    blank = None if is_only_rated(item) else blank_for(item.text, task)
    return blank is not None and blank.relation == "="


def _claim_alone(item: Assertion, task: Task) -> dict[str, str]:
    blank = blank_for(item.text, task)
    return {"question": "", "value": with_english_marks(blank.value, task.locale) if blank else ""}


@reply_kind(for_each="assertion", takes=_has_a_value, shows=_claim_alone)
def question(reply: str, item: Assertion, tattoo: Tattoo) -> Outcome:
    asked, mark, _ = reply.partition("\n")[0].partition("?")
    if not mark:
        raise UnusableReplyError("it was not a question")
    tattoo = tattoo.annotate(item.id, Asked(question=f"{asked}?", blind_answer=""))
    return Outcome(tattoo, f"For {item.id}: {asked}?")


def _is_unanswered(item: Assertion) -> bool:
    asked = Asked.of(item)
    return bool(asked.question and not asked.blind_answer)


def _question_alone(item: Assertion, task: Task) -> dict[str, str]:
    return {"question": task.story, "item": Asked.of(item).question}


@reply_kind(for_each="assertion", takes=_is_unanswered, shows=_question_alone, whole=False)
def lookup(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    words = reply.split()
    if ctx.calls[-1].reply.finish == "length":
        words[-1] = CUT  # Half of one number may read as another.
    tattoo = tattoo.annotate(ctx.item.id, Asked(blind_answer=" ".join(words)))
    return Outcome(tattoo, " ".join((Asked.of(ctx.item).question, *words)))
