"""The verdict rule. All the comparisons of a report share one 5% chance of a false verdict."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

from core.stats.intervals import Floats
from core.stats.paired import cohen_d, sign_flip_p

Verdict = Literal["supported", "conditionally supported", "inconclusive", "rejected"]

ALPHA = 0.05
CATEGORY_ALPHA = 0.01
"""The part of `ALPHA` that goes to gains within a category, when any category is tested."""
_CATEGORY_TASKS = math.ceil(-math.log2(CATEGORY_ALPHA))
"""Fewer tasks could not reach that level even by all improving, so nothing is spent on them."""
_POWER = 0.8


@dataclass(frozen=True)
class Differences:
    """One comparison: each task's score minus the baseline's."""

    overall: Floats
    by_category: Mapping[str, Floats]


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    p: float | None
    p_holm: float | None
    alpha: float
    """The level that `p_holm` had to reach."""
    gains: Mapping[str, float]
    """For each tested category, the one-sided p of a gain, after Holm's correction."""
    tasks_needed: int | None


def holm(values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down adjustment. A test that could not be made is not counted."""
    ranked = sorted((value, place) for place, value in enumerate(values) if value is not None)
    adjusted: list[float | None] = [None] * len(values)
    highest = 0.0
    for rank, (value, place) in enumerate(ranked):
        adjusted[place] = highest = min(1.0, max(highest, value * (len(ranked) - rank)))
    return adjusted


def rule(comparisons: Sequence[Differences]) -> list[Ruling]:
    gains = _category_gains(comparisons)
    alpha = round(ALPHA - CATEGORY_ALPHA, 6) if any(gains) else ALPHA
    plain = [sign_flip_p(comparison.overall) for comparison in comparisons]
    made = sum(p is not None for p in plain)
    rulings = []
    for comparison, p, p_holm, gain in zip(comparisons, plain, holm(plain), gains, strict=True):
        verdict: Verdict = "inconclusive"
        needed = None
        if p_holm is not None and p_holm <= alpha:
            verdict = "supported" if comparison.overall.sum() > 0 else "rejected"
        elif any(value <= CATEGORY_ALPHA for value in gain.values()):
            verdict = "conditionally supported"
        elif p is not None:
            needed = tasks_needed(comparison.overall, alpha / made)
        rulings.append(Ruling(verdict, p, p_holm, alpha, gain, needed))
    return rulings


def _category_gains(comparisons: Sequence[Differences]) -> list[dict[str, float]]:
    tests = {
        (place, name): _gain_p(part)
        for place, comparison in enumerate(comparisons)
        for name, part in comparison.by_category.items()
        if _CATEGORY_TASKS <= len(part) < len(comparison.overall)
    }
    gains: list[dict[str, float]] = [{} for _ in comparisons]
    for (place, name), p in zip(tests, holm(list(tests.values())), strict=True):
        if p is not None:
            gains[place][name] = p
    return gains


def _gain_p(differences: Floats) -> float:
    p = sign_flip_p(differences)
    return p / 2 if p is not None and differences.sum() > 0 else 1.0


def tasks_needed(differences: Floats, alpha: float) -> int | None:
    """About how many tasks in all give an 80% chance of a verdict, if the observed effect is the true one."""
    effect, moved = cohen_d(differences), int((differences != 0).sum())
    if effect == 0 or not moved or len(differences) < 2:
        return None
    # However large the effect, n tasks that differ cannot give a sign-flip p below 2 / 2ⁿ.
    needed = math.ceil(math.log2(2 / alpha)) * len(differences) / moved
    if effect is not None:
        z, z_power = NormalDist().inv_cdf(1 - alpha / 2), NormalDist().inv_cdf(_POWER)
        needed = max(needed, ((z + z_power) / effect) ** 2 + z**2 / 2)
    return max(math.ceil(needed), len(differences) + 1)
