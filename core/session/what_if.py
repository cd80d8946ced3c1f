"""Does an edit help? Continuations from one step, with and without it, on shared seeds."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from core.basics.errors import ContextOverflowError, InputError, RunError
from core.basics.limits import LARGEST_SEED
from core.engine.edits import edit
from core.events.kinds import Emit, ignore
from core.memory.tattoo import Tattoo
from core.recipes.schema import Recipe
from core.session.session import Session
from core.text.answers import answer_key
from core.text.strings import counted

Succeeded = Callable[[Session], Awaitable[bool]]
"""Judges a finished continuation."""

MOST_REPEATS = 200
_ALPHA = 0.05
_ERRORS_IN_A_ROW = 4


@dataclass(frozen=True)
class Continuation:
    session: str
    edited: bool
    seed: int
    outcome: Literal["success", "failure", "error"]
    """An `error` is the server's, and counts neither for nor against."""
    answer: str | None = None
    error: str | None = None


@dataclass(frozen=True)
class Rate:
    successes: int = 0
    runs: int = 0
    errors: int = 0
    interval: tuple[float, float] = (0, 1)
    """Wilson's, at 95%."""


@dataclass(frozen=True)
class Finding:
    continuations: tuple[Continuation, ...] = ()
    unedited: Rate = field(default_factory=Rate)
    edited: Rate = field(default_factory=Rate)
    helped: int = 0
    hurt: int = 0
    """These two count the seeds on which only one of the pair succeeded."""
    pairs: int = 0
    p: float = 1
    """The exact sign test on those seeds."""

    @property
    def sentence(self) -> str:
        if not self.pairs:
            return "No seed has finished both with and without the edit, so there is nothing to compare."
        seeds = counted(self.pairs, "seed")
        if not self.helped and not self.hurt:
            return f"On {seeds}, the edit never changed success or failure. A rare effect could still hide."
        counts = f"It helped on {self.helped} and hurt on {self.hurt} of {seeds}"
        test = f"sign test, p = {self.p:.2g}"
        if self.p >= _ALPHA:
            return f"No clear effect of the edit. {counts}, which chance could explain ({test})."
        verb = "helps" if self.helped > self.hurt else "hurts"
        return f"The edit {verb} from this step of this task. {counts} ({test})."


def agrees_with(expected: str) -> Succeeded:
    """The measure for a session without a gold answer."""
    if not expected.strip():
        raise InputError("This session has no gold answer.", "Type the answer that counts as a success.")

    async def succeeded(session: Session) -> bool:
        answer, locale = session.info.answer, session.setup.task.locale
        return answer is not None and answer_key(answer, locale) == answer_key(expected, locale)

    return succeeded


def open_steps(session: Session) -> range:
    """The steps after which the run went on, or can."""
    return range(len(session.steps) + (session.next is not None))


class WhatIf:
    """Each continuation is an ordinary fork, so it can be opened, compared and resumed."""

    def __init__(self, session: Session, at: int, tattoo: Tattoo, repeats: int, succeeded: Succeeded) -> None:
        state = session.state_at(at)
        if session.turn_after(state) is None:
            raise InputError(
                f"The run had ended at step {at}, so nothing would vary.", "Choose an earlier step."
            )
        if edit(state, tattoo) is state:
            raise InputError("The Tattoo is unchanged, so there is nothing to test.", "Edit it first.")
        if not 1 <= repeats <= MOST_REPEATS:
            raise InputError(f"Cannot run {repeats} continuations.", f"Choose from 1 to {MOST_REPEATS}.")
        if repeats > 1 and not _samples(session.setup.recipe):
            raise InputError(
                "At temperature 0 every seed gives the same run, which would count one result many times.",
                "Use 1 seed, or first fork with temperature=0.7.",
            )
        self._session, self._at, self._tattoo, self._succeeded = session, at, tattoo, succeeded
        # Not the session's own seed: the run that prompted the question is no fair sample.
        self.seeds = [(session.setup.seed + n) % (LARGEST_SEED + 1) for n in range(1, repeats + 1)]

    async def run(self, emit: Emit = ignore, host: str | None = None) -> AsyncIterator[Finding]:
        """The finding so far, after each continuation. The sides take turns, so a cut leaves them even."""
        done: list[Continuation] = []
        for seed in self.seeds:
            for edited in (False, True):
                done.append(await self._continue(seed, edited, emit, host))
                yield summarise(done)
                if sum(one.outcome == "error" for one in done[-_ERRORS_IN_A_ROW:]) == _ERRORS_IN_A_ROW:
                    raise RunError(f"Stopped after {_ERRORS_IN_A_ROW} errors in a row.", done[-1].error or "")

    async def _continue(self, seed: int, edited: bool, emit: Emit, host: str | None) -> Continuation:
        fork = self._session.fork(self._at, tattoo=self._tattoo if edited else None, seed=seed)
        fork.info = fork.store.rename(
            fork.id, f"What if, {'edited' if edited else 'unedited'}: {fork.info.title}"
        )
        fork.adjust(host=host)
        await fork.run(emit)
        info = fork.info
        if info.status == "failed":
            # As in a batch, a prompt that outgrows the context is the harness's failure, not the server's.
            overflow = info.stop_reason == ContextOverflowError.stop_reason
            return Continuation(info.id, edited, seed, "failure" if overflow else "error", error=info.error)
        try:
            success = await self._succeeded(fork)
        except RunError as error:
            return Continuation(info.id, edited, seed, "error", info.answer, str(error))
        return Continuation(info.id, edited, seed, "success" if success else "failure", info.answer)


def _samples(recipe: Recipe) -> bool:
    return any(
        stage.temperature or stage.warming or owner.options.temperature for _, stage, owner in recipe.walk()
    )


def summarise(continuations: Sequence[Continuation]) -> Finding:
    import numpy as np

    from core.stats.intervals import wilson
    from core.stats.paired import sign_flip_p

    def side(edited: bool) -> tuple[dict[int, bool], Rate]:
        mine = [one for one in continuations if one.edited == edited]
        won = {one.seed: one.outcome == "success" for one in mine if one.outcome != "error"}
        if not won:
            return won, Rate(errors=len(mine))
        successes, runs = sum(won.values()), len(won)
        return won, Rate(successes, runs, len(mine) - runs, wilson(successes / runs, runs))

    (before, unedited), (after, edited) = side(False), side(True)
    gains = [after[seed] - before[seed] for seed in before.keys() & after.keys()]
    p, helped, hurt = sign_flip_p(np.array(gains, dtype=float)), gains.count(1), gains.count(-1)
    return Finding(tuple(continuations), unedited, edited, helped, hurt, len(gains), 1 if p is None else p)
