"""A yes or no about one assertion, kept as its rating."""

import math

from pydantic import Field

from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Assertion, AssertionData, Tattoo
from core.plugins.declare import reply_kind
from core.protocols.task import Task
from tools.techniques.shared.yes_or_no import UNLISTED, chance_of_yes


class Rated(AssertionData):
    rating: float | None = Field(default=None, ge=0, le=1)
    """The chance that the model gave to Yes."""


def story_only(task: Task) -> dict[str, str]:
    """Shown the task's question, a model would answer that instead of its own."""
    return {"question": task.story}


@reply_kind(for_each="assertion", shows=story_only, whole=False, odds=True)
def rating(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    assert isinstance(ctx.item, Assertion)
    chance, rated = chance_of_yes(reply, ctx), ctx.item
    leaning = math.log(chance / (1 - chance))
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
    chance = min(max(confidence, UNLISTED), 1 - UNLISTED)
    return math.log(chance / (1 - chance))
