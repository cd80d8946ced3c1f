"""`gemento tune`: race recipes and learn on half of the tasks, then test the best on the other half."""

import asyncio
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.basics.errors import InputError, RunError
from core.basics.files import write_text
from core.batch.hosts import require_model
from core.batch.plan import Slot, Tuning, in_order
from core.batch.proposals import CLEAR_LEAD, Kind, Learning, Proposal
from core.batch.race import BASELINE, Standing, halve, round_sizes, split_tasks, standings
from core.batch.results import Condition
from core.model.connect import normalise_host
from core.report import Report, build_report
from core.store.claims import claim
from core.text.strings import storable, suggest
from gemento_tui.batches.batching import Arm, Batching, Request
from gemento_tui.tuning.candidates import candidates_for
from gemento_tui.tuning.learning.learner import Learner
from gemento_tui.tuning.recipe_file import free_path, recipe_file
from gemento_tui.tuning.stored_race import StoredRace
from gemento_tui.wiring.workbench import Warn

USUAL_MINUTES = 30
_LEARNABLE: dict[str, tuple[Kind, ...]] = {
    "both": ("instructions", "examples"),
    "instructions": ("instructions",),
    "examples": ("examples",),
    "nothing": (),
}
_LEARNING_FLAGS = ("learn", "teacher", "teacher_host")
_SEARCH_SHARE = 0.65
"""Of the time budget, for the race and the learning together."""
_RACE_SHARE = 0.3
"""Where learning follows."""
_FEWEST_TASKS = 4
_TASKS_PER_TURN = 4


@dataclass(frozen=True)
class Tuned:
    standings: list[Standing]
    proposals: tuple[Proposal, ...]
    confirmation: Report | None
    """None if only `raw` was raced and no proposal was kept."""
    winner: Condition
    """The best that was found if it was ahead of `raw` on the untouched tasks, and otherwise `raw`."""
    path: str
    diff: str

    @property
    def beats_raw(self) -> bool:
        return self.confirmation is not None and self.confirmation.comparisons[0].verdict == "supported"

    @property
    def conclusion(self) -> str:
        if self.confirmation is None:
            return "Nothing was shown to beat raw: no proposal did better on the tuning tasks."
        test = self.confirmation.comparisons[0]
        if test.delta is None:
            return f"Nothing was shown to beat raw: {test.recipe} has not been tested on an untouched task."
        measured = f"{test.delta:+.2f} on {test.tasks} untouched tasks"
        if self.beats_raw:
            return f"{test.recipe} beats raw: {measured}."
        if test.delta > 0:
            return (
                f"Nothing was shown to beat raw: {test.recipe} is ahead by {measured}, which may be chance."
            )
        return f"Nothing beats raw: the best of the rest, {test.recipe}, scored {measured}."


async def create_race(
    batching: Batching,
    request: Request,
    minutes: float,
    out: Path | None,
    warn: Warn,
    flags: Mapping[str, Any] | None = None,
) -> str:
    """Check and store a race. No model is called. Of `flags`, the `_LEARNING_FLAGS` are read."""
    check_minutes(minutes)
    out, request = free_path(out), await batching.complete(request)
    cases = await asyncio.to_thread(batching.cases, request, lambda notice: None)
    if len(request.models) > 1:
        raise InputError("Tuning is for one model at a time.", "Give --model once.")
    if len(cases) < _FEWEST_TASKS:
        raise InputError(f"Tuning needs at least {_FEWEST_TASKS} tasks.", "Thirty or more do better.")
    given = {name: storable(flags[name]) for name in _LEARNING_FLAGS if flags and flags.get(name)}
    recipes = request.recipes or candidates_for([case.task for case in cases])
    arms = [Arm(recipe, request.models[0]) for recipe in ("raw", *(one for one in recipes if one != "raw"))]
    tuning = Tuning(
        minutes=minutes,
        raced=split_tasks(cases, request.seed),
        alive=tuple(range(1, len(arms))),
        out=storable(str(out)),
        learning=await _learning(batching, request, given, warn),
    )
    words = [word for name, value in given.items() for word in (f"--{name.replace('_', '-')}", value)]
    command = request.command("tune", request.tasks, "--minutes", f"{minutes:g}", *words)
    draft = await batching.draft(
        f"tune {Path(request.tasks).name}", request, arms, warn, command=command, tuning=tuning
    )
    if not (tuning.alive or tuning.learning):
        raise InputError("With nothing to learn, tuning needs a recipe besides raw.", "Change --recipe.")
    if any(one.recipe.switches.match for one in draft.conditions):
        raise InputError("A recipe with `match` cannot be tuned.", "Change --recipe.")
    return await batching.save(draft)


