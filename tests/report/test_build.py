import json
from dataclasses import replace

import pytest

from core.basics.errors import InputError
from core.batch.results import Attempt, Trace
from core.report import build_report
from tests.support.recipes import load_recipe
from tests.support.results import results_of

pytestmark = pytest.mark.filterwarnings("error")


def figures(scores, rows=None, baseline=None, **fields):
    document = build_report(results_of(scores, rows, **fields), baseline).to_json()
    assert json.loads(json.dumps(document, allow_nan=False)) == document
    return document


def picked(record, keys):
    return [record[key] for key in keys.split()]


def test_the_task_is_the_unit_and_errors_are_not_scored():
    (one,) = figures({"raw": [[1, 1, 1], [0.5, None], None, {"state": "running"}]})["conditions"]
    assert picked(one, "trials errors pending tasks") == [6, 2, 1, 2]
    assert picked(one, "mean tsr vtsr stable calls") == [0.75, 0.5, 1, False, None]
    assert one["error_causes"] == {"The server is down.": 2}


def test_the_stability_mark_includes_its_bounds():
    assert figures({"raw": [1] * 13 + [0.5] * 3 + [0] * 4})["conditions"][0]["stable"]


def test_repeats_are_not_evidence():
    (comparison,) = figures({"raw": [[0] * 50] * 3, "abc": [[1] * 50] * 3})["comparisons"]
    assert picked(comparison, "tasks p verdict tasks_needed") == [3, 0.25, "inconclusive", 6]


def test_only_shared_tasks_are_compared():
    document = figures({"raw": [0, 1, 1], "abc": [1, 1, None]})
    assert picked(document["comparisons"][0], "tasks unpaired delta baseline_mean") == [2, 1, 0.5, 0.5]
    assert any("the 2 tasks that both have" in warning for warning in document["warnings"])


@pytest.mark.parametrize(
    ("raw", "abc", "expected"),
    [
        ([0], [1], [1, 1, None, None]),
        ([1, None], [None, 1], [None, None, None, None]),
        ([None, None], [None, None], [None, None, None, None]),
        ([1, 0, 1], [1, 0, 1], [0, 1, None, None]),
        ([0.4, 0.8, 0.1], [0.6, 1.0, 0.3], [0.2, 0.25, None, None]),
    ],
)
def test_degenerate_comparisons_give_null(raw, abc, expected):
    (comparison,) = figures({"raw": raw, "abc": abc})["comparisons"]
    assert picked(comparison, "delta p cohen_d p_t verdict") == [*expected, "inconclusive"]


def test_verdicts_follow_the_corrected_p():
    alone = figures({"raw": [0] * 6, "abc": [1] * 6})["comparisons"][0]
    assert alone["verdict"] == "supported"
    among = figures({"raw": [0] * 6, "abc": [1] * 6, "vote": [0] * 6})["comparisons"][0]
    assert picked(among, "p p_holm verdict") == [1 / 32, 1 / 16, "inconclusive"]
    assert (
        figures({"raw": [0] * 6, "abc": [1] * 6}, baseline="abc")["comparisons"][0]["verdict"] == "rejected"
    )


def test_a_gain_in_one_category_is_conditional_and_a_loss_is_not():
    rows = [{"category": "sums"}] * 10 + [{"category": "logic"}] * 10
    scores = {"raw": [0] * 10 + [1, 1, 1, 1, 0] * 2, "abc": [1] * 10 + [0, 0, 0, 1, 1] * 2}
    (comparison,) = figures(scores, rows)["comparisons"]
    assert comparison["verdict"] == "conditionally supported"
    assert [part["supported"] for part in comparison["categories"].values()] == [True, False]
    assert figures(scores, rows, "abc")["comparisons"][0]["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    ("conditions", "pairs"),
    [
        ("raw:s abc:s raw:l abc:l", ["abc s raw s", "abc l raw l"]),
        ("raw:l pevr:s", ["pevr s raw l"]),
        ("raw:s raw:l", ["raw l raw s"]),
    ],
)
def test_the_baseline_is_on_the_same_model_where_there_is_one(conditions, pairs):
    document = figures({tuple(name.split(":")): [1] for name in conditions.split()})
    assert [
        " ".join(picked(c, "recipe model baseline baseline_model")) for c in document["comparisons"]
    ] == pairs


