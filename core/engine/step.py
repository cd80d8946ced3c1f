"""`step(state) -> state`: the one function that the app, `run` and `batch` all drive."""

import time
from dataclasses import replace

from core.basics import limits
from core.engine.context import Outcome, Resources, StepContext
from core.engine.roles import play
from core.engine.schedule import Stop, Turn, fingerprint, upcoming
from core.engine.state import UNCHECKED, Progress, State, Step, Usage
from core.memory.changes import diff
from core.memory.tattoo import Phase, Tattoo
from core.protocols.events import Emit, StepStarted, ignore


async def step(state: State, resources: Resources, emit: Emit = ignore) -> State:
    """Run the next stage. A finished state comes back as it is; a `RunError` leaves it untouched."""
    turn = upcoming(state)
    if isinstance(turn, Stop):
        return state
    started = time.perf_counter()
    emit(StepStarted(state.steps + 1, turn.name, turn.position.loop))
    ctx = begin(state, turn, resources, emit)
    outcome = await (resources.checks[turn.stage.check](ctx) if turn.stage.check else play(ctx))
    seconds = time.perf_counter() - started

    progress = _judge(ctx, outcome).replace(usage=_spend(ctx, seconds))
    tattoo = _cap(ctx, outcome.tattoo)
    tattoo = tattoo.replace(phase=phase_of(tattoo, progress))
    record = Step(
        number=state.steps + 1,
        role=turn.name,
        kind="check" if turn.stage.check else "role",
        loop=turn.position.loop,
        summary=outcome.summary,
        answer=tattoo.answer,
        attempt=outcome.attempt,
        verdict=outcome.verdict,
        failure=outcome.failure,
        calls=tuple(ctx.calls),
        tool_calls=tuple(ctx.tool_calls),
        changes=diff(state.tattoo, tattoo),
        progress=progress,
        seconds=seconds,
    )
    return State(state.setup, tattoo, record)


def begin(state: State, turn: Turn, resources: Resources, emit: Emit) -> StepContext:
    """The turn's starting point. Stages after the loop work on the best answer, not the latest."""
    if turn.position.section == "after":
        state = replace(state, tattoo=state.tattoo.replace(answer=state.answer))
    return StepContext(state, turn, resources, emit)


def phase_of(tattoo: Tattoo, progress: Progress) -> Phase:
    if progress.settled:
        return "converged"
    if progress.verdict == "fail":
        return "investigate"
    if tattoo.answer is not None:
        return "verify"
    return "synthesize" if tattoo.assertions or tattoo.plan else "decompose"


def _judge(ctx: StepContext, outcome: Outcome) -> Progress:
    """Move the position on, and weigh what the stage said of the answer."""
    position, before, progress = ctx.turn.position, ctx.tattoo, ctx.state.progress
    if position.loop != progress.position.loop:
        progress = progress.replace(loop_fingerprint=fingerprint(before), loop_answer=before.answer)
    progress = progress.replace(position=position.replace(item=position.item + 1), loop_end=ctx.turn.loop_end)

    if position.section == "after":
        progress = progress.replace(best_answer=None, best_merit=0)
    elif outcome.attempt and not outcome.failure:
        if before.answer is not None and progress.merit >= progress.best_merit:
            progress = progress.replace(best_answer=before.answer, best_merit=progress.merit)
        progress = progress.replace(verdict=None, merit=UNCHECKED, settled=False, answered_in=position.loop)
    if outcome.attempt:
        progress = progress.replace(failure=outcome.failure, edited=False, attempted_in=position.loop)
    if outcome.verdict:
        merit = outcome.merit if outcome.merit is not None else float(outcome.verdict == "pass")
        # A check reads no edit, so it leaves the run open for a role that will.
        unread = progress.edited and ctx.turn.stage.check is not None
        settled = outcome.verdict == "pass" and (progress.settled or (outcome.settle and not unread))
        progress = progress.replace(
            verdict=outcome.verdict, merit=merit, settled=settled and outcome.tattoo.answer is not None
        )
    return progress


def _spend(ctx: StepContext, seconds: float) -> Usage:
    usage = ctx.state.progress.usage
    return Usage(
        calls=usage.calls + len(ctx.calls),
        prompt_tokens=usage.prompt_tokens + sum(call.reply.prompt_tokens for call in ctx.calls),
        output_tokens=usage.output_tokens + sum(call.reply.output_tokens for call in ctx.calls),
        seconds=usage.seconds + seconds,
    )


def _cap(ctx: StepContext, tattoo: Tattoo) -> Tattoo:
    """Retire the oldest assertions over the cap. The task's own and a person's do not count."""
    setup = ctx.state.setup
    given = {assertion.id for assertion in setup.task.assertions}
    counted = [a for a in tattoo.active if not a.kept and a.id not in given]
    over = len(counted) - min(setup.recipe.switches.assertion_cap, limits.TATTOO_ASSERTIONS)
    return tattoo.retire(counted[:over], "over the assertion cap") if over > 0 else tattoo
