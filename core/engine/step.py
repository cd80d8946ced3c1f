"""`step(state) -> state`: the one function that the app, `run` and `batch` all drive."""

import time
from dataclasses import replace

from core import limits
from core.changes import diff
from core.engine.roles import play
from core.engine.schedule import Stop, Turn, fingerprint, upcoming
from core.engine.state import UNCHECKED, Progress, State, Step, Usage
from core.engine.work import Kit, Outcome, Work
from core.events import Emit, StepStarted, ignore
from core.tattoo import Phase, Tattoo


async def step(state: State, kit: Kit, emit: Emit = ignore) -> State:
    """Run the next stage. A finished state comes back as it is; a `RunError` leaves it untouched."""
    turn = upcoming(state)
    if isinstance(turn, Stop):
        return state
    started = time.perf_counter()
    emit(StepStarted(state.steps + 1, turn.name, turn.position.loop))
    work = begin(state, turn, kit, emit)
    outcome = await (kit.checks[turn.stage.check](work) if turn.stage.check else play(work))
    seconds = time.perf_counter() - started

    progress = _judge(work, outcome).but(usage=_spend(work, seconds))
    tattoo = _cap(work, outcome.tattoo)
    tattoo = tattoo.but(phase=phase_of(tattoo, progress))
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
        calls=tuple(work.calls),
        tool_calls=tuple(work.tool_calls),
        changes=diff(state.tattoo, tattoo),
        progress=progress,
        seconds=seconds,
    )
    return State(state.setup, tattoo, record)


def begin(state: State, turn: Turn, kit: Kit, emit: Emit) -> Work:
    """The turn's starting point. Stages after the loop work on the best answer, not the latest."""
    if turn.position.section == "after":
        state = replace(state, tattoo=state.tattoo.but(answer=state.answer))
    return Work(state, turn, kit, emit)


def phase_of(tattoo: Tattoo, progress: Progress) -> Phase:
    if progress.settled:
        return "converged"
    if progress.verdict == "fail":
        return "investigate"
    if tattoo.answer is not None:
        return "verify"
    return "synthesize" if tattoo.assertions or tattoo.plan else "decompose"


def _judge(work: Work, outcome: Outcome) -> Progress:
    """Move the position on, and weigh what the stage said of the answer."""
    position, before, progress = work.turn.position, work.tattoo, work.state.progress
    if position.loop != progress.position.loop:
        progress = progress.but(loop_fingerprint=fingerprint(before), loop_answer=before.answer)
    progress = progress.but(position=position.but(item=position.item + 1), loop_end=work.turn.loop_end)

    if position.section == "after":
        progress = progress.but(best_answer=None, best_merit=0)
    elif outcome.attempt and not outcome.failure:
        if before.answer is not None and progress.merit >= progress.best_merit:
            progress = progress.but(best_answer=before.answer, best_merit=progress.merit)
        progress = progress.but(verdict=None, merit=UNCHECKED, settled=False, answered_in=position.loop)
    if outcome.attempt:
        progress = progress.but(failure=outcome.failure, edited=False, attempted_in=position.loop)
    if outcome.verdict:
        merit = outcome.merit if outcome.merit is not None else float(outcome.verdict == "pass")
        # A check reads no edit, so it leaves the run open for a role that will.
        unread = progress.edited and work.turn.stage.check is not None
        settled = outcome.verdict == "pass" and (progress.settled or (outcome.settle and not unread))
        progress = progress.but(
            verdict=outcome.verdict, merit=merit, settled=settled and outcome.tattoo.answer is not None
        )
    return progress


def _spend(work: Work, seconds: float) -> Usage:
    usage = work.state.progress.usage
    return Usage(
        calls=usage.calls + len(work.calls),
        prompt_tokens=usage.prompt_tokens + sum(call.reply.prompt_tokens for call in work.calls),
        output_tokens=usage.output_tokens + sum(call.reply.output_tokens for call in work.calls),
        seconds=usage.seconds + seconds,
    )


def _cap(work: Work, tattoo: Tattoo) -> Tattoo:
    """Retire the oldest assertions over the cap. The task's own and a person's do not count."""
    setup = work.state.setup
    given = {assertion.id for assertion in setup.task.assertions}
    counted = [a for a in tattoo.active if not a.kept and a.id not in given]
    over = len(counted) - min(setup.recipe.switches.assertion_cap, limits.TATTOO_ASSERTIONS)
    return tattoo.retire(counted[:over], "over the assertion cap") if over > 0 else tattoo
