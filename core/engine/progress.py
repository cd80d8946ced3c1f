"""What a stage's outcome means for the run: where it stands, and how good its answer is."""

from core.engine.context import Outcome
from core.engine.nesting import enter
from core.engine.schedule import Schedule, fingerprint, no_further_try
from core.engine.scope import Stop, Turn
from core.engine.state import UNCHECKED, Progress, RunState, Usage
from core.memory.tattoo import Phase, Tattoo
from core.plugins.registry import Registry

_MOST_OBJECTIONS = 3
_OUTLASTS_A_TRY = ("usage", "follow_ups", "earlier_usage", "started", "refused_by")


def advance(turn: Turn, outcome: Outcome, usage: Usage, registry: Registry) -> tuple[Tattoo, Progress]:
    """The Tattoo and the outermost recipe's progress after a turn."""
    tattoo, progress = outcome.tattoo, _weigh(turn, outcome).replace(usage=usage)
    if turn.position.section == "checks":
        tattoo, progress = _after_check(turn, outcome, progress)
    while turn.parent:
        turn = turn.parent
        tattoo, progress = _rejoin(turn, outcome, tattoo, progress, registry)
    return tattoo, progress


def phase_of(tattoo: Tattoo, progress: Progress) -> Phase:
    if progress.settled:
        return "converged"
    if progress.verdict == "fail":
        return "investigate"
    if tattoo.answer is not None:
        return "verify"
    return "synthesize" if tattoo.assertions or tattoo.plan else "decompose"


def _moved_on(turn: Turn) -> Progress:
    position, before, progress = turn.position, turn.state.tattoo, turn.state.progress
    if position.loop != progress.position.loop:
        began = fingerprint(before) if "unchanged" in turn.state.setup.recipe.stop else ""
        progress = progress.replace(loop_fingerprint=began, loop_answer=before.answer)
    if position.section in ("after", "checks"):  # The best answer is now the Tattoo's.
        progress = progress.replace(best_answer=None, best_rank=0)
    return progress.replace(
        position=position.replace(item=position.item + 1), loop_end=turn.loop_end, inner=None
    )


def _weigh(turn: Turn, outcome: Outcome) -> Progress:
    """Weigh what the stage said of the answer."""
    position, before, progress = turn.position, turn.state.tattoo, _moved_on(turn)
    if position.section in ("before", "loop") and outcome.attempt and not outcome.failure:
        if before.answer is not None and progress.rank >= progress.best_rank:
            progress = progress.replace(best_answer=before.answer, best_rank=progress.rank)
        progress = progress.replace(verdict=None, rank=UNCHECKED, settled=False, answered_in=position.loop)
    if turn.done and turn.done.answer is not None:  # The flow has weighed the earlier answers itself.
        progress = progress.replace(best_answer=None, best_rank=0)
    if outcome.attempt:
        progress = progress.replace(failure=outcome.failure, edited=False, attempted_in=position.loop)
    if outcome.verdict:
        rank = outcome.rank if outcome.rank is not None else float(outcome.verdict == "pass")
        # A check reads no edit, so it leaves the run open for a role that will.
        unread = progress.edited and turn.stage.check is not None
        settled = outcome.verdict == "pass" and (progress.settled or (outcome.settle and not unread))
        progress = progress.replace(
            verdict=outcome.verdict, rank=rank, settled=settled and outcome.tattoo.answer is not None
        )
    return progress


def _after_check(turn: Turn, outcome: Outcome, progress: Progress) -> tuple[Tattoo, Progress]:
    """A refused answer starts the recipe again, with the reason and none of the work that led to it."""
    tattoo, state = outcome.tattoo, turn.state
    if outcome.verdict != "fail":
        return tattoo, progress.replace(refused_by="")
    progress = progress.replace(refused_by=turn.stage.check)
    if no_further_try(RunState(state.setup, tattoo, inner=progress), turn.position.loop):
        return tattoo, progress
    reason = tattoo.critique if tattoo.critique not in ("", state.tattoo.critique) else outcome.summary
    kept = {a.id: a for a in (*state.setup.task.assertions, *(a for a in tattoo.assertions if a.kept))}
    fresh = Tattoo(goal=tattoo.goal, constraints=tattoo.constraints, notes=tattoo.notes).replace(
        memory=tattoo.memory,
        search_words=tattoo.search_words,
        assertions=tuple(kept.values()),
        objections=(*(old for old in tattoo.objections if old != reason), reason)[-_MOST_OBJECTIONS:],
    )
    carried = {name: getattr(progress, name) for name in _OUTLASTS_A_TRY}
    spent_loops = progress.spent_loops + max(turn.position.loop, 1)
    return fresh, Progress(best_answer=tattoo.answer, spent_loops=spent_loops, **carried)


def _rejoin(
    turn: Turn, outcome: Outcome, tattoo: Tattoo, inner: Progress, registry: Registry
) -> tuple[Tattoo, Progress]:
    """Take a step of the turn's inner recipe as the outer recipe's own."""
    progress, loop = _moved_on(turn), turn.position.loop
    state = RunState(enter(turn, inner).setup, tattoo, turn.state.last, inner)
    over = isinstance(Schedule(state, registry, turn).upcoming(), Stop)
    if over and state.answer != tattoo.answer:  # It hands back its best answer, not its latest.
        rank = inner.best_rank
        verdict = None if rank == UNCHECKED else "pass" if rank >= 1 else "fail"
        tattoo = tattoo.replace(answer=state.answer)
        inner = inner.replace(rank=rank, verdict=verdict)
    if outcome.attempt:
        progress = progress.replace(attempted_in=loop, failure=inner.failure, edited=False)
    if outcome.attempt and not outcome.failure:
        progress = progress.replace(answered_in=loop, settled=False)
    return tattoo, progress.replace(
        inner=inner.replace(ended=over),
        usage=inner.usage,
        verdict=inner.verdict,
        rank=inner.rank,
        settled=inner.settled or (progress.settled and inner.verdict != "fail"),
    )
