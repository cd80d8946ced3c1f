"""`gemento tune`: race recipes on half of the tasks, then test the best against `raw` on the other half."""

import asyncio
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.basics.errors import InputError, RunError
from core.basics.files import at_home, write_text
from core.batch.plan import Tuning, in_order
from core.batch.race import BASELINE, Standing, halve, round_sizes, split_tasks, standings
from core.batch.results import Condition, TrialState
from core.batch.runner import Watcher
from core.recipes.loader import recipe_toml
from core.report import Report, build_report
from core.store.claims import claim
from core.text.strings import storable
from gemento_tui.batching import Arm, Batching, Request
from gemento_tui.experiments.candidates import candidates_for
from gemento_tui.workbench import Warn
from tasksets.case import Case

USUAL_MINUTES = 30
_RACE_SHARE = 0.65
_FEWEST_TASKS = 4
_OPEN: tuple[TrialState, ...] = ("pending", "running")


@dataclass(frozen=True)
class Tuned:
    standings: list[Standing]
    confirmation: Report
    winner: Condition
    """The race's best if it was ahead of `raw` on the untouched tasks, and otherwise `raw`."""
    path: str

    @property
    def beats_raw(self) -> bool:
        return self.confirmation.comparisons[0].verdict == "supported"

    @property
    def conclusion(self) -> str:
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
    batching: Batching, request: Request, minutes: float, out: Path | None, warn: Warn
) -> str:
    """Check and store a race. No model is called."""
    check_minutes(minutes)
    out, request = _free_path(out), await batching.complete(request)
    cases = await asyncio.to_thread(batching.cases, request, lambda notice: None)
    if len(request.models) > 1:
        raise InputError("Tuning is for one model at a time.", "Give --model once.")
    if len(cases) < _FEWEST_TASKS:
        raise InputError(f"Tuning needs at least {_FEWEST_TASKS} tasks.", "Thirty or more do better.")
    recipes = request.recipes or candidates_for([case.task for case in cases])
    arms = [Arm(recipe, request.models[0]) for recipe in ("raw", *(one for one in recipes if one != "raw"))]
    tuning = Tuning(
        minutes=minutes,
        raced=split_tasks(cases, request.seed),
        alive=tuple(range(1, len(arms))),
        out=storable(str(out)),
    )
    command = request.command("tune", request.tasks, "--minutes", f"{minutes:g}")
    draft = await batching.draft(
        f"tune {Path(request.tasks).name}", request, arms, warn, command=command, tuning=tuning
    )
    if not tuning.alive or any(one.recipe.switches.match for one in draft.conditions):
        raise InputError("Tuning needs a recipe besides raw, and none with `match`.", "Change --recipe.")
    return await batching.save(draft)


def check_minutes(minutes: float) -> None:
    if not 0 < minutes <= 1_000_000:
        raise InputError(
            "The time budget must be over 0 minutes, and at most 1,000,000.", "Change --minutes."
        )


