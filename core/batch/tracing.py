"""Following a trial's answer from the model's first to the final one."""

from collections.abc import Callable, Sequence

from core.batch.results import Trace
from core.engine.state import Step
from core.recipes.schema import Recipe
from core.session.standing import standing

Value = Callable[[str | None], float]
"""The score of an answer."""


def trace(recipe: Recipe, steps: Sequence[Step], final: str | None, value: Value | None) -> Trace:
    """Without `value`, where only the final answer has a score, the step is the one that gave it."""
    answered = [step for step in steps if step.answer is not None]
    first = value(answered[0].answer) if value and answered else None
    if value and value(final) >= 1:
        return Trace(first, standing(recipe, steps))
    step = _went_wrong(answered, final, value) or _last_attempt(steps)
    return Trace(first, standing(recipe, steps), step.number if step else None, step.role if step else "")


def _went_wrong(answered: Sequence[Step], final: str | None, value: Value | None) -> Step | None:
    """The step that lost the last right answer, or the first to answer if none was right."""
    gave_final = next((step for step in answered if step.answer == final), None)
    if value is None or not answered:
        return gave_final
    right = [place for place, step in enumerate(answered) if value(step.answer) >= 1]
    if not right:
        return answered[0]
    # Where the last answer was right, an earlier one outranked it.
    return answered[right[-1] + 1] if right[-1] + 1 < len(answered) else gave_final


def _last_attempt(steps: Sequence[Step]) -> Step | None:
    return next((step for step in reversed(steps) if step.attempt), steps[-1] if steps else None)
