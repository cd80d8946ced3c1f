"""Reading an ended session: how its answer got on along the way, and why it failed."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile
from typing import cast

from core.basics.errors import ContextOverflowError, InputError
from core.batch.results import END_STATES, Attempt, FailureMode, Trace
from core.engine.state import Step
from core.protocols.task import Graded, Score
from core.recipes.schema import Recipe
from core.session import Session
from core.session.standing import standing
from core.text.measure import folded

Value = Callable[[str | None], float]
"""The score of an answer."""
Course = tuple[tuple[float, ...], tuple[Attempt, ...], float | None]
"""The scores by loop, the attempts, and the score before the `after` stages."""


@dataclass(frozen=True)
class Marks:
    score: Score
    failure: FailureMode | None
    course: Course = ((), (), None)
    trace: Trace | None = None


def overflowed(session: Session) -> bool:
    return session.info.stop_reason == ContextOverflowError.stop_reason


def mark_overflow(session: Session, case: Graded | None = None) -> Marks:
    """It counts as no answer in a benchmark's own figures too."""
    measures = {}
    with suppress(InputError):
        measures = case.score(None).measures if case else {}
    score = Score(value=0, reason=session.info.error or "", measures=measures)
    return Marks(score, "context overflow", trace=trace(session.setup.recipe, session.steps, None, None))


def mark(session: Session, case: Graded, score: Score) -> Marks:
    """The marks of a finished session whose answer got `score`."""
    failure = None if score.value >= 1 else _failure(session, case, score)
    recipe, steps, answer = session.setup.recipe, session.steps, session.info.answer

    @functools.cache
    def value(text: str | None) -> float:
        if text == answer:
            return score.value
        # No model reads the answers on the way. Counting them all wrong would flatter the later steps.
        earlier = case.score(text)
        return earlier.leaning or earlier.value

    # What only a model or the end state can score is scored at its end alone.
    if not (END_STATES[0] in score.measures or (score.by_model and not score.decided_by)):
        with suppress(InputError):
            return Marks(score, failure, _course(session, value), trace(recipe, steps, answer, value))
    return Marks(score, failure, trace=trace(recipe, steps, answer, None))


def trace(recipe: Recipe, steps: Sequence[Step], final: str | None, value: Value | None) -> Trace:
    """Without `value`, where only the final answer has a score, the step is the one that gave it."""
    answered = [step for step in steps if step.answer is not None]
    first = value(answered[0].answer) if value and answered else None
    if value and value(final) >= 1:
        return Trace(first, standing(recipe, steps))
    step = _went_wrong(answered, final, value) or _last_attempt(steps) or (steps[-1] if steps else None)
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


def _course(session: Session, value: Value) -> Course:
    steps = [step for step in session.steps if step.progress.position.section != "after"]
    loop_ends = {step.loop: step.answer for step in steps if step.loop}
    sections = [step.progress.position.section for step in session.steps]
    ended = len(list(dropwhile(lambda section: section in ("after", "checks"), reversed(sections))))
    before = value(session.state_at(ended).answer) if "after" in sections[ended:] else None
    return tuple(map(value, loop_ends.values())), tuple(_attempts(steps, value)), before


def _attempts(steps: Sequence[Step], value: Value) -> Iterator[Attempt]:
    starts = [position for position, step in enumerate(steps) if step.attempt]
    for start, end in zip(starts, [*starts[1:], len(steps)], strict=False):
        # The last word counts: a Judge may overrule the Critic.
        verdict = next((step.verdict for step in reversed(steps[start:end]) if step.verdict), None)
        failed = steps[start].failure is not None
        yield Attempt(
            # As the verifiers saw it: after any check has mended it.
            score=0 if failed else value(steps[end - 1].answer),
            flagged=failed or verdict == "fail",
            checked=verdict is not None,
            retried=end < len(steps),
        )


def _failure(session: Session, case: Graded, score: Score) -> FailureMode:
    if score.failure in END_STATES:
        return cast(FailureMode, score.failure)
    if not (session.info.answer or "").strip():
        return _why_no_answer(session.steps)
    if score.unclear:
        return "unclear"
    if score.failure:
        return "format collapse" if score.failure == "format collapse" else "broken constraint"
    if _neglected_tools(session):
        return "tool neglect"
    if case.gold_passages:
        return "wrong synthesis" if _were_shown(case.gold_passages, session.steps) else "evidence missed"
    return "wrong answer"


def _last_attempt(steps: Sequence[Step]) -> Step | None:
    return next((step for step in reversed(steps) if step.attempt), None)


def _why_no_answer(steps: Sequence[Step]) -> FailureMode:
    last = _last_attempt(steps)
    if last and last.failure == "timeout":
        return "timeout"
    wrote = last and last.failure and last.calls and last.calls[-1].reply.text.strip()
    return "format collapse" if wrote else "no answer"


def _neglected_tools(session: Session) -> bool:
    task, recipe = session.setup.task, session.setup.recipe
    if task.constraints and not (task.documents or task.search_results):
        return False  # A task of form, with nothing to look up.
    roles = [step for step in session.steps if step.kind == "role"]
    canned = bool(task.search_results)
    with_tools = {name for name, stage, owner in recipe.walk() if owner.tools_of(stage, canned=canned)}
    offered = any(step.role in with_tools for step in roles)
    return offered and not any(step.tool_calls for step in session.steps)


def _were_shown(passages: Sequence[str], steps: Sequence[Step]) -> bool:
    """Whether every one of the passages reached some prompt."""
    unseen = {folded(passage).rstrip(".") for passage in passages}
    for text in {m.content for step in steps for call in step.calls for m in call.request.messages}:
        prompt = folded(text)
        unseen = {passage for passage in unseen if passage not in prompt}
    return not unseen
