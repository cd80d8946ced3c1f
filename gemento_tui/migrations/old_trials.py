"""Giving the trials of version 0.1 what a report now reads."""

import functools
from contextlib import suppress
from dataclasses import replace

from core.basics.errors import InputError, StoreError
from core.batch.marking import trace
from core.batch.results import BatchResults, TrialResult
from core.batch.runner import slot_of
from core.batch.store import Batches
from core.store.sessions import Sessions
from tasksets.case import Case


def with_traces(store: Sessions, results: BatchResults) -> BatchResults:
    """Work out the traces that trials of version 0.1 lack. Their scores stay as they are."""
    if all(trial.trace or trial.state != "scored" for trial in results.trials):
        return results
    return replace(results, trials=tuple(_traced(store, results.id, trial) for trial in results.trials))


def _traced(store: Sessions, batch: str, trial: TrialResult) -> TrialResult:
    if trial.trace or trial.state != "scored" or not trial.session:
        return trial
    setup = store.setup(store.find(trial.session))
    steps = store.steps(trial.session, setup)

    @functools.cache
    def value(text: str | None) -> float:
        if text == trial.answer:
            return trial.score or 0
        return Case.restore(setup.task, store.gold(trial.session or "") or {}).score(text).value

    final_only = trial.by_model or trial.failure == "context overflow"
    try:
        found = trace(setup.recipe, steps, trial.answer, None if final_only else value)
    except InputError:  # Its scorer is in a plug-in, which may be loaded next time.
        return replace(trial, trace=trace(setup.recipe, steps, trial.answer, None))
    with suppress(StoreError):  # A read-only database can still be reported on.
        Batches(store.db).record_trace(batch, slot_of(trial), found)
    return replace(trial, trace=found)
