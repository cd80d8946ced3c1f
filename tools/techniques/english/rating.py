"""A yes or no about one assertion, kept as its rating.

A small model says the same word to nearly everything, but how nearly it said the other one is telling.
"""

import math

from pydantic import Field

from core.basics.errors import UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Assertion, AssertionData, Tattoo
from core.model.draft import first_word
from core.plugins.declare import reply_kind
from core.protocols.task import Task

_UNLISTED = 1e-4
"""The chance given to a word that is not among the likeliest."""


class Rated(AssertionData):
    rating: float | None = Field(default=None, ge=0, le=1)
    """The chance that the model gave to Yes."""


def story_only(task: Task) -> dict[str, str]:
    """Shown the task's question, a model would answer that instead of its own."""
    return {"question": task.story}


@reply_kind(for_each="assertion", shows=story_only, whole=False, odds=True)
def rating(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    assert isinstance(ctx.item, Assertion)
    odds = ctx.calls[-1].reply.odds
    if not {"yes", "no"} & set(odds):  # The server tells no chances, so the word itself must do.
        if (word := first_word(reply)) not in ("yes", "no"):
            raise UnusableReplyError("it was not Yes or No")
        odds = {word: 1}
    yes, no = (max(odds.get(word, 0), _UNLISTED) for word in ("yes", "no"))
    leaning, rated = math.log(yes / no), ctx.item
    if rated.evidence and (earlier := rating_of(rated)) is not None:
        leaning = (leaning + log_odds(earlier)) / 2
    chance = round(1 / (1 + math.exp(-leaning)), 4)
    tattoo = tattoo.annotate(rated.id, Rated(rating=chance))
    if not rated.evidence:  # A claim's rating says how true it is; a quote's, only how useful.
        tattoo = tattoo.change(rated.id, confidence=chance)
    return Outcome(tattoo, f"{chance:.0%} for {rated.id}: {rated.text}")


def rating_of(assertion: Assertion) -> float | None:
    """A confidence comes first, as a person may have set it."""
    return Rated.of(assertion).rating if assertion.confidence is None else assertion.confidence


def log_odds(confidence: float) -> float:
    chance = min(max(confidence, _UNLISTED), 1 - _UNLISTED)
    return math.log(chance / (1 - chance))
