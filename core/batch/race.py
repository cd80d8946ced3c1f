"""Successive halving: every round drops the worse half of the recipes and doubles the tasks."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from core.batch.results import Condition, TrialResult
from core.protocols.task import Graded

BASELINE = 0
"""The key of `raw`, which runs in every round."""
_FIRST_ROUND = 3


@dataclass(frozen=True)
class Standing:
    """A recipe's means over the tasks that it ran before it left the race."""

    condition: Condition
    tasks: int
    mean: float
    tokens: float
    seconds: float


def split_tasks(cases: Sequence[Graded], seed: int) -> tuple[str, ...]:
    """The ids of half of the tasks, with half of every category, in random order."""
    rng = random.Random(seed)
    by_category = sorted(rng.sample(cases, len(cases)), key=lambda case: case.category)
    half = [case.id for case in by_category[1::2]]
    return tuple(rng.sample(half, len(half)))


def round_sizes(candidates: int, tasks: int) -> list[int]:
    """How many tasks in all the recipes have run by the end of each round."""
    rounds = max(1, math.ceil(math.log2(candidates)))
    return [min(tasks, max(_FIRST_ROUND, math.ceil(tasks / 2**left))) for left in reversed(range(rounds))]


def standings(conditions: Sequence[Condition], trials: Sequence[TrialResult]) -> list[Standing]:
    """Best first, and of equals the cheaper. A task counts once all its trials have ended."""
    unfinished = {trial.task for trial in trials if trial.state in ("pending", "running")}
    scored = [trial for trial in trials if trial.state == "scored" and trial.task not in unfinished]
    found = [_standing(one, [trial for trial in scored if trial.condition == one.key]) for one in conditions]
    return sorted(found, key=lambda one: (not one.tasks, -round(one.mean, 9), one.tokens))


def halve(ranked: Sequence[Standing], alive: Sequence[int]) -> tuple[int, ...]:
    """The better half of those alive, best first."""
    keys = [one.condition.key for one in ranked if one.condition.key in alive]
    return tuple(keys[: math.ceil(len(keys) / 2)])


def _standing(condition: Condition, trials: Sequence[TrialResult]) -> Standing:
    figures = [(trial.score or 0, trial.tokens, trial.seconds) for trial in trials] or [(0, 0, 0)]
    return Standing(condition, len(trials), *map(fmean, zip(*figures, strict=True)))
