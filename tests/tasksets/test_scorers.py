import json

import pytest

from core.basics.errors import InputError, ServerError
from core.constraints import Rule
from core.model.base import Reply
from core.protocols.task import Task
from core.protocols.tool import EndState
from tasksets.audit import audit
from tasksets.case import Case
from tasksets.scorers import (
    ChoiceGold,
    CustomGold,
    FieldsGold,
    Job,
    JudgeGold,
    KeywordsGold,
    NumberGold,
    RulesGold,
    ScheduleGold,
    SchemaGold,
    TextGold,
    register_scorer,
)

PROMPT = "Is it 192, Paris or (B)? Think it through."


def case(gold, *rules, **fields):
    return Case(id="1", task=Task(prompt=PROMPT, constraints=rules), gold=gold, **fields)


BIRDS = {"A": "The jay is second", "B": "The quail is second", "C": "The falcon is second"}
JOBS = (
    Job(name="mix", duration=2, uses=("oven",)),
    Job(name="bake", duration=3, after=("mix",)),
    Job(name="dry", duration=1, uses=("oven",)),
    Job(name="pack", duration=1),
)
# Each gold, the answers that score 1, and the answers that score 0.
GOLDS = [
    (
        NumberGold(value=192),
        ["192.0", "12 * 16 = 192 m².", r"\boxed{192}"],
        ["1920", "-192", "192 or 96", "192 / 2 = 96"],
    ),
    (NumberGold(value="3.14", tolerance=0.01), ["3.15"], ["3.16"]),
    (NumberGold(value="1/3"), ["0.3333", r"\frac{2}{6}"], ["0.3"]),
    (NumberGold(value=10**40 + 1), [f"{10**40 + 1:,}"], [str(10**40)]),
    (NumberGold(value=900, unit="kg"), ["900", "900 kilograms", "0.9 tonnes"], ["900 g", "900 km"]),
    (
        ChoiceGold(value="B", options=BIRDS),
        [
            "b",
            "(B)",
            "B) The quail is second",
            "B. The quail is second",
            "Option B",
            "The quail is second.",
            "(A) fails and (C) fails. So it is (B).",
            "It is (B), not (A).",
            "The answer is B because A is wrong.",
            "(A) The jay is second: no\n(B) The quail is second: yes\nAnswer: B",
            "A quail sits there. I pick B.",
        ],
        [
            "A",
            "A or B",
            "(A) (B) (C)",
            "A, B",
            "A\nB\nC",
            "Not (B).",
            "(B) is tempting. The answer is (C).",
            "(A) The jay is second\n(C) The falcon is second\n(B) The quail is second",
            "B or D",
            "Either (B) or (C).",
        ],
    ),
    (
        ChoiceGold(value="no", options={"yes": "", "no": ""}),
        ["No.", "No, it does not hold.", "Answer: no"],
        ["yes", "yes or no", "I have no idea.", "Yes, there is no doubt."],
    ),
    (
        TextGold(value="Paris", aliases=("City of Light",)),
        [
            "paris.",
            "It is **Paris**.",
            "the city of light",
            "It is Paris, not Lyon.",
            "Paris. It lies on the Seine.",
            "Let me think. Paris.",
        ],
        [
            "Parisian",
            "Paris, Texas",
            "Paris or Lyon",
            "Lyon, Paris, Nice",
            "Lyon\nParis",
            "It is not Paris.",
            "Lyon and Paris",
            "Paris is big. The answer is Lyon.",
            "Paris is big. So it is Lyon.",
            "It is Paris. Or maybe Lyon.",
            "The answer is Lyon, Paris, Nice",
            "It could be Paris, but it might be Lyon.",
            "I first thought of Paris. The capital is Lyon.",
        ],
    ),
    (
        TextGold(value="Ann", rivals=("Bo", "Ann Lee")),
        ["It is Ann because Bo lies."],
        ["Ann and Bo did it.", "Ann Lee"],
    ),
    (TextGold(value="a b c", exact=True), ["A b c."], ["b c", "a b c d"]),
    (TextGold(value="C++"), ["It is C++."], ["C", "C#"]),
    (
        FieldsGold(fields={"x": 3, "full_name": "Ann Lee"}, partial=False),
        [
            'Here: {"X": "3", "full name": "ann lee"}',
            "x = 3, full name = Ann Lee.",
            "x: 3\nfull_name: Ann Lee",
        ],
        ["x = 30, full name = Ann Lee", "x = 3 or 4, full name = Ann Lee", '{"x": 3}', "3 Ann Lee"],
    ),
    (SchemaGold(json_schema={"type": "object", "required": ["a"]}), ['{"a": 1}'], ["{}", 'So {"a": 1}']),
    (
        KeywordsGold(groups=(("3060", "profit"),)),
        ["Profit: $3,060."],
        ["profit 30600", "profit 3060.5", "profit 13,060"],
    ),
    (
        KeywordsGold(groups=(("900 kg",), ("900 kilograms",)), mode="any"),
        ["900kg"],
        ["1900 kg", "1,900 kg", "900 kg or 800 kg", "It is not 900 kg."],
    ),
    (
        KeywordsGold(
            groups=(("casey",),), negative_patterns=("no solution",), conclusion_patterns=("casey did",)
        ),
        ["Casey did it."],
        ["Casey did it, or there is no solution.", "Casey did it." + " Well." * 50],
    ),
    (
        ScheduleGold(jobs=JOBS, deadline=5, workers=2),
        [
            "mix: 0, bake: 2, dry: 2, pack: 0",
            '{"mix": 0, "bake": 2, "dry": 4, "pack": 3}',
            "- Mix starts at 0\n- Bake starts at hour 2\n- Dry: 3-4\n- Pack = 1",
        ],
        [
            "mix: 0, bake: 1, dry: 2, pack: 0",
            "mix: 0, bake: 3, dry: 2, pack: 0",
            "mix: 0, bake: 2, dry: 1, pack: 0",
            "mix: 0, bake: 2, dry: 2, pack: 2",
            "mix: 0, bake: 2, dry: 2",
            "mix: -1, bake: 2, dry: 2, pack: 0",
        ],
    ),
]


