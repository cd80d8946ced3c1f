"""One condition's trials, grouped so that the task is the unit."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from core.batch.results import BatchResults, Condition, TaskRow, TrialResult
from core.protocols.task import UNCLEAR

FULL = 1.0
PARTIAL = 0.5

T = TypeVar("T")
K = TypeVar("K")


def score_of(trial: TrialResult) -> float:
    """For a scored trial."""
    return trial.score or 0.0


def mean_of(values: Iterable[float]) -> float | None:
    listed = list(values)
    return round(math.fsum(listed) / len(listed), 12) if listed else None


@dataclass(frozen=True)
class Sample:
    condition: Condition
    label: str
    trials: list[TrialResult]
    rows: dict[str, TaskRow]
    picked: bool = False
    """It has run only on tasks that were picked for a rerun."""

    @property
    def model(self) -> str | None:
        return self.condition.model or None

    @cached_property
    def scored(self) -> list[TrialResult]:
        return [trial for trial in self.trials if trial.state == "scored" and trial.score is not None]

    @cached_property
    def unclear(self) -> int:
        return sum(trial.failure == UNCLEAR for trial in self.scored)

    @cached_property
    def knows_cache(self) -> bool:
        return any(trial.cached_tokens is not None for trial in self.scored)

    @cached_property
    def by_task(self) -> dict[str, list[TrialResult]]:
        return group(self.scored, lambda trial: trial.task)

    @cached_property
    def means(self) -> dict[str, float]:
        """Each task's score, with its repeats averaged."""
        return {task: sum(map(score_of, own)) / len(own) for task, own in self.by_task.items()}

    @cached_property
    def shares(self) -> dict[float, dict[str, float]]:
        """For full marks and for half, the share of each task's repeats that have them."""
        shares = {level: dict.fromkeys(self.by_task, 0.0) for level in (FULL, PARTIAL)}
        for level, own in shares.items():
            for trial in self.scored:
                own[trial.task] += (score_of(trial) >= level) / len(self.by_task[trial.task])
        return shares

    @cached_property
    def _has_categories(self) -> bool:
        return len({row.category for row in self.rows.values()}) > 1

    def by_category(self, tasks: Iterable[str]) -> dict[str, list[str]]:
        """Nothing where all the tasks are of one."""
        return group(tasks if self._has_categories else (), lambda task: self.rows[task].category or "(none)")


def group(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def samples_of(results: BatchResults) -> list[Sample]:
    rows = {row.id: row for row in results.tasks}
    trials = group(results.trials, lambda trial: trial.condition)
    return [
        Sample(one, results.label(one.key), trials.get(one.key, []), rows, one.key in results.partial)
        for one in results.conditions
    ]
