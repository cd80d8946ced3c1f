"""A claim put as a question, and that question answered blind. Both are kept in the claim's note."""

from core.engine.replies.base import UnusableReplyError
from core.engine.work import Outcome, Work
from core.tattoo import Assertion, Tattoo

CUT = "…"


def question(text: str, work: Work, tattoo: Tattoo) -> Outcome:
    assert isinstance(work.turn.item, Assertion)
    asked, mark, _ = text.partition("\n")[0].partition("?")
    if not mark:
        raise UnusableReplyError("it was not a question")
    key = work.turn.item.id
    return Outcome(tattoo.change(key, note=f"{asked}?"), f"For {key}: {asked}?")


def lookup(text: str, work: Work, tattoo: Tattoo) -> Outcome:
    assert isinstance(work.turn.item, Assertion)
    words = text.split()
    if work.calls[-1].reply.finish == "length":
        words[-1] = CUT  # Half of one number may read as another.
    exchange = " ".join((work.turn.item.note, *words))
    return Outcome(tattoo.change(work.turn.item.id, note=exchange), exchange)