class Tuner:
    """Takes a stored race from wherever it stands to its end. `running` is passed to `Batching.run`."""

    def __init__(self, batching: Batching, key: str, watcher: Watcher, **running: Any) -> None:
        self._batching, self._store, self._key = batching, batching.store, key
        self._watcher, self._running = watcher, running
        self._plan = self._store.find(key).plan
        self._conditions = self._store.conditions(key)
        # Each round stores this plan anew, and the confirmation is a batch of its own.
        running["jobs"] = running.get("jobs") or self._plan.jobs
        self._plan = self._plan.replace(jobs=running["jobs"])
        self._jobs: int = running["jobs"] or len(running.get("hosts") or self._plan.hosts) or 1
        earlier = [*self._store.trials(key), *self._store.trials(self._tuning.confirmation or "")]
        self._began = time.monotonic() - sum(trial.seconds for trial in earlier) / self._jobs

    async def run(self, minutes: float | None = None) -> Tuned:
        """`minutes` replaces the whole budget, the time already spent included."""
        with claim(self._store.db.path, "race", self._key):
            if minutes is not None:
                check_minutes(minutes)
                self._note(minutes=minutes)
            if (confirmation := self._tuning.confirmation) is None or not self._exists(confirmation):
                await self._race()
                confirmation = self._begin_confirmation()
            self._watcher.notice(f"Confirming on untouched tasks, as batch {confirmation}.")
            with suppress(TimeoutError):
                async with asyncio.timeout(self._left(1)):
                    await self._batching.run(confirmation, self._watcher, **self._running)
            return self._conclude(confirmation)

    @property
    def _tuning(self) -> Tuning:
        if self._plan.tuning is None:
            raise InputError(
                f"Batch {self._key} is not a race.", f"Use `gemento batch --resume {self._key}`."
            )
        return self._plan.tuning

    def _note(self, **changes: Any) -> None:
        self._plan = self._plan.replace(tuning=self._tuning.replace(**changes))
        self._store.update_plan(self._key, self._plan)

    def _exists(self, batch: str) -> bool:
        return bool(self._store.conditions(batch))

    def _left(self, share: float) -> float:
        """Seconds until this share of the budget is spent."""
        return self._tuning.minutes * 60 * share - (time.monotonic() - self._began)

    async def _race(self) -> None:
        sizes = round_sizes(len(self._conditions) - 1, len(self._tuning.raced))
        with suppress(TimeoutError):
            async with asyncio.timeout(self._left(_RACE_SHARE)):
                await self._batching.run(self._key, self._watcher, **self._running)
                for number in range(self._tuning.rounds, len(sizes)):
                    await self._round(sizes[number], _RACE_SHARE * (number + 1) / len(sizes))
                    self._note(alive=halve(self._standings(), self._tuning.alive), rounds=number + 1)
        if not any(one.tasks and one.condition.key != BASELINE for one in self._standings()):
            raise RunError(
                f"{self._tuning.minutes:g} minutes were too few to try every recipe on one task.",
                f"Go on with a larger budget: gemento tune --resume {self._key} --minutes N",
            )
        self._store.drop_open_trials(self._key)

    async def _round(self, size: int, share: float) -> None:
        """Give those still in the race more tasks, up to `size` in all or until the round's time is over."""
        racing = [self._conditions[key] for key in (BASELINE, *self._tuning.alive)]
        self._watcher.notice(f"Round {self._tuning.rounds + 1}: {', '.join(one.name for one in racing)}.")
        done = len({trial.task for trial in self._store.trials(self._key)})
        stride = math.ceil(self._jobs / len(racing))
        for start in range(done, size, stride):
            tasks = self._tuning.raced[start : min(start + stride, size)]
            self._store.add_trials(self._key, self._plan, in_order(tasks, racing, 1))
            results = await self._batching.run(self._key, self._watcher, states=_OPEN, **self._running)
            errors = [trial.error for trial in results.trials if trial.task in tasks]
            if all(errors):
                raise RunError(errors[0] or "", f"Then go on with: gemento tune --resume {self._key}")
            if self._left(share) <= 0:
                return

    def _standings(self) -> list[Standing]:
        return standings(self._conditions, self._store.trials(self._key))

    def _begin_confirmation(self) -> str:
        best = halve(self._standings(), self._tuning.alive)[0]
        pair = [self._conditions[BASELINE], self._conditions[best].replace(key=1)]
        results, raced = self._store.results(self._key), set(self._tuning.raced)
        tasks = [task.id for task in results.tasks if task.id not in raced]
        cases = [Case.restore(*self._store.task(self._key, task)) for task in tasks]
        plan = self._plan.replace(tuning=None)
        with self._store.db.write():
            key = self._store.create(
                f"{results.title}: confirmation", plan, pair, cases, in_order(tasks, pair, 1)
            )
            self._note(alive=(best,), confirmation=key)
        return key

    def _conclude(self, confirmation: str) -> Tuned:
        report = build_report(self._store.results(confirmation))
        winner = report.results.conditions[1 if (report.comparisons[0].delta or 0) > 0 else 0]
        tuned = Tuned(self._standings(), report, winner, self._tuning.out)
        self._write(f"# From `gemento tune`, batch {self._key}.\n{recipe_toml(winner.recipe)}")
        return tuned

    def _write(self, text: str) -> None:
        path = Path(self._tuning.out)
        if path.is_file() and path.read_bytes() not in (text.encode(), self._tuning.written.encode()):
            raise InputError(f"{path} has been changed, so it was not overwritten.", "Move it, and resume.")
        if not path.is_file() or path.read_bytes() != text.encode():
            self._batching.bench.check_outputs([path])
            write_text(path, text)
        self._note(written=text)


def _free_path(out: Path | None) -> Path:
    names: Sequence[Path] = [at_home(out)] if out else [Path(f"tuned-{n}.toml") for n in range(1, 1000)]
    path = next((path for path in names if not path.exists()), names[0]).absolute()
    if path.exists() or not path.parent.is_dir() or path.suffix != ".toml":
        raise InputError(
            f"Cannot write the recipe to {path}.", "Give --out a new .toml file in a folder that exists."
        )
    return path