async def _learning(
    batching: Batching, request: Request, given: dict[str, str], warn: Warn
) -> Learning | None:
    if (learn := given.get("learn", "both")) not in _LEARNABLE:
        raise InputError(f"Tuning cannot learn '{learn}'.", suggest(learn, _LEARNABLE))
    teacher, host = given.get("teacher"), given.get("teacher_host")
    if (teacher or host) and "instructions" not in _LEARNABLE[learn]:
        raise InputError(f"A teacher writes instructions, which --learn {learn} leaves out.", "Drop one.")
    if host and not teacher:
        raise InputError("The teacher's host is given, but not its model.", "Name it with --teacher.")
    host = host and normalise_host(host)
    if teacher:
        await require_model(batching.bench.resources, (host,) if host else request.hosts or (None,), teacher)
    if host:
        warn(f"Some of the tuning tasks go to {host}, with their gold answers.")
    learning = Learning(kinds=_LEARNABLE[learn], teacher=teacher or request.models[0], teacher_host=host)
    return learning if learning.kinds else None


def check_minutes(minutes: float) -> None:
    if not 0 < minutes <= 1_000_000:
        raise InputError(
            "The time budget must be over 0 minutes, and at most 1,000,000.", "Change --minutes."
        )


class Tuner(StoredRace):
    """Takes a stored race from wherever it stands to its end."""

    async def run(self, minutes: float | None = None) -> Tuned:
        """`minutes` replaces the whole budget, the time already spent included."""
        with claim(self.store.db.path, "race", self.key):
            if minutes is not None:
                check_minutes(minutes)
                self.note(minutes=minutes)
            if not self.store.conditions(confirmation := self.tuning.confirmation or ""):
                if (best := await self._search()) is None:
                    return self._conclude(None)
                confirmation = self._begin_confirmation(best)
            self.watcher.notice(f"Confirming on untouched tasks, as batch {confirmation}.")
            async with self.until(1):
                await self.run_batch(confirmation)
            return self._conclude(build_report(self.store.results(confirmation)))

    async def _search(self) -> Condition | None:
        """The best recipe besides `raw`, by the tuning tasks."""
        learning = self.tuning.learning
        if learning is None or learning.start is None:
            if self.tuning.alive:
                await self._race(_RACE_SHARE if learning else _SEARCH_SHARE)
            self.note(alive=halve(self._standings(), self.tuning.alive)[:1])
            self.note(learning=learning and learning.replace(start=self._starting_point()))
        learned = await Learner(self).run(_SEARCH_SHARE) if learning else None
        return learned or next((self.conditions[key] for key in self.tuning.alive), None)

    async def _race(self, share: float) -> None:
        sizes = round_sizes(len(self.conditions) - 1, len(self.tuning.raced))
        async with self.until(_SEARCH_SHARE):
            await self.run_batch(self.key)
            for number in range(self.tuning.rounds, len(sizes)):
                await self._round(sizes[number], share * (number + 1) / len(sizes))
                self.note(alive=halve(self._standings(), self.tuning.alive), rounds=number + 1)
        if not any(one.tasks and one.condition.key != BASELINE for one in self._standings()):
            raise self._too_few_minutes("every recipe")
        self.store.drop_open_trials(self.key)

    async def _round(self, size: int, share: float) -> None:
        """Give those still in the race more tasks, up to `size` in all or until the round's time is over."""
        racing = [self.conditions[key] for key in (BASELINE, *self.tuning.alive)]
        self.watcher.notice(f"Round {self.tuning.rounds + 1}: {', '.join(one.name for one in racing)}.")
        tasks, done = self.tuning.raced[:size], len({trial.task for trial in self.store.trials(self.key)})
        stride = math.ceil(self.jobs / len(racing))
        for start in range(done, size, stride):
            await self.run_trials(list(in_order(tasks[start : start + stride], racing, 1)))
            if self.left(share) <= 0:
                return

    def _standings(self) -> list[Standing]:
        """Learned recipes are left out, since they also ran on the tasks that they were made from."""
        learned = {proposal.condition for proposal in self.proposals}
        raced = [one for one in self.conditions if one.key not in learned]
        return standings(raced, self.store.trials(self.key))

    def _starting_point(self) -> int:
        """The race's best, if it has earned its calls: a cheaper recipe leaves time for more proposals."""
        best = next(iter(self.tuning.alive), BASELINE)
        pairs = self.pairs(best, BASELINE).values()
        lead = sum((one.score or 0) - (raw.score or 0) for one, raw in pairs)
        dearer = sum(one.calls - raw.calls for one, raw in pairs) > 0
        return best if lead >= (CLEAR_LEAD if dearer else 0) else BASELINE

    def _begin_confirmation(self, best: Condition) -> str:
        pair = [self.conditions[BASELINE], best.replace(key=1)]
        results, raced = self.store.results(self.key), set(self.tuning.raced)
        tasks = [task.id for task in results.tasks if task.id not in raced]
        learned = best.key not in self.tuning.alive
        slots = _in_turns(tasks, max(self.jobs, _TASKS_PER_TURN)) if learned else in_order(tasks, pair, 1)
        title, plan = f"{results.title}: confirmation", self.plan.replace(tuning=None)
        with self.store.db.write():
            key = self.store.create(title, plan, pair, [self.case(task) for task in tasks], slots)
            self.note(confirmation=key)
        return key

    def _conclude(self, report: Report | None) -> Tuned:
        ranked, learning = self._standings(), self.tuning.learning
        if not any(one.tasks for one in ranked):
            raise self._too_few_minutes("raw")
        ahead = report is not None and (report.comparisons[0].delta or 0) > 0
        winner = report.results.conditions[1] if report and ahead else self.conditions[BASELINE]
        origin = self.conditions[learning.start or 0] if ahead and learning and learning.learned else winner
        file = recipe_file(winner.recipe, origin.name, self.bench.registry)
        self._write(f"# From `gemento tune`, batch {self.key}.\n{file.text}")
        return Tuned(ranked, self.proposals, report, winner, self.tuning.out, file.diff)

    def _write(self, text: str) -> None:
        path = Path(self.tuning.out)
        present = path.read_bytes() if path.is_file() else None
        if present not in (None, text.encode(), self.tuning.written.encode()):
            raise InputError(f"{path} has been changed, so it was not overwritten.", "Move it, and resume.")
        if present != text.encode():
            self.bench.check_outputs([path])
            write_text(path, text)
        self.note(written=text)

    def _too_few_minutes(self, what: str) -> RunError:
        return RunError(
            f"{self.tuning.minutes:g} minutes were too few to try {what} on one task.",
            f"Go on with a larger budget: gemento tune --resume {self.key} --minutes N",
        )


def _in_turns(tasks: Sequence[str], size: int) -> Iterator[Slot]:
    """Each of two recipes takes several tasks in a row, so that learned text stays in the server's cache."""
    for turn, start in enumerate(range(0, len(tasks), size)):
        for condition in (1, 0) if turn % 2 == 0 else (0, 1):
            yield from (Slot(task, condition, 0) for task in tasks[start : start + size])
