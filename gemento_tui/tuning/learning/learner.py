"""Proposing one change at a time to the best recipe so far, and keeping those that do better.

Each stage of a proposal is noted in the batch's plan, so a killed tuning goes on where it was.
"""

import random
from collections import Counter
from collections.abc import Sequence
from typing import Any

from core.basics.errors import ServerError
from core.batch.plan import Slot
from core.batch.proposals import CLEAR_LEAD, Kind, Learning, Proposal, lessons_and_checks, outcome_of
from core.batch.results import Condition, TrialResult
from core.engine.state import Setup
from core.model.connect import normalise_host
from core.protocols.task import Task
from core.recipes.schema import Recipe
from core.session import Session
from core.text.strings import counted
from gemento_tui.tuning.learning import examples, teacher
from gemento_tui.tuning.stored_race import StoredRace

_MOST_PROPOSALS = 40
_PATIENCE = 8
"""Learning ends after this many proposals in a row that gained nothing."""
_SMALLEST_BLOCK = 4
_MOST_LESSONS = 40
"""That one recipe runs in search of failures or examples."""
_ENOUGH_TOKENS = 1000
"""Long trials fill a prompt sooner, and each further one would be paid for and not shown."""


class Learner:
    def __init__(self, race: StoredRace) -> None:
        self._race, self._bench = race, race.bench
        self._lessons, self._checks = lessons_and_checks(race.tuning.raced)
        self._block = max(race.jobs, _SMALLEST_BLOCK)

    async def run(self, share: float) -> Condition | None:
        """The best recipe learned, once nothing more is gained or this share of the budget is spent."""
        race = self._race
        async with race.until(share):
            await race.run_batch(race.key)
            while race.left(share) > 0 and (self._open or self._worth_going_on()):
                if not self._open:
                    await self._propose()
                await self._settle()
        if self._open and self._last.lead >= CLEAR_LEAD:
            self._note(outcome="kept")
        race.store.drop_open_trials(race.key)
        return self._best if self._learning.learned else None

    @property
    def _learning(self) -> Learning:
        assert self._race.tuning.learning is not None
        return self._race.tuning.learning

    @property
    def _last(self) -> Proposal:
        return self._race.proposals[-1]

    @property
    def _open(self) -> bool:
        return bool(self._race.proposals) and self._last.outcome == "open"

    @property
    def _start(self) -> Condition:
        return self._race.conditions[self._learning.start or 0]

    @property
    def _best(self) -> Condition:
        return self._race.conditions[self._learning.learned or self._start.key]

    def _note(self, **changes: Any) -> None:
        proposals = (*self._race.proposals[:-1], self._last.replace(**changes))
        self._race.note(learning=self._learning.replace(proposals=proposals))

    def _worth_going_on(self) -> bool:
        proposals, scored = self._race.proposals, self._race.scored(self._best.key)
        recent = proposals[-_PATIENCE:]
        stuck = len(recent) == _PATIENCE and not any(one.outcome == "kept" and one.lead for one in recent)
        wanted = (*self._lessons[:_MOST_LESSONS], *self._checks)
        perfect = all(task in scored and _passed(scored[task]) for task in wanted)
        return not (stuck or perfect) and len(proposals) < _MOST_PROPOSALS

    async def _run(self, condition: int, tasks: Sequence[str]) -> None:
        """One recipe at a time, so that its instructions and examples stay in the server's cache."""
        await self._race.run_trials([Slot(task, condition, 0) for task in tasks])

    async def _propose(self) -> None:
        kinds, number = self._learning.kinds, len(self._race.proposals)
        kind = kinds[number % len(kinds)]
        trials = await self._lesson_trials(kind, random.Random(f"{self._race.plan.seed} {number}"))
        proposals = (*self._race.proposals, Proposal(kind=kind, parent=self._best.key))
        with self._race.store.db.write():
            self._race.note(learning=self._learning.replace(proposals=proposals))
            if kind == "instructions":
                self._ask_teacher(trials)
            else:
                self._take_examples(trials)

    async def _lesson_trials(self, kind: Kind, rng: random.Random) -> list[TrialResult]:
        """The best recipe's failed or passed trials on lesson tasks, the most instructive first."""
        best, passing = self._best.key, kind == "examples"
        enough = examples.MOST_EXAMPLES if passing else teacher.MOST_MISTAKES
        shown = Counter(task for one in self._race.proposals if one.kind == kind for task in one.shown)
        lessons = sorted(self._lessons, key=lambda task: shown[task])[:_MOST_LESSONS]
        for end in range(0, len(lessons) + self._block, self._block):
            await self._run(best, lessons[max(end - self._block, 0) : end])
            scored = self._race.scored(best)
            found = [scored[task] for task in lessons if task in scored and _passed(scored[task]) == passing]
            fresh = [trial for trial in found if not shown[trial.task]]
            if len(fresh) >= enough or sum(trial.output_tokens for trial in fresh) >= _ENOUGH_TOKENS:
                break
        # A task that the starting recipe failed shows what has been learned since.
        hard = {task for task, trial in self._race.scored(self._start.key).items() if not _passed(trial)}
        rng.shuffle(found)
        found.sort(key=lambda trial: (shown[trial.task], trial.task not in hard))
        return self._varied(found)

    def _varied(self, trials: Sequence[TrialResult]) -> list[TrialResult]:
        """One trial for each answer before a second for any, as a model leans to the answers it is shown."""
        seen: Counter[str] = Counter()
        turns = {}
        for trial in trials:
            seen[answer := self._race.case(trial.task).expected] += 1
            turns[trial.task] = seen[answer]
        return sorted(trials, key=lambda trial: turns[trial.task])

    def _take_examples(self, passed: Sequence[TrialResult]) -> None:
        found = (
            examples.worked_example(self._bench.open(trial.session), self._race.case(trial.task))
            for trial in passed
            if trial.session
        )
        chosen = examples.fitting(filter(None, found))
        self._note(shown=tuple(one.task for one in chosen))
        bare = self._start.recipe.replace(system=self._best.recipe.system)
        self._enter(examples.with_examples(bare, sorted(chosen)) if chosen else None)

    def _ask_teacher(self, failed: Sequence[TrialResult]) -> None:
        race, learning, pupil = self._race, self._learning, self._best.recipe
        if not (mistakes := teacher.fitting([teacher.Mistake(race.case(one.task), one) for one in failed])):
            self._enter(None)
            return
        lessons = [race.case(task) for task in self._lessons[:_MOST_LESSONS]]
        number = len(learning.proposals)
        setup = Setup(
            task=Task(prompt=teacher.request(pupil.system, mistakes, lessons)),
            recipe=teacher.teacher_recipe(pupil),
            model=learning.teacher,
            seed=race.plan.seed_of(number),
        )
        title = f"Instructions for learned-{number} of batch {race.key}"
        session = Session.create(self._bench.store, self._bench.resources, setup, title=title)
        self._note(session=session.id, shown=tuple(mistake.case.id for mistake in mistakes))

    async def _hear_teacher(self, key: str) -> None:
        session, host = self._bench.open(key), self._learning.teacher_host or self._race.host
        session.adjust(host=host and normalise_host(host))
        self._race.watcher.notice(f"{session.setup.model} is writing instructions, in session {key}.")
        await self._race.watcher.drive(session)
        if session.info.stop_reason == ServerError.stop_reason:
            raise self._race.stopped(session.info.error)
        text = teacher.instructions_from(session)
        self._enter(self._best.recipe.replace(system=text) if text else None)

    def _enter(self, recipe: Recipe | None) -> None:
        """Make the open proposal's recipe a condition of the batch, unless it has been tried."""
        race = self._race
        if recipe is None or any(recipe == one.recipe.replace(name=recipe.name) for one in race.conditions):
            self._note(outcome="nothing new")
            return
        name, key = f"learned-{len(self._race.proposals)}", len(race.conditions)
        condition = Condition(key=key, name=name, model=self._start.model, recipe=recipe.replace(name=name))
        with race.store.db.write():
            race.store.add_condition(race.key, condition)
            self._note(condition=key)
        race.conditions.append(condition)

    async def _settle(self) -> None:
        if self._open and self._last.session and self._last.condition is None:
            await self._hear_teacher(self._last.session)
        if self._open and self._last.session:
            # The cheapest test first: instructions that mend none of their own mistakes go no further.
            mended = sum(await self._differences(self._last.shown))
            self._note(mended=mended, outcome="open" if mended > 0 else "dropped")
        for end in range(0, len(self._checks) + self._block, self._block):
            if not self._open:
                break
            differences = await self._differences(self._checks[:end])
            parent = self._race.scored(self._last.parent)
            ahead = [(task in parent and parent[task].score) or 0 for task in self._checks[end:]]
            self._note(tasks=len(differences), lead=round(sum(differences), 9))
            self._note(outcome=outcome_of(self._last, ahead))
        if self._last.condition is not None:
            self._race.watcher.notice(f"{self._race.conditions[-1].name}: {describe(self._last)}.")

    async def _differences(self, tasks: Sequence[str]) -> list[float]:
        """The open proposal's score less its parent's, on each of these tasks that both have one for."""
        assert self._last.condition is not None
        await self._run(self._last.parent, tasks)
        await self._run(self._last.condition, tasks)
        pairs = self._race.pairs(self._last.condition, self._last.parent)
        return [(new.score or 0) - (old.score or 0) for task, (new, old) in pairs.items() if task in tasks]


def describe(proposal: Proposal) -> str:
    """What became of a proposal, in a few words."""
    outcome = {"open": "ran out of time", "nothing new": "gave nothing new"}.get(proposal.outcome)
    text = f"{proposal.kind} {outcome or proposal.outcome}"
    if proposal.tasks:
        return f"{text}, {proposal.lead:+g} on {counted(proposal.tasks, 'check task')}"
    if proposal.outcome != "dropped":
        return text
    return f"{text}, as they {'mended none of their mistakes' if proposal.session else 'had nothing to gain'}"


def _passed(trial: TrialResult) -> bool:
    return (trial.score or 0) >= 1
