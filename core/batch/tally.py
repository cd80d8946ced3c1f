"""A running count of a batch's trials, for whoever shows its progress."""

import time
from collections import Counter
from collections.abc import Iterable

from core.batch.plan import Slot
from core.batch.results import BatchResults, TrialResult
from core.batch.runner import slot_of

_ENDED = ("scored", "error")


class Tally:
    def __init__(self, results: BatchResults) -> None:
        self.results, self.label = results, results.label
        self.trials: dict[Slot, TrialResult] = {}
        self.states: Counter[tuple[int, str]] = Counter()
        """By condition and state."""
        self._sums = [0.0] * len(results.conditions)
        self._started, self._scored_since = time.monotonic(), 0
        self.take(results.trials)
        self._scored_since = 0

    def take(self, trials: Iterable[TrialResult]) -> None:
        for trial in trials:
            if old := self.trials.get(slot_of(trial)):
                self._count(old, -1)
            self.trials[slot_of(trial)] = trial
            self._count(trial, 1)

    def count(self, *states: str, condition: int | None = None) -> int:
        """Trials in any of these states, or all trials if none is named."""
        return sum(
            number
            for (key, state), number in self.states.items()
            if condition in (None, key) and (state in states or not states)
        )

    def ended(self, condition: int | None = None) -> int:
        return self.count(*_ENDED, condition=condition)

    def mean(self, condition: int) -> float | None:
        scored = self.states[condition, "scored"]
        return max(self._sums[condition], 0) / scored if scored else None

    def seconds_left(self) -> float | None:
        """At the pace seen since this tally began."""
        if self._scored_since <= 0:
            return None
        return (time.monotonic() - self._started) / self._scored_since * self.count("pending", "running")

    def _count(self, trial: TrialResult, sign: int) -> None:
        self.states[trial.condition, trial.state] += sign
        if trial.score is not None:
            self._sums[trial.condition] += sign * trial.score
            self._scored_since += sign


def duration(seconds: float) -> str:
    """Roughly, as in `40 s`, `12 min` or `3.5 h`."""
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