def test_naming_the_baseline():
    results = results_of({"raw": [1], "mine": [0]}, baseline="mine")
    assert build_report(results).baseline == "mine"
    assert build_report(results, "RAW").baseline == "raw"
    assert build_report(replace(results, baseline=None), "recipes/mine.toml").baseline == "mine"
    with pytest.raises(InputError, match="Did you mean 'mine'"):
        build_report(results, "mien")


def test_verification_rates():
    caught, passed = Attempt(0, True, True, True), Attempt(1, False, True, False)
    trials = [
        {"score": 1, "attempts": (caught, passed)},
        {"score": 0, "attempts": (caught, Attempt(0, False, True, False))},
        {"score": 0, "attempts": (Attempt(1, True, True, True), Attempt(0, True, True, False))},
    ]
    unchecked = [{"score": 0, "attempts": (Attempt(0, False, False, False),)}]
    pevr, raw = figures({"pevr": trials, "raw": unchecked})["conditions"]
    counts = {name: picked(rate, "count total") for name, rate in pevr["verification"].items()}
    assert counts == {"vcr": [2, 4], "false_alarms": [1, 2], "repairs": [1, 2]}
    assert raw["verification"] is None


def test_flagging_everything_shows_as_false_alarms():
    rows = [{"category": name, "has_claims": True} for name in ("corrupted", "inflated", "sound", "sound")]
    wrong, silent = {"score": 0, "failure": "wrong answer"}, {"score": 0, "failure": "no answer"}
    eager, mute = figures({"eager": [1, 1, wrong, wrong], "mute": [silent] * 4}, rows)["conditions"]
    assert [rate["rate"] for rate in eager["planted"].values()] == [1, 1]
    assert [rate["rate"] for rate in mute["planted"].values()] == [0, 0]
    assert eager["planted"]["caught"]["ci"] == pytest.approx([0.342, 1], abs=0.001)


def test_stopped_trials_keep_their_score_in_later_loops():
    trials = [
        {"score": 1, "loop_scores": (1,), "score_before_after": 1},
        {"score": 1, "loop_scores": (0, 1, 0), "score_before_after": 0},
    ]
    (one,) = figures({"abc": trials})["conditions"]
    assert one["loops"] == {"scores": [0.5, 1, 0.5], "wrong_to_right": 1, "right_to_wrong": 1}
    assert one["after_stages"] == {"before": 0.5, "after": 1, "wrong_to_right": 1, "right_to_wrong": 0}


def test_ablation_shares():
    scores = {
        "raw": [0] * 4,
        "pevr": [1] * 4,
        "pevr-no-plan": [1, 1, 1, 0],
        "pevr-no-verify": [1, 0, None, None],
    }
    for baseline in ("raw", "pevr"):
        shares = figures(scores, baseline=baseline)["ablation"]
        assert [picked(share, "stage tasks share") for share in shares] == [
            ["plan", 4, 0.25],
            ["verify", 2, 0.5],
        ]
    assert figures(scores | {"raw": [1] * 4})["ablation"][0]["share"] is None


def test_warnings():
    cheap = {"score": 0, "failure": "context overflow", "prompt_tokens": 10}
    results = results_of(
        {
            "raw": [cheap, {"state": "pending"}],
            "abc-tools": [{"score": 1, "by_model": True, "prompt_tokens": 50}],
        }
    )
    conditions = tuple(c.replace(recipe=load_recipe(c.name), digest="a,b") for c in results.conditions)
    warnings = " ".join(build_report(replace(results, conditions=conditions)).warnings)
    for words in (
        "unfinished",
        "did not fit",
        "A model judged",
        "different tools",
        "5.0× the tokens",
        "digests",
    ):
        assert words in warnings
    assert figures({"raw": [1, 0], "abc": [1, 1]})["warnings"] == []


def test_harmed_rescued_and_how_often_a_settled_answer_was_right():
    course = [(0, 1, "settled"), (1, 0, "settled"), (1, 0.5, "rules hold"), (1, 1, "settled")]
    course += [(None, 0, "unsettled")]
    trials = [{"score": final, "trace": Trace(first, standing)} for first, final, standing in course]
    ours, from_a_file = build_report(results_of({"abc": trials, "raw": [1] * 5})).conditions
    rates = ours.rescued, ours.harmed, ours.settled_right, ours.rules_hold_right
    assert [(rate.count, rate.total) for rate in rates] == [(1, 5), (2, 5), (2, 3), (0, 1)]
    assert from_a_file.harmed is from_a_file.settled_right is None
