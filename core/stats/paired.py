"""Two-sided tests on paired differences. A figure that the data cannot give is None."""

from collections.abc import Iterable

import numpy as np

from core.stats.intervals import SEED, Floats, blocks

_DIGITS = 10
_EXACT_UP_TO = 30
_FLIPS = 9_999
_WILCOXON_EXACT_UP_TO = 50
_WILCOXON_EXACT_WITH_TIES_UP_TO = 13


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
    from scipy.special import stdtr

    count = len(differences)
    return float(2 * stdtr(count - 1, -abs(effect) * count**0.5))


def wilcoxon_p(differences: Floats) -> float | None:
    """Exact or approximate just where `scipy.stats.wilcoxon` is, so that published figures are matched."""
    moved = differences[differences != 0]
    if len(differences) < 2 or not len(moved):
        return None
    _, places, ties = np.unique(np.abs(moved), return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - (ties - 1) / 2)[places]
    untied = len(ties) == len(differences)
    if len(differences) <= (_WILCOXON_EXACT_UP_TO if untied else _WILCOXON_EXACT_WITH_TIES_UP_TO):
        return _exact_rank_p(ranks, min(ranks[moved > 0].sum(), ranks[moved < 0].sum()))
    from scipy.special import ndtr

    return float(2 * ndtr(-abs(np.sign(moved) @ ranks) / np.linalg.norm(ranks)))


def _exact_rank_p(ranks: Floats, smaller_sum: float) -> float:
    """Builds up the chance of each rank sum. Tied ranks end in a half, so sums are counted in halves."""
    chances = np.ones(1)
    for halves in (2 * ranks).astype(int):
        chances = (np.pad(chances, (0, halves)) + np.pad(chances, (halves, 0))) / 2
    return min(1.0, float(2 * chances[: int(2 * smaller_sum) + 1].sum()))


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
        from scipy.special import bdtr

        return float(2 * bdtr(min((differences > 0).sum(), (differences < 0).sum()), len(sizes), 0.5))
    return _sampled(sizes, observed)


def _enumerated(sizes: Floats, observed: float) -> float:
    """Counts all 2ⁿ patterns by matching the sums of one half against those of the other."""
    left, right = _signed_sums(sizes[::2]), np.sort(_signed_sums(sizes[1::2]))
    above = (len(right) - np.searchsorted(right, observed - left)).sum()
    return float(2 * above / (len(left) * len(right)))


def _signed_sums(sizes: Floats) -> Floats:
    sums = np.zeros(1)
    for size in sizes:
        sums = np.concatenate((sums - size, sums + size))
    return sums


def _sampled(sizes: Floats, observed: float) -> float:
    generator, extreme = np.random.default_rng(SEED), 0
    for shape in blocks(_FLIPS, len(sizes)):
        kept = generator.integers(2, size=shape, dtype=bool)
        extreme += int((np.abs(2 * (kept @ sizes) - sizes.sum()) >= observed).sum())
    # The observed pattern counts as one of the draws, so that p is never too small.
    return (extreme + 1) / (_FLIPS + 1)
