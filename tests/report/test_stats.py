import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from core.stats.intervals import difference_interval, mean_interval
from core.stats.paired import rounded, sign_flip_p, t_p, wilcoxon_p
from core.stats.verdict import Differences, holm, rule, tasks_needed
from tests.benchmarks.false_verdicts import Design, false_verdict_rate


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=8))
def test_the_sign_flip_p_counts_every_pattern(thirds):
    patterns = list(itertools.product((-1, 1), repeat=len(thirds)))
    extreme = sum(abs(np.dot(signs, thirds)) >= abs(sum(thirds)) for signs in patterns)
    assert sign_flip_p(rounded(third / 3 for third in thirds)) == extreme / len(patterns)


def test_a_large_sample_is_close_to_the_t_test_whatever_its_order():
    differences = rounded(np.random.default_rng(1).uniform(-0.45, 0.55, 200))
    assert sign_flip_p(differences) == pytest.approx(t_p(differences), abs=0.01)
    assert sign_flip_p(differences) == sign_flip_p(differences[::-1])
    assert difference_interval(differences) == difference_interval(differences[::-1])
    assert difference_interval(differences) == pytest.approx(
        stats.ttest_1samp(differences, 0).confidence_interval(), abs=0.005
    )


def test_many_right_or_wrong_tasks_get_the_exact_p():
    assert sign_flip_p(rounded([1] * 40 + [0] * 9)) == pytest.approx(2 / 2**40)
    assert sign_flip_p(rounded([1] * 15 + [-1] * 26)) == pytest.approx(stats.binomtest(15, 41).pvalue)


@pytest.mark.parametrize(
    "values", [[0.2, -0.2, 0.4, 0, 0.6, 0.2], [0.1, 0.3, -0.2, 0.5, 0.7], [0.5, -0.2, 0] * 6]
)
def test_t_and_wilcoxon_are_scipys(values):
    assert t_p(rounded(values)) == pytest.approx(stats.ttest_1samp(values, 0).pvalue)
    assert wilcoxon_p(rounded(values)) == pytest.approx(stats.wilcoxon(values).pvalue)


@pytest.mark.parametrize("count", [4, 14, 35, 50, 51, 300, 1000])
@pytest.mark.parametrize("digits", [1, 8])
def test_larger_samples_match_scipy_with_and_without_ties(count, digits):
    values = np.random.default_rng(count).uniform(-0.4, 0.6, count).round(digits)
    assert wilcoxon_p(values) == pytest.approx(stats.wilcoxon(values).pvalue)
    assert t_p(values) == pytest.approx(stats.ttest_1samp(values, 0).pvalue, rel=1e-5, abs=0)
    expected = stats.bootstrap((values,), np.mean, method="percentile", rng=1).confidence_interval
    assert difference_interval(values) == pytest.approx(expected, abs=0.015)


def test_noise_does_not_break_ties():
    assert wilcoxon_p(rounded([0.6 - 0.4, 0.8 - 1.0, 0.5])) == wilcoxon_p(rounded([0.2, -0.2, 0.5]))


@pytest.mark.parametrize(("right", "count"), [(0, 5), (5, 5), (1, 1), (12, 30)])
def test_right_or_wrong_scores_get_wilsons_interval(right, count):
    expected = stats.binomtest(right, count).proportion_ci(method="wilson")
    assert mean_interval([1.0] * right + [0.0] * (count - right)) == pytest.approx(expected)


def test_equal_values_do_not_collapse_an_interval():
    low, high = mean_interval([0.5] * 10)
    assert 0.2 < low < 0.4 < 0.6 < high < 0.8
    assert difference_interval(rounded([0] * 10)) == pytest.approx((-0.259, 0.259), abs=0.001)


@pytest.mark.parametrize("shape", [(0.3, 0.3), (4, 1), (0.2, 2)])
def test_the_interval_of_partial_scores_covers_the_true_mean(shape):
    samples = np.random.default_rng(0).beta(*shape, (500, 15))
    intervals = [mean_interval(list(sample)) for sample in samples]
    assert np.mean([low <= shape[0] / sum(shape) <= high for low, high in intervals]) >= 0.93


def test_holm():
    assert holm([0.01, None, 0.04, 0.03, 0.9]) == pytest.approx([0.04, None, 0.09, 0.09, 0.9])


def test_the_tasks_needed_match_the_power_tables():
    medium = rounded([0.1 - 0.2, 0.1, 0.1 + 0.2])  # Cohen's d is 0.5.
    assert tasks_needed(medium, 0.05) == 34
    assert tasks_needed(rounded([1, 1, 1]), 0.05) == 6
    assert tasks_needed(rounded([1, -1]), 0.05) is None


def test_small_categories_take_nothing_from_the_overall_level():
    differences = rounded([1] * 12)
    small, large = ({"a": differences[:size], "b": differences[size:]} for size in (6, 7))
    assert rule([Differences(differences, small)])[0].alpha == 0.05
    assert rule([Differences(differences, large)])[0].alpha == 0.04


@pytest.mark.parametrize(
    "design",
    [
        Design(16, partial=True),
        Design(20, categories=2, partial=True),
        Design(20, 3, recipes=3, categories=2),
    ],
)
def test_equal_recipes_seldom_get_a_verdict(design):
    # Two standard errors above 5%, at this many rounds.
    assert 0.01 < false_verdict_rate(design, rounds=1000) <= 0.064


def test_many_ties_are_drawn_by_their_counts():
    differences = rounded([1] * 110 + [-1] * 90 + [0.5] * 105 + [-0.5] * 95)
    assert sign_flip_p(differences) == pytest.approx(t_p(differences), abs=0.02)
