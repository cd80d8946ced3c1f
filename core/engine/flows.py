"""Asking a recipe's flow what comes next, and carrying out its end."""

from core.engine.context import Outcome
from core.engine.scope import Scope
from core.memory.tattoo import Tattoo
from core.plugins.parts import Done
from core.recipes.schema import DONE
from core.recipes.validation import check_flow_name
from core.text.strings import shorten, storable


def next_by_flow(scope: Scope) -> tuple[str | None, Done | None]:
    """The next stage, if there is one, and the flow's end, if it has come to that."""
    check_flow_name(scope.recipe, scope.registry)
    hook, stages = scope.registry.flows[scope.recipe.flow], scope.recipe.section("loop")[:-1]
    choice = hook(scope)
    if isinstance(choice, Done):
        if not isinstance(choice.answer, str | None):
            raise hook.fault(f"the answer in its Done is {type(choice.answer).__name__}, not a string")
        return DONE if _has_news(choice, scope) else None, choice
    if choice not in stages:
        raise hook.fault(f"it returned {shorten(repr(choice), 60)}, not Done or one of: {', '.join(stages)}")
    return choice, None


def _has_news(done: Done, scope: Scope) -> bool:
    """An end takes a step of its own only to say what the latest step has not."""
    if scope.ran[-1:] == (DONE,):
        return False
    return (
        done.answer not in (None, scope.tattoo.answer)
        or (done.settled and not scope.progress.settled)
        or (done.failed and not scope.progress.failure)
        or done.why not in (scope.state.last.summary if scope.state.last else "")
    )


def concluded(done: Done, tattoo: Tattoo) -> Outcome:
    if done.failed:
        return Outcome(tattoo, storable(done.why), attempt=True, failure="unusable_reply")
    if done.answer is not None:
        tattoo = tattoo.answered(storable(done.answer))
    return Outcome(
        tattoo,
        storable(done.why or done.answer or "The answer stands."),
        attempt=done.answer is not None,
        verdict="pass" if done.settled else None,
        settle=done.settled,
    )
