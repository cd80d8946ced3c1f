"""A small model says the same word to nearly everything, but how nearly it said the other one is telling."""

from core.basics.errors import UnusableReplyError
from core.engine.context import StepContext
from core.model.draft import first_word

UNLISTED = 1e-4
"""The chance given to a word that is not among the likeliest."""


def chance_of_yes(reply: str, ctx: StepContext) -> float:
    """For a reply kind with `odds`. Where the server tells none, the word itself must do."""
    odds = ctx.calls[-1].reply.odds
    if not {"yes", "no"} & set(odds):
        if (word := first_word(reply)) not in ("yes", "no"):
            raise UnusableReplyError("it was not Yes or No")
        odds = {word: 1}
    yes, no = (max(odds.get(word, 0), UNLISTED) for word in ("yes", "no"))
    return yes / (yes + no)
