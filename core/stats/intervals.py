"""95% intervals. None of them collapses to a point, since a few equal scores prove little."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean

import numpy as np
from numpy.typing import NDArray

Interval = tuple[float, float]
Floats = NDArray[np.float64]

SEED = 0
"""Every resampling starts from it, so that the same scores always give the same report."""
_BLOCK = 100_000
_RESAMPLES = 4_999
_MANY = 500
_Z = NormalDist().inv_cdf(0.975)


def wilson(share: float, count: float) -> Interval:
    """Wilson's score interval for a share of `count` independent cases. SciPy's takes whole counts only."""
    weight = _Z**2 / count
    centre = (share + weight / 2) / (1 + weight)
    half = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return 0.0 if share <= 0 else centre - half, 1.0 if share >= 1 else centre + half


def mean_interval(scores: Sequence[float]) -> Interval | None:
    """For the mean of independent scores from 0 to 1. On scores that are all 0 or 1 it is Wilson's."""
    if not scores:
        return None
    count, mean = len(scores), fmean(scores)
    widest = mean * (1 - mean)
    spread = fmean([(score - mean) ** 2 for score in scores]) / widest if widest > 0 else 1.0
    # Partial scores vary less than coin flips, and so count for more. A small sample's spread
    # is not trusted: it is pulled towards the widest by Wilson's own z² imaginary cases.
    return wilson(mean, count * (count + _Z**2) / (count * spread + _Z**2))


def difference_interval(differences: Floats) -> Interval | None:
    """The percentile bootstrap for the mean of paired differences, each from -1 to 1."""
    count = len(differences)
    if count < 2:
        return None
    if np.ptp(differences) == 0:
        # Nothing to resample. Allow for the share of other tasks that this many could have missed.
        unseen, value = 1 - 0.05 ** (1 / count), float(differences[0])
        return value - unseen * (1 + value), value + unseen * (1 - value)
    values, generator = np.sort(differences), np.random.default_rng(SEED)
    distinct, ties = np.unique(values, return_counts=True)
    # How often each value is drawn says all, and is quicker.
    if count > _MANY and len(distinct) * 10 < count:
        means = generator.multinomial(count, ties / count, _RESAMPLES) @ distinct / count
    else:
        draws = (generator.integers(count, size=shape) for shape in blocks(_RESAMPLES, count))
        means = np.concatenate([values[drawn].mean(axis=1) for drawn in draws])
    low, high = np.quantile(means, (0.025, 0.975))
    return float(low), float(high)


def blocks(rows: int, width: int) -> list[tuple[int, int]]:
    """The shapes in which to draw so many rows of values, so that memory stays small."""
    step = max(1, _BLOCK // width)
    return [(min(step, rows - start), width) for start in range(0, rows, step)]
