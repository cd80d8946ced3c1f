"""The named conditions that a stage's `when` and a prompt's `{% if %}` can test."""

from collections.abc import Callable

from core.constraints.check import broken_rules
from core.constraints.shape import shape_for
from core.engine import cues
from core.engine.state import State

Condition = Callable[[State, int], bool]
"""Takes the state and the number of the loop that the stage would run in."""

_OF_THE_TASK: dict[str, Condition] = {
    "has_documents": lambda state, loop: bool(state.setup.task.documents),
    "long_documents": lambda state, loop: state.setup.hides_documents,
    "has_search_results": lambda state, loop: bool(state.setup.task.search_results),
    "has_sources": lambda state, loop: bool(state.setup.task.documents or state.setup.task.search_results),
    "has_constraints": lambda state, loop: bool(state.setup.task.constraints),
    "has_claims": lambda state, loop: bool(state.setup.task.assertions),
    "word_problem": lambda state, loop: cues.is_word_problem(state.setup.task),
    "large_numbers": lambda state, loop: cues.has_large_numbers(state.setup.task),
    "needs_working": lambda state, loop: cues.needs_working(state.setup.task),
    "terse": lambda state, loop: cues.is_terse(state.setup.task),
    "fixed_form": lambda state, loop: cues.has_fixed_form(state.setup.task),
    "asks_for_order": lambda state, loop: cues.asks_for_order(state.setup.task),
    "has_branches": lambda state, loop: cues.has_branches(state.setup.task),
    "reviews_claims": lambda state, loop: cues.reviews_claims(state.setup.task),
}
OF_THE_MOMENT: dict[str, Condition] = {
    "first_loop": lambda state, loop: loop <= 1,
    "has_leads": lambda state, loop: len(state.tattoo.leads) > 1,
    "has_assertions": lambda state, loop: bool(state.tattoo.active),
    "has_working": lambda state, loop: bool(state.tattoo.working),
    "has_answer": lambda state, loop: state.tattoo.answer is not None,
    "new_answer": lambda state, loop: state.progress.answered_in == loop,
    "attempted": lambda state, loop: state.progress.attempted_in == loop,
    "needs_answer": lambda state, loop: (
        state.tattoo.answer is None or state.progress.verdict == "fail" or state.progress.edited
    ),
    "has_sums": lambda state, loop: (
        ("=" in (state.tattoo.answer or "") and not state.setup.task.functions)
        or any("=" in a.text and a.status == "open" for a in state.tattoo.active)
    ),
    "breaks_rules": lambda state, loop: bool(
        broken_rules(state.setup.task.constraints, state.tattoo.answer or "")
    ),
    "has_shape": lambda state, loop: shape_for(state.setup.task.constraints, state.tattoo.answer) is not None,
    "has_feedback": lambda state, loop: bool(state.tattoo.critique or state.tattoo.directive),
    "passed": lambda state, loop: state.progress.verdict == "pass",
    "failed": lambda state, loop: state.progress.verdict == "fail",
    "undecided": lambda state, loop: state.progress.verdict is None,
    "settled": lambda state, loop: state.progress.settled,
}
"""The conditions that a step can change."""
CONDITIONS = _OF_THE_TASK | OF_THE_MOMENT


def value_of(name: str, state: State, loop: int) -> object:
    """The value of a condition or a switch."""
    if name in CONDITIONS:
        return CONDITIONS[name](state, loop)
    return getattr(state.setup.recipe.switches, name)


def holds(when: tuple[str, ...], state: State, loop: int) -> bool:
    return all(
        bool(value_of(term.removeprefix("not "), state, loop)) != term.startswith("not ") for term in when
    )