@pytest.mark.parametrize(("gold", "good", "bad"), GOLDS)
def test_right_answers_score_one_and_the_rest_zero(gold, good, bad):
    scored = case(gold)
    bad = [*bad, None, " ", PROMPT, f"Sure! {PROMPT}", PROMPT.upper(), "Sure: " + PROMPT.replace(" ", "\n")]
    assert [answer for answer in good if scored.score(answer).value != 1] == []
    assert [answer for answer in bad if scored.score(answer).value != 0] == []
    assert audit(scored) == []
    assert Case.restore(scored.task, json.loads(json.dumps(scored.gold_json()))) == scored


def test_fields_and_keyword_groups_give_partial_credit():
    fields = case(FieldsGold(fields={"x": 1, "y": 2})).score("x = 1, y = 3")
    assert (fields.value, fields.level) == (0.5, 1)
    assert 'y is "3", expected "2"' in fields.reason
    assert case(KeywordsGold(groups=(("a1",), ("b2",)))).score("a1").value == 0.5


def test_right_content_with_a_broken_rule_is_partial():
    short = case(NumberGold(value=7), Rule(kind="words", max=1))
    scores = [short.score(answer) for answer in ("7", "It is 7", "It is 8")]
    assert [score.value for score in scores] == [1, 0.5, 0]
    assert scores[1].failure == "broken constraint"


def test_rules_score_the_share_kept_and_never_an_echo():
    rules = case(RulesGold(), Rule(kind="words", max=50), Rule(kind="exclude", values=("rain",)))
    answers = ("Sun shines.", "rain falls", "", "...", PROMPT, f"Sure: {PROMPT}")
    assert [rules.score(answer).value for answer in answers] == [1, 0.5, 0, 0, 0, 0]
    assert case(RulesGold(), Rule(kind="json")).score("prose").failure == "format collapse"


def test_the_lenient_score_keeps_its_faults_and_the_audit_names_them():
    lenient = case(KeywordsGold(groups=(("192",),), mode="lenient"))
    assert lenient.score("1920").value == 1
    assert audit(lenient) == ["The echoed prompt scores 1.", 'The wrong answer "1920" scores 1.']


def test_the_audit_finds_a_failing_gold_and_a_missing_passage():
    broken = case(RulesGold(reference="Too Loud"), Rule(kind="lowercase"), gold_passages=("Not there.",))
    passage, gold = audit(broken)
    assert "Not there." in passage
    assert gold.startswith("The gold answer scores 0.")


def test_a_users_scorer(monkeypatch):
    monkeypatch.setattr("tasksets.scorers.custom._registered", {})
    scored = case(CustomGold(name="length", expected="abcd"))
    with pytest.raises(InputError, match="not registered"):
        scored.score("ab")
    register_scorer("length", lambda answer, expected: (len(answer) / len(expected), "By length."))
    assert (scored.score("ab").value, scored.score("ab").reason) == (0.5, "By length.")
    with pytest.raises(InputError, match="from 0 to 1"):
        scored.score("abcdefgh")
    with pytest.raises(InputError, match="not built in"):
        register_scorer("number", lambda answer, expected: 1)


class Judge:
    def __init__(self, *replies):
        self.replies = list(replies)

    async def chat(self, request, emit):
        return Reply(text=self.replies.pop(0))


async def test_a_model_judge_is_labelled_and_its_failure_is_not_a_score():
    judged = case(JudgeGold(reference="Names the capital."))
    score = await judged.judge("Paris", Judge("?", '{"reason": "It does.", "verdict": "right"}'), "tiny")
    assert (score.value, score.by_model, judged.needs_judge) == (1, True, True)
    assert (await judged.judge("", Judge(), "tiny")).value == 0
    with pytest.raises(ServerError, match="no usable verdict"):
        await judged.judge("Paris", Judge("?", "?"), "tiny")
    with pytest.raises(InputError, match="model judge"):
        judged.score("Paris")


@pytest.mark.parametrize(
    ("made", "changes", "outcome"),
    [("plan", True, "right"), ("other", True, "changed the wrong thing"), ("other", False, "did nothing")],
)
def test_an_end_state_scorer_sees_the_folder_whatever_the_answer(tmp_path, made, changes, outcome):
    register_scorer("left-behind", lambda answer, expected, folder: (folder / expected).exists())
    scored = case(CustomGold(name="left-behind", expected="plan"))
    (tmp_path / made).touch()
    score = scored.score(None, EndState(tmp_path, [{"changes": changes, "error": None}]))
    assert (score.failure or "right", score.measures[outcome]) == (outcome, (1,))
    assert audit(scored) == []
