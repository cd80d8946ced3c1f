"""The sets that have a length, and the curves that are drawn from them."""

import csv
import hashlib
import re
from collections import Counter

import pytest

from core.basics.errors import InputError
from core.report import build_report
from gemento_tui.reports.curves import length_plots
from gemento_tui.reports.page import html_page
from tasksets.audit import audit
from tasksets.builtin import generate
from tests.support.results import busy_results, results_of

# A short length, and the fingerprint of the test split there.
SETS = {
    "procedures": ("12", "512d3650463ba8d6"),
    "traps": ("12", "b6e1ad352372e0c2"),
    "records": ("10", "e287716e99a7876f"),
    "listing": ("500", "0881e75fb95eee11"),
}


@pytest.mark.parametrize("name", SETS)
def test_tasks_pass_the_audit_and_the_test_split_is_unchanged(name):
    length, fingerprint = SETS[name]
    dev, test = (generate(name, split=split, length=length, count=15) for split in ("dev", "test"))
    assert [problem for case in dev + test for problem in audit(case)] == []
    assert not {case.template for case in dev} & {case.template for case in test}
    assert not any(re.search("[<>]", case.task.source) for case in dev + test)
    text = "".join(case.task.source + case.expected for case in test)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == fingerprint


def test_lengths_take_turns_and_a_task_does_not_depend_on_the_others():
    mixed, alone = generate("traps", length="5, 20", count=4), generate("traps", length="20", count=2)
    assert [case.category for case in mixed] == ["5 steps", "20 steps"] * 2
    assert [case.task for case in mixed[1::2]] == [case.task for case in alone]


def test_the_gold_of_instructions_is_what_carrying_them_out_gives():
    case = generate("procedures", split="dev", length="200", count=4)[3]
    state = {name: int(value) for name, value in re.findall(r"(\w+) is (\d+)", case.task.prompt)}
    for verb, rest in re.findall(r"(?m)^\d+\. (\w+) (.*)", case.task.prompt):
        a, *others = [word for word in re.findall(r"\w+", rest) if word in state]
        if verb in ("Swap", "Exchange"):
            state[a], state[others[0]] = state[others[0]], state[a]
            continue
        amount = int(re.search(r"\d+", rest)[0]) * (1 if verb in ("Add", "Increase", "Raise", "Put") else -1)
        state |= {a: state[a] + amount} | {b: state[b] - amount for b in others}
    assert case.score(str(state[re.search(r"value of (\w+) after", case.task.prompt)[1]])).value == 1


def test_the_gold_of_a_table_is_what_counting_gives():
    case = generate("records", split="dev", length="300", count=4)[3]
    rows = list(csv.DictReader(case.task.documents[0].text.splitlines()))
    returned = Counter(row["product"] for row in rows if row["status"] == "returned")
    assert (len(rows), case.expected) == (300, returned.most_common(1)[0][0])


def test_a_list_scores_its_recall_but_not_by_naming_everyone():
    case = generate("listing", length="500", count=1)[0]
    assert case.score(", ".join(case.gold.reference.split(", ")[:9])).value == 0.9
    assert case.score(case.task.documents[0].text).value == 0


@pytest.mark.parametrize(
    ("name", "options", "fix"),
    [
        ("procedures", {"length": "10,forty"}, "steps from 1 to 9000"),
        ("records", {"length": "0"}, "lines from 10"),
        ("records", {"length": "1000000"}, "Lower --count"),
        ("logic", {"length": "10"}, "--length is for procedures"),
    ],
)
def test_a_bad_length_names_the_fix(name, options, fix):
    with pytest.raises(InputError, match=fix):
        generate(name, **options)


def test_success_and_tokens_are_drawn_against_length():
    def trials(*pairs):
        return [{"score": score, "prompt_tokens": tokens} for score, tokens in pairs]

    scores = {"raw": trials((0, 900), (1, 100), (0.5, 300)), "auto": [*trials((1, 8000), (1, 2000)), None]}
    report = build_report(results_of(scores, [{"category": f"{n} steps"} for n in (160, 10, 40)]))
    success, tokens = length_plots(report)
    assert [name for _, name in success.ticks] == ["10", "40", "160"]
    assert success.series[0].points == ((0, 1), (pytest.approx(0.5), 0), (1, 0))
    assert (tokens.series[1].points, tokens.levels[-1]) == (((0, 0.25), (1, 1)), "8k")
    assert "Tokens against length" in (page := html_page(report, None)) and ">8k<" in page
    assert length_plots(build_report(busy_results())) == []
