"""How far a run's own checks vouch for its answer."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Literal

from core.engine.state import Step
from core.engine.vocabulary import FORM_CHECKS
from core.recipes.schema import Recipe

Standing = Literal["settled", "rules hold", "unsettled"]


def standing(recipe: Recipe, steps: Sequence[Step]) -> Standing:
    """Keeping the task's rules may end a loop as settling does, but says nothing of the content."""
    since = list(takewhile(lambda step: step.progress.settled, reversed(steps)))
    deciding = (
        since[-1] if since else next((step for step in reversed(steps) if step.verdict or step.attempt), None)
    )
    stage = recipe.used.get(deciding.role) if deciding and deciding.verdict == "pass" else None
    if stage and stage.check in FORM_CHECKS:
        return "rules hold"
    return "settled" if since else "unsettled"
