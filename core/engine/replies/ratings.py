"""A yes or no about one assertion, kept as its confidence.

A small model says the same word to nearly everything, but how nearly it said the other one is telling.
"""

import re

from core.engine.replies.base import UnusableReplyError
from core.engine.work import Outcome, Work
from core.tattoo import Assertion, Tattoo

_UNLISTED = 1e-4
"""The chance given to a word that is not among the likeliest."""


def rating(text: str, work: Work, tattoo: Tattoo) -> Outcome:
    assert isinstance(work.turn.item, Assertion)
    odds = work.calls[-1].reply.odds
    if not {"yes", "no"} & set(odds):  # The server tells no chances, so the word itself must do.
        if not (word := re.match(r"\W*(yes|no)\b", text.lower())):
            raise UnusableReplyError("it was not Yes or No")
        odds = {word[1]: 1}
    yes, no = (max(odds.get(word, 0), _UNLISTED) for word in ("yes", "no"))
    confidence, rated = round(yes / (yes + no), 4), work.turn.item
    return Outcome(
        tattoo.change(rated.id, confidence=confidence), f"{confidence:.0%} for {rated.id}: {rated.text}"
    )
