"""A tuning's batch while it runs: its notes, its clock and its trials."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from core.basics.errors import InputError, RunError
from core.batch.plan import Slot, Tuning
from core.batch.proposals import Proposal
from core.batch.results import TrialResult, TrialState
from core.batch.runner import Watcher, slot_of
from gemento_tui.batches.batching import Batching
from gemento_tui.migrations.old_conditions import renew_conditions
from tasksets.case import Case

_OPEN: tuple[TrialState, ...] = ("pending", "running")
_NOTE_SECONDS = 5
"""How much of the time spent a killed process can fail to count."""


class StoredRace:
    def __init__(
        self,
        batching: Batching,
        key: str,
        watcher: Watcher,
        hosts: Sequence[str] = (),
        jobs: int | None = None,
    ) -> None:
        self.bench, self.store, self.key, self.watcher = batching.bench, batching.store, key, watcher
        for note in renew_conditions(self.store, key, batching.bench.registry):
            watcher.notice(note)
        plan = self.store.find(key).plan
        # Each note stores this plan anew, and the confirmation is a batch of its own.
        self.plan = plan.replace(jobs=jobs or plan.jobs)
        self.run_batch = partial(batching.run, watcher=watcher, hosts=hosts, jobs=self.plan.jobs)
        """Runs what is left of the race or of its confirmation, errors included."""
        self.host = next(filter(None, (*hosts, batching.bench.host, *plan.hosts)), None)
        """One of the servers that the trials run on."""
        self.jobs: int = self.plan.jobs or len(hosts or plan.hosts) or 1
        self.conditions = list(self.store.conditions(key))
        if (spent := self.tuning.seconds) is None:
            earlier = [*self.store.trials(key), *self.store.trials(self.tuning.confirmation or "")]
            spent = sum(trial.seconds for trial in earlier) / self.jobs
        self._began = time.monotonic() - spent

    @property
    def tuning(self) -> Tuning:
        if self.plan.tuning is None:
            raise InputError(f"Batch {self.key} is not a race.", f"Use `gemento batch --resume {self.key}`.")
        return self.plan.tuning

    @property
    def proposals(self) -> tuple[Proposal, ...]:
        return self.tuning.learning.proposals if self.tuning.learning else ()

    def note(self, **changes: Any) -> None:
        spent = time.monotonic() - self._began
        self.plan = self.plan.replace(tuning=self.tuning.replace(seconds=spent, **changes))
        self.store.update_plan(self.key, self.plan)

    def left(self, share: float) -> float:
        """Seconds until this share of the budget is spent."""
        return self.tuning.minutes * 60 * share - (time.monotonic() - self._began)

    @asynccontextmanager
    async def until(self, share: float) -> AsyncIterator[None]:
        """End the block quietly once this share of the budget is spent."""
        clock = asyncio.create_task(self._keep_time())
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(self.left(share)):
                    yield
        finally:
            clock.cancel()
            self.note()

    async def _keep_time(self) -> None:
        while True:
            await asyncio.sleep(_NOTE_SECONDS)
            self.note()

    def case(self, task: str) -> Case:
        return Case.restore(*self.store.task(self.key, task))

    def scored(self, condition: int) -> dict[str, TrialResult]:
        trials = self.store.trials(self.key)
        return {one.task: one for one in trials if one.condition == condition and one.score is not None}

    def pairs(self, first: int, second: int) -> dict[str, tuple[TrialResult, TrialResult]]:
        """The trials of two conditions, on each task that both have a score for."""
        others = self.scored(second)
        return {task: (one, others[task]) for task, one in self.scored(first).items() if task in others}

    async def run_trials(self, slots: Sequence[Slot]) -> None:
        """Only the missing are run. Raises if every one is an error."""
        self.store.add_trials(self.key, self.plan, slots)
        trials = self.store.trials(self.key)
        if any(trial.state in _OPEN for trial in trials):
            trials = (await self.run_batch(self.key, states=_OPEN)).trials
        errors = [trial.error for trial in trials if slot_of(trial) in slots]
        if errors and all(errors):
            raise self.stopped(errors[0])

    def stopped(self, cause: str | None) -> RunError:
        return RunError(cause or "", f"Then go on with: gemento tune --resume {self.key}")
