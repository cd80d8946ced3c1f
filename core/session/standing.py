"""How far a run's own checks vouch for its answer."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Literal

from core.engine.state import Step
from core.recipes.schema import Recipe

Standing = Literal["settled", "rules hold", "unsettled"]

_FORM_CHECK = "constraints"


def standing(recipe: Recipe, steps: Sequence[Step]) -> Standing:
    """Keeping the task's rules ends a loop as settling does, but says nothing of the content."""
    since = list(takewhile(lambda step: step.progress.settled, reversed(steps)))
    if not since:
        return "unsettled"
    stage = recipe.used.get(since[-1].role)
    return "rules hold" if stage and stage.check == _FORM_CHECK else "settled"
