"""Two-sided tests on paired differences. A figure that the data cannot give is None."""

import math
from collections.abc import Iterable

import numpy as np

from core.stats.intervals import SEED, Floats, blocks

_DIGITS = 10
_EXACT_UP_TO = 30
_FLIPS = 9_999
_MANY_TIES = 40
_T_POINTS = 100_001
_WILCOXON_EXACT_UP_TO = (13, 50)
"""With ties or zeros, and without."""


def rounded(differences: Iterable[float]) -> Floats:
    """Without floating-point noise, which would break ties: 0.6 - 0.4 is not 1.0 - 0.8."""
    return np.fromiter(differences, dtype=np.float64).round(_DIGITS)


def mean_difference(differences: Floats) -> float | None:
    # One digit fewer absorbs the rounding of the terms. Adding zero turns -0.0 into 0.0.
    return round(float(differences.mean()), _DIGITS - 1) + 0.0 if len(differences) else None


def cohen_d(differences: Floats) -> float | None:
    mean = mean_difference(differences)
    if mean is None or np.ptp(differences) == 0:
        return None
    return mean / float(differences.std(ddof=1))


def t_p(differences: Floats) -> float | None:
    if (effect := cohen_d(differences)) is None:
        return None
    freedom = len(differences) - 1
    # With t = sqrt(freedom) tan(angle), Student's density is in proportion to cos(angle)^(freedom - 1).
    beyond = math.atan(abs(effect) * math.sqrt(len(differences) / freedom))

    def tail(start: float) -> float:
        angles = np.linspace(start, min(math.pi / 2, start + 12 / math.sqrt(freedom)), _T_POINTS)
        return float(np.trapezoid(np.cos(angles) ** (freedom - 1), angles))

    return tail(beyond) / tail(0)


def wilcoxon_p(differences: Floats) -> float | None:
    """By the method that SciPy would choose for the sample."""
    moved = differences[differences != 0]
    if len(differences) < 2 or not len(moved):
        return None
    _, group, ties = np.unique(np.abs(moved), return_inverse=True, return_counts=True)
    ranks = (ties.cumsum() - (ties - 1) / 2)[group]
    observed = abs(float(np.sign(moved) @ ranks))
    if len(differences) > _WILCOXON_EXACT_UP_TO[len(ties) == len(differences)]:
        return math.erfc(observed / math.sqrt(2 * (ranks @ ranks)))
    chances = np.ones(1)  # Of each sum of signed ranks, from the lowest up.
    for rank in ranks:
        chances = np.convolve(chances, [0.5, *[0] * (round(2 * rank) - 1), 0.5])
    return float(chances[np.abs(np.arange(len(chances)) - ranks.sum()) >= observed].sum())


def sign_flip_p(differences: Floats) -> float | None:
    """The share of sign patterns whose sum lies at least as far from zero as the observed one."""
    if not len(differences):
        return None
    sizes = np.sort(np.abs(differences[differences != 0]))
    observed = abs(float(differences.sum())) - 2 * len(sizes) * 10.0**-_DIGITS
    if observed <= 0:
        return 1.0
    if len(sizes) <= _EXACT_UP_TO:
        return _enumerated(sizes, observed)
    if sizes[0] == sizes[-1]:
        return _coin_p(int((differences > 0).sum()), len(sizes))
    return _sampled(sizes, observed)


def _coin_p(heads: int, tosses: int) -> float:
    lower = np.arange(1, min(heads, tosses - heads) + 1)
    log_ways = np.log((tosses + 1 - lower) / lower).cumsum()
    return min(1.0, 2 * float(np.exp(np.append(log_ways, 0) - tosses * math.log(2)).sum()))


def _enumerated(sizes: Floats, observed: float) -> float:
    """Counts all 2ⁿ patterns by matching the sums of one half against those of the other.

    SciPy's `permutation_test` would list every pattern, which is too slow from about 20 tasks on.
    """
    left, right = _signed_sums(sizes[::2]), np.sort(_signed_sums(sizes[1::2]))
    above = (len(right) - np.searchsorted(right, observed - left)).sum()
    return float(2 * above / (len(left) * len(right)))


def _signed_sums(sizes: Floats) -> Floats:
    sums = np.zeros(1)
    for size in sizes:
        sums = np.concatenate((sums - size, sums + size))
    return sums


def _sampled(sizes: Floats, observed: float) -> float:
    generator, (distinct, ties) = np.random.default_rng(SEED), np.unique(sizes, return_counts=True)
    if len(distinct) * _MANY_TIES < len(sizes):  # How many of each size keep their sign says all.
        kept = generator.binomial(ties, 0.5, (_FLIPS, len(ties))) @ distinct
    else:
        signs = (generator.integers(2, size=shape, dtype=bool) for shape in blocks(_FLIPS, len(sizes)))
        kept = np.concatenate([block @ sizes for block in signs])
    extreme = int((np.abs(2 * kept - sizes.sum()) >= observed).sum())
    # The observed pattern counts as one of the draws, so that p is never too small.
    return (extreme + 1) / (_FLIPS + 1)
