"""Unclear replies and a benchmark's own figures in reports, and names in a scores file."""

import pytest

from core.report import build_report
from gemento_tui.reports.markdown import markdown
from gemento_tui.reports.page import html_page
from gemento_tui.reports.score_file import read_scores, scores_csv
from tests.support.results import results_of

UNCLEAR = {"score": 0, "failure": "unclear"}


@pytest.mark.parametrize(
    ("raw", "abc", "other"),
    [
        ([UNCLEAR] * 8, [1] * 8, "inconclusive"),
        ([0] * 8, [UNCLEAR] * 8, "supported"),
        ([UNCLEAR] + [0] * 19, [1] * 20, None),
    ],
)
def test_a_warning_comes_only_when_the_verdict_could_change(raw, abc, other):
    warnings = build_report(results_of({"raw": raw, "abc": abc})).warnings
    assert [warning.rpartition(" to ")[2] for warning in warnings] == ([f"{other}."] if other else [])


def test_every_form_counts_them_apart_and_shows_the_benchmarks_figures(tmp_path):
    trials = [
        UNCLEAR | {"measures": {"instruction_strict": (0, 0, 1)}},
        {"score": 0, "failure": "wrong answer"},
        [{"score": 1, "decided_by": "user", "measures": {"instruction_strict": (1,)}}] * 2,
    ]
    report = build_report(results_of({"raw": trials}, draw={"give_rules": True}))
    path = tmp_path / "scores.csv"
    path.write_text(scores_csv(report.results, "raw"), encoding="utf-8")
    for one in (report, build_report(read_scores(path))):
        (raw,) = one.to_json()["conditions"]
        assert (raw["unclear"], raw["failures"]["wrong answer"], raw["decided"]) == (1, 1, {"user": 2})
        assert raw["measures"] == {"instruction_strict": 0.5}
    for text in (markdown(report), html_page(report, None)):
        assert all(
            words in text for words in ("still unclear", "user 2", "instructions strict", "--give-rules")
        )


def test_names_that_differ_in_case_or_form_are_one_name(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text(
        "task,recipe,score\ncaf\u00e9,raw,0\ncafe\u0301,abc,1\nb,RAW,0\nB,abc,1\n", encoding="utf-8"
    )
    report = build_report(read_scores(path))
    assert [(one.recipe, one.tasks) for one in report.comparisons] == [("abc", 2)]
    assert "the recipe 'RAW' as 'raw'" in report.warnings[0]
