"""A yes or no about one assertion, kept as its confidence.

A small model says the same word to nearly everything, but how nearly it said the other one is telling.
"""

import math
import re

from core.engine.context import Outcome, StepContext
from core.engine.replies.base import UnusableReplyError
from core.memory.tattoo import Assertion, Tattoo

_UNLISTED = 1e-4
"""The chance given to a word that is not among the likeliest."""


def rating(text: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    assert isinstance(ctx.turn.item, Assertion)
    odds = ctx.calls[-1].reply.odds
    if not {"yes", "no"} & set(odds):  # The server tells no chances, so the word itself must do.
        if not (word := re.match(r"\W*(yes|no)\b", text.lower())):
            raise UnusableReplyError("it was not Yes or No")
        odds = {word[1]: 1}
    yes, no = (max(odds.get(word, 0), _UNLISTED) for word in ("yes", "no"))
    leaning, rated = math.log(yes / no), ctx.turn.item
    if rated.evidence and rated.confidence is not None:  # A lead that was rated before.
        leaning = (leaning + log_odds(rated.confidence)) / 2
    confidence = round(1 / (1 + math.exp(-leaning)), 4)
    return Outcome(
        tattoo.change(rated.id, confidence=confidence), f"{confidence:.0%} for {rated.id}: {rated.text}"
    )


def log_odds(confidence: float) -> float:
    chance = min(max(confidence, _UNLISTED), 1 - _UNLISTED)
    return math.log(chance / (1 - chance))
