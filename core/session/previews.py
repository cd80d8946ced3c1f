"""The request that a role would send under a recipe that no session has yet."""

from dataclasses import dataclass, replace

from core.engine.context import Resources
from core.engine.roles import first_request
from core.engine.schedule import upcoming
from core.engine.scope import Turn
from core.engine.state import RunState, Setup
from core.engine.step import begin, step
from core.events.kinds import ignore
from core.model.base import Request
from core.recipes.schema import Recipe
from core.session.session import Session

_MOST_CHECKS = 20


@dataclass(frozen=True)
class Specimen:
    """A task to preview prompts on. A session of it supplies what later roles would be shown."""

    name: str
    setup: Setup
    session: Session | None = None
    at: int = 0
    """The step of that session to start looking from."""


async def preview(
    recipe: Recipe, example: Specimen, role: str | None, resources: Resources
) -> tuple[str, Request] | None:
    """That role's name and request, or else the first role's. None if a tool must run before any role."""
    turn = _from_history(recipe, example, role, resources) or await _first_role(recipe, example, resources)
    return (turn.name, await first_request(begin(turn, resources, ignore))) if turn else None


def _from_history(recipe: Recipe, example: Specimen, role: str | None, resources: Resources) -> Turn | None:
    session = example.session
    if session is None or not session.has_order_of(recipe):
        return None
    starts = [one.number - 1 for one in session.steps if one.role == role] + [len(session.steps)]
    state = session.state_at(next(start for start in starts if start >= example.at or start == starts[-1]))
    turn = upcoming(replace(state, setup=state.setup.replace(recipe=recipe)), resources.registry)
    return turn if isinstance(turn, Turn) and turn.name == role and not turn.stage.check else None


async def _first_role(recipe: Recipe, example: Specimen, resources: Resources) -> Turn | None:
    """The checks before it are run, since they shape its prompt and cost nothing."""
    task = example.setup.task
    setup = example.setup.replace(recipe=recipe)
    task = task.replace(constraints=task.constraints or setup.guessed_rules(task.prompt))
    state = RunState.start(setup.replace(task=task))
    for _ in range(_MOST_CHECKS):
        turn = upcoming(state, resources.registry)
        if not isinstance(turn, Turn) or (turn.stage.check and (turn.stage.tools or turn.stage.uses_tools)):
            break
        if not turn.stage.check:
            return turn
        state = await step(state, resources)
    return None
