"""Each route's answer as a vote in the Tattoo."""

from typing import Literal

from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Assertion, AssertionData, Tattoo
from core.plugins.declare import condition, reply_kind
from core.protocols.task import Task
from tools.techniques.shared.agreement import SHORT_CHARS, ends_on, marked_answer, short_answer

Route = Literal["prose", "program", "transcript"]


class Vote(AssertionData):
    route: Route = "prose"
    """A `program` is written from the task alone, and a `transcript` from the first answer's working."""
    computed: bool = False
    """It is the output of code that does more than print a constant."""


def votes_in(tattoo: Tattoo, route: Route | None = None) -> list[Assertion]:
    return [a for a in tattoo.active if a.kind == "vote" and route in (None, Vote.of(a).route)]


def agree(one: Assertion, other: Assertion, task: Task) -> bool:
    pairs = ((one.text, short_answer(other.text)), (other.text, short_answer(one.text)))
    return one.text == other.text or any(short and ends_on(reply, short, task) for reply, short in pairs)


@reply_kind(answers=True)
def first_vote(reply: str, ctx: StepContext, tattoo: Tattoo) -> Tattoo:
    """The whole reply is the answer. Earlier votes go, since they did not know what this one was told."""
    earlier = [a for a in tattoo.active if a.kind in ("vote", "program", "result")]
    return (
        tattoo.retire(earlier, "the task was answered afresh")
        .add(reply, ctx.name, kind="vote")
        .answered(reply)
    )


@reply_kind(solves=True)
def next_vote(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """A further vote, which changes the answer only once it is counted."""
    return Outcome(tattoo.add(reply, ctx.name, kind="vote"), reply)


@condition
def needs_first_vote(ctx: Scope) -> bool:
    return ctx.progress.edited or not votes_in(ctx.tattoo)


@condition
def shows_working(answer: str) -> bool:
    return len(answer) > SHORT_CHARS and bool(marked_answer(answer))


@condition
def has_votes(tattoo: Tattoo) -> bool:
    return bool(votes_in(tattoo))


@condition
def takes_votes(ctx: Scope) -> bool:
    """The answer is a vote, or there is none yet for a first vote to replace."""
    return ctx.tattoo.answer is None or bool(votes_in(ctx.tattoo))
