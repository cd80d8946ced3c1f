"""Replies in prose, scored with no scorer named. The expected scores are model-labelled."""

import json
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
