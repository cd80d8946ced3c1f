"""A claim put as a question, and that question answered blind. Both are kept in the claim's note."""

from core.engine.context import Outcome, StepContext
from core.engine.replies.base import UnusableReplyError
from core.memory.tattoo import Assertion, Tattoo

CUT = "…"


def question(text: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    assert isinstance(ctx.turn.item, Assertion)
    asked, mark, _ = text.partition("\n")[0].partition("?")
    if not mark:
        raise UnusableReplyError("it was not a question")
    key = ctx.turn.item.id
    return Outcome(tattoo.change(key, note=f"{asked}?"), f"For {key}: {asked}?")


def lookup(text: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    assert isinstance(ctx.turn.item, Assertion)
    words = text.split()
    if ctx.calls[-1].reply.finish == "length":
        words[-1] = CUT  # Half of one number may read as another.
    exchange = " ".join((ctx.turn.item.note, *words))
    return Outcome(tattoo.change(ctx.turn.item.id, note=exchange), exchange)
