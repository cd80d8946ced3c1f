"""Replies in prose, scored with no scorer named. The expected scores are model-labelled."""

import json
import re
from pathlib import Path

import pytest

from core.protocols.task import Task
from tasksets.audit import audit
from tasksets.case import Case
from tasksets.files.golds import gold_of
from tasksets.files.row import Row

SHARED = Path(__file__).parents[3] / "shared"


def case_of(prompt, answer, scorer=None, locale=""):
    gold = gold_of(Row("", {"prompt": prompt, "answer": answer}), scorer)
    return Case(id="1", task=Task(prompt=prompt, locale=locale), gold=gold)


def groups():
    found = []
    for line in Path(__file__).with_name("replies.txt").read_text(encoding="utf-8").splitlines():
        mark, text = line[0], line[2:].replace("\\n", "\n")
        if mark == "?":
            found.append((*text.split(" => "), {}))
        elif mark != "#":
            found[-1][2].update(dict.fromkeys(text.split(" | "), int(mark == "+")))
    return [pytest.param(*group, id=group[1]) for group in found]


@pytest.mark.parametrize(("prompt", "answer", "replies"), groups())
def test_right_replies_pass_and_wrong_ones_do_not(prompt, answer, replies):
    case = case_of(prompt, answer)
    scores = {reply: case.score(reply) for reply in replies}
    assert {reply: score.reason for reply, score in scores.items() if score.value != replies[reply]} == {}
    assert audit(case) == []
    assert Case.restore(case.task, json.loads(json.dumps(case.gold_json()))) == case


@pytest.mark.parametrize(
    ("answer", "reply", "unclear"),
    [
        ("7", "6 or 7", True),
        ("7", "More than 7.", True),
        ("7", "No idea.", True),
        ("7", "It is 8.", False),
        ("12500", "Das sind 12.500.", True),
        ("Guinea", "Papua New Guinea", True),
        ("Guinea", "Mali", False),
        ("x + 1", "x + 2", False),
        ("x + 1", r"\boxed{x + \frac}", True),
    ],
)
def test_what_is_hedged_or_unreadable_is_unclear_and_not_wrong(answer, reply, unclear):
    score = case_of("Well?", answer).score(reply)
    assert (score.value, score.unclear) == (0, unclear)


def test_the_locale_settles_a_number_and_a_date():
    assert [case_of("Wie viel?", "12500", locale=name).score("12.500").value for name in ("de", "en")] == [
        1,
        0,
    ]
    assert case_of("Wie viel?", "8", locale="de").score("Es sind acht.").value == 1
    days = [
        case_of("When?", "2021-03-04", locale=name).score("04/03/2021") for name in ("en-GB", "en-US", "")
    ]
    assert [(score.value, score.unclear) for score in days] == [(1, False), (0, False), (0, True)]


def test_a_scale_that_the_question_names_is_a_unit():
    assert case_of("How many dozens does she eat?", "7").score("84 / 12 = 7 dozen eggs").value == 1


def test_a_fraction_is_exact_and_a_base_counts():
    assert case_of("Well?", "448/15626").score("448/15625").value == 0
    assert [case_of("Well?", "52_8", "math").score(reply).value for reply in ("52_{8}", "52_9")] == [1, 0]


@pytest.mark.skipif(not SHARED.exists(), reason="needs the outside cases")
def test_the_outside_cases():
    rows = map(json.loads, (SHARED / "cases/scoring.jsonl").read_text(encoding="utf-8").splitlines())
    for row in rows:
        assert case_of(row["prompt"], row["answer"]).score(row["reply"]).value == row["expected_score"], row


@pytest.mark.skipif(not SHARED.exists(), reason="needs the public samples")
def test_math_solutions_match_their_own_answers_and_no_altered_one():
    for line in (SHARED / "data/public/math500.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        altered = re.sub(r"\d+", lambda digits: str(int(digits[0]) + 1), row["answer"], count=1)
        answers = (row["answer"], altered if altered != row["answer"] else f"2{altered}")
        scores = [case_of(row["problem"], one, "math").score(row["solution"]).value for one in answers]
        assert scores == [1, 0], answers
