"""Replies in prose, scored with no scorer named. The expected scores are model-labelled."""

import json
import re
from pathlib import Path

import pytest

from core.basics.errors import ServerError
from core.model.base import Reply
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
            found[-1][2].update(dict.fromkeys(text.split(" | "), mark))
    return [pytest.param(*group, id=group[1]) for group in found]


@pytest.mark.parametrize(("prompt", "answer", "replies"), groups())
def test_right_replies_pass_and_wrong_ones_do_not(prompt, answer, replies):
    case = case_of(prompt, answer)
    scores = {reply: case.score(reply) for reply in replies}
    marks = {reply: "+" if one.value else "-~" if one.unclear else "-" for reply, one in scores.items()}
    assert {reply: scores[reply].reason for reply in replies if replies[reply] not in marks[reply]} == {}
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


class Reader:
    def __init__(self, picked):
        self.picked, self.prompts = picked, []

    async def chat(self, request, emit):
        self.prompts.append(request.messages[0].content)
        if self.picked is None:
            raise ServerError("It is down.")
        return Reply(text=json.dumps({"answer": self.picked}))


@pytest.mark.parametrize(
    ("answer", "reply", "picked", "expected"),
    [
        ("731", "She pockets 731.", "731", 1),
        ("-731", "That is a gain of 731.", "-731", None),
        ("731", "That is a loss of 731.", "-731", 0),
        ("0", "There are none.", "0", 1),
        ("yes", "Absolutely.", "yes", 1),
        ("731", "I am stumped.", "731", None),
        ("731", "A loss of 731.", "undecided", None),
        ("731", "A loss of 731.", None, None),
        ("731", "730 or 731 marbles", "731", None),
        ("Oslo", "Either Bergen or Oslo.", "Oslo", None),
    ],
)
async def test_a_model_picks_the_answer_out_and_python_compares(answer, reply, picked, expected):
    case = case_of("Well?", answer)
    score = await case.judge(reply, Reader(picked), "tiny")
    assert case.score(reply).unclear
    assert (score.value, score.unclear) == (expected or 0, expected is None)
    assert score.decided_by == ("" if expected is None else "read by tiny")


@pytest.mark.parametrize(("answers", "reply"), [(("5", "6"), "I lack 5."), (("yes", "no"), "Quite so.")])
async def test_the_reader_is_asked_the_same_whatever_the_gold(answers, reply):
    reader = Reader("undecided")
    for answer in answers:
        await case_of("Well?", answer).judge(reply, reader, "tiny")
        await case_of("Well?", answer).judge(answer, reader, "tiny")
    first, second = reader.prompts
    assert first == second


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
    assert case_of("How many dozens of eggs does she eat?", "7").score("84 / 12 = 7 dozen eggs").value == 1


@pytest.mark.parametrize(
    "rest",
    [
        " divisors of 196.",
        ".\n\n[asy]\ndot((9,8));\n[/asy]",
        ".\n\nNote: it holds for $n>0$, which one could go on to prove in the same way by induction.",
    ],
)
def test_numbers_after_a_stated_answer_that_are_no_results_leave_it_standing(rest):
    assert (
        case_of("How many divisors has 196?", "9", "math").score(rf"There are $\boxed{{9}}${rest}").value == 1
    )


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
