"""`step(state) -> state`: the one function that the app, `run` and `batch` all drive."""

import time
from dataclasses import replace

from core.basics import limits
from core.engine.context import Resources, StepContext
from core.engine.outcomes import run_check, without_reply
from core.engine.progress import advance, phase_of
from core.engine.roles import play
from core.engine.schedule import upcoming
from core.engine.scope import Stop, Turn
from core.engine.state import RunState, Step, Usage
from core.events.kinds import Emit, StepStarted, ignore
from core.memory.changes import diff
from core.memory.tattoo import Tattoo


async def step(state: RunState, resources: Resources, emit: Emit = ignore) -> RunState:
    """Run the next stage. A finished state comes back as it is; a `RunError` leaves it untouched."""
    turn = upcoming(state, resources.registry)
    if isinstance(turn, Stop):
        return state
    started = time.perf_counter()
    ctx = begin(turn, resources, emit)
    emit(StepStarted(state.steps + 1, turn.name, turn.loop))
    outcome = await (run_check(ctx) if turn.stage.check else play(ctx))
    if outcome.failure and not turn.stage.check:
        outcome = without_reply(ctx, outcome)
    seconds = time.perf_counter() - started

    outcome = replace(outcome, tattoo=_cap(ctx, outcome.tattoo))
    tattoo, progress = advance(replace(turn, state=ctx.state), outcome, _spend(ctx, seconds), ctx.registry)
    # A plug-in that builds a Tattoo from nothing does not mean to wipe the memory.
    tattoo = tattoo.replace(phase=phase_of(tattoo, progress), memory=tattoo.memory or state.tattoo.memory)
    record = Step(
        number=state.steps + 1,
        role=turn.name,
        kind="check" if turn.stage.check else "role",
        loop=turn.loop,
        summary=outcome.summary,
        # A refused answer leaves the Tattoo, but it is still the one that this step was about.
        answer=outcome.tattoo.answer if tattoo.answer is None else tattoo.answer,
        attempt=outcome.attempt,
        verdict=outcome.verdict,
        failure=outcome.failure,
        calls=tuple(ctx.calls),
        tool_calls=tuple(ctx.tool_calls),
        changes=diff(state.tattoo, tattoo),
        progress=progress,
        seconds=seconds,
    )
    return RunState(state.setup, tattoo, record)


def begin(turn: Turn, resources: Resources, emit: Emit) -> StepContext:
    """The turn's starting point. Stages after the loop work on the best answer, not the latest."""
    if turn.fault:
        raise turn.fault
    state = turn.state
    if turn.position.section in ("after", "checks"):
        state = replace(state, tattoo=state.tattoo.replace(answer=state.answer))
    return StepContext(state, resources.registry, turn.position.loop, turn.item, turn, resources, emit)


def _spend(ctx: StepContext, seconds: float) -> Usage:
    replies = [call.reply for call in ctx.calls]
    return ctx.progress.usage + Usage(
        calls=len(replies),
        prompt_tokens=sum(reply.prompt_tokens for reply in replies),
        output_tokens=sum(reply.output_tokens for reply in replies),
        # Time in the server's queue is other runs' time.
        seconds=max(0, seconds - sum(reply.queued_seconds for reply in replies)),
    )


def _cap(ctx: StepContext, tattoo: Tattoo) -> Tattoo:
    """Retire the oldest notes over the cap. The task's, a person's and other kinds do not count."""
    given = {assertion.id for assertion in ctx.task.assertions}
    counted = [a for a in tattoo.active if a.kind == "note" and not a.kept and a.id not in given]
    over = len(counted) - min(ctx.recipe.switches.assertion_cap, limits.TATTOO_ASSERTIONS)
    return tattoo.retire(counted[:over], "over the assertion cap") if over > 0 else tattoo
