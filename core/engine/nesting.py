"""A recipe as a stage of another. It shares the Tattoo, and has loops, switches and a budget of its own."""

from core.engine.scope import Scope, Turn
from core.engine.state import Position, Progress, RunState
from core.plugins.registry import Registry
from core.recipes.schema import SECTIONS, Budget, Stage


def enter(turn: Turn, progress: Progress | None = None) -> RunState:
    """The state as the turn's recipe sees it: at its start, or else at `progress`."""
    outer, stage = turn.state, turn.stage
    if progress is None:
        # It starts from the latest word on the answer, but unsettled, or it would stop at once.
        known = {name: getattr(outer.progress, name) for name in ("usage", "verdict", "rank", "edited")}
        progress = Progress(started=outer.progress.usage, **known)
    recipe = outer.setup.recipe.inner(stage)
    setup = outer.setup.replace(
        recipe=recipe.replace(budget=_within(outer.setup.recipe.budget, recipe.budget, progress)),
        model=stage.model or outer.setup.model,
        host=stage.host or outer.setup.host,
    )
    return RunState(setup.as_asked(), outer.tattoo, outer.last, progress)


def possible_stages(state: RunState, registry: Registry, prefix: str = "") -> list[str]:
    """The roles and checks that no switch, and nothing about the task, keeps from running."""
    recipe, scope, names = state.setup.recipe, Scope(state, registry, 0, None), []
    for name in dict.fromkeys(name for section in SECTIONS for name in recipe.section(section)):
        stage = recipe.stage(name, "loop")
        if not scope.holds(_fixed_terms(stage, scope)):
            continue
        if stage.recipe:
            names += possible_stages(enter(Turn(name, stage, Position(), state)), registry, f"{name}.")
        else:
            names.append(name)
    return [prefix + name for name in dict.fromkeys((*names, *recipe.section("checks")))]


def _fixed_terms(stage: Stage, scope: Scope) -> tuple[str, ...]:
    def is_fixed(name: str) -> bool:
        condition = scope.registry.conditions.get(name)
        return condition.fixed if condition else scope.switch(name) is not None

    return tuple(term for term in stage.when if is_fixed(term.removeprefix("not ")))


def _within(outer: Budget, own: Budget, progress: Progress) -> Budget:
    """Usage is counted over the whole run, so an inner budget starts from what was spent before it."""
    limits = {}
    for name in ("calls", "tokens", "seconds"):
        allowed = getattr(own, name) and getattr(own, name) + getattr(progress.started, name)
        limits[name] = min(filter(None, (allowed, getattr(outer, name))), default=None)
    return own.replace(**limits)
