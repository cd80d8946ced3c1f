"""The scorers that follow a benchmark's own, and the process that compares mathematics."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.model.base import ToolSpec
from core.protocols.task import Task
from tasksets.case import Case
from tasksets.scorers import CallsGold, IfevalGold, OverlapGold, equivalence
from tasksets.scorers.ifeval import Instruction
from tasksets.scorers.instructions import FOLLOWS
from tasksets.upgrade import upgraded

TASK = Task(prompt="Well?")


@pytest.mark.parametrize(
    ("kind", "gold", "reply", "exact", "f1"),
    [
        ("squad", "the Eldwick mill", "Eldwick Mill.", 1, 1),
        ("squad", "the Eldwick mill", "It was a mill", 0, 0.4),
        ("squad", "the Eldwick mill", "I read it twice.\nAnswer: old works", 1, 1),
        ("squad", "", "Unanswerable.", 1, 1),
        ("squad", "", "", 0, 0),
        ("musique", "yes", "yes it is", 0, 0.5),
        ("hotpotqa", "yes", "yes it is", 0, 0),
    ],
)
def test_exact_match_and_f1(kind, gold, reply, exact, f1):
    score = Case(id="1", task=TASK, gold=OverlapGold(kind=kind, value=gold, aliases=("old works",))).score(
        reply
    )
    holds = exact or reply == "yes it is"
    assert score.measures == {"exact_match": (exact,), "f1": (f1,), "holds_the_answer": (holds,)}
    assert score.value == exact


ENGLISH = "the weather is fine and we are going for a walk"
# Each kind with its arguments, a reply that follows it and one that does not.
INSTRUCTIONS = {
    "capital_word_frequency": (
        {"capital_relation": "at least", "capital_frequency": 2},
        "I DO.",
        "WELL-MADE it",
    ),
    "constrained_response": ({}, "Well. My answer is no.", "my answer is no."),
    "end_checker": ({"end_phrase": "Bye now."}, '"So. bye NOW."', "Bye now. Ok"),
    "english_capital": ({}, ENGLISH.upper(), ENGLISH),
    "english_lowercase": ({}, ENGLISH, "das wetter ist schön und wir gehen spazieren"),
    "existence": ({"keywords": ["cat"]}, "Concatenate", "dog"),
    "forbidden_words": ({"forbidden_words": ["cat"]}, "Concatenate", "A Cat."),
    "frequency": ({"keyword": "on", "relation": "less than", "frequency": 2}, "on", "onion"),
    "json_format": ({}, "```json\n[1]\n```", "So: [1]"),
    "letter_frequency": ({"letter": "#", "let_relation": "at least", "let_frequency": 2}, "#a #b", "#a"),
    "multiple_sections": ({"section_spliter": "Part", "num_sections": 2}, "Part 1 Part 1", "Part 1 part 2"),
    "no_comma": ({}, "a，b", "a, b"),
    "nth_paragraph_first_word": (
        {"first_word": "so", "nth_paragraph": 2, "num_paragraphs": 2},
        'a\n\n"So, b',
        "a\n\n*So* b",
    ),
    "number_bullet_lists": ({"num_bullets": 2}, "* a\n---", "* a\n**b**"),
    "number_highlighted_sections": ({"num_highlights": 2}, "*a* **b**", "*a* * *"),
    "number_paragraphs": ({"num_paragraphs": 2}, "a *** a ***", "a *** *** b"),
    "number_placeholders": ({"num_placeholders": 2}, "[a] []", "[a] [b"),
    "number_sentences": (
        {"relation": "less than", "num_sentences": 2},
        "Dr. Lee came\nAnd left.",
        "Go. Now.",
    ),
    "number_words": ({"relation": "at least", "num_words": 2}, "don't", "dont"),
    "postscript": ({"postscript_marker": "P.S."}, "a p. s. b", "PS b"),
    "quotation": ({}, '"a"', "“a”"),
    "repeat_prompt": ({"prompt_to_repeat": "Well?"}, "well?", '"Well?"'),
    "response_language": ({"language": "en"}, ENGLISH, "das Wetter ist schön und wir gehen spazieren"),
    "title": ({}, "<<A>>", "<< >>"),
    "two_responses": ({}, "a ****** b", "a ****** a"),
}


def ifeval(*names):
    instructions = tuple(Instruction(name=name, arguments=INSTRUCTIONS[name][0]) for name in names)
    return Case(id="1", task=TASK, gold=IfevalGold(instructions=instructions))


@pytest.mark.parametrize("name", FOLLOWS)
def test_each_instruction(name):
    case = ifeval(name)
    assert [case.score(reply).value for reply in (*INSTRUCTIONS[name][1:], "")] == [1, 0, 0]


def test_strict_and_loose_by_prompt_and_by_instruction():
    assert ifeval("no_comma", "title").score("Sure, here:\n<<A>>").measures == {
        "prompt_strict": (0,),
        "instruction_strict": (0, 1),
        "prompt_loose": (1,),
        "instruction_loose": (1, 1),
    }


def test_rules_reach_the_task_only_when_given_and_change_no_score():
    case = ifeval("existence")
    given = case.with_rules_given()
    assert (case.task.constraints, [rule.kind for rule in given.task.constraints]) == ((), ["include"])
    assert given.score("Concatenate").value == 1


@pytest.mark.parametrize("name", sorted(set(FOLLOWS) - {"response_language"}))
def test_an_old_gold_gets_its_instructions_back_from_its_rules(name):
    case = ifeval(name, "title").with_rules_given()
    old = Case.restore(case.task, {"id": "1", "gold": {"kind": "rules"}})
    assert upgraded([old], [], "mine.jsonl", inferred=True) == [case]


def test_a_users_own_rules_stay_rules():
    old = Case.restore(ifeval("no_comma").with_rules_given().task, {"id": "1", "gold": {"kind": "rules"}})
    assert upgraded([old], [], "mine.jsonl", inferred=True) == [old]


PROPERTIES = {
    "city": {"type": "string"},
    "days": {"type": "integer"},
    "rate": {"type": "number"},
    "stops": {"type": "array", "items": {"type": "string"}},
    "room": {"type": "object"},
}
BOOK = ToolSpec(name="trip.book", description="", parameters={"properties": PROPERTIES, "required": ["city"]})
ACCEPTED = {
    "city": ["New York", "NYC"],
    "days": [1],
    "rate": ["", 2.0],
    "stops": ["", ["Leeds", "York"]],
    "room": ["", {"beds": [2], "view": ["sea", ""]}],
}


def called(expected, *arguments, name="trip.book"):
    gold = CallsGold(calls=tuple({"trip.book": accepted} for accepted in expected))
    reply = json.dumps([{"name": name, "arguments": one} for one in arguments]) if arguments else "I cannot."
    return Case(id="1", task=TASK.replace(functions=(BOOK,)), gold=gold).score(reply).value


@pytest.mark.parametrize(
    ("change", "score"),
    [
        ({"city": "new-york."}, 1),
        ({"rate": 2}, 1),
        ({"stops": ["LEEDS", "york"]}, 1),
        ({"room": {"beds": 2}}, 1),
        ({"city": "York"}, 0),
        ({"days": 1.0}, 0),
        ({"days": "1"}, 0),
        ({"days": True}, 0),
        ({"stops": ["York", "Leeds"]}, 0),
        ({"room": {"view": "sea"}}, 0),
        ({"pets": 1}, 0),
    ],
)
def test_arguments(change, score):
    assert called([ACCEPTED], {"city": "NYC", "days": 1} | change) == score


def test_which_calls_are_made():
    leeds, york = {"city": "Leeds"}, {"city": "York"}
    both = [{"city": ["Leeds"]}, {"city": ["York"]}]
    assert [called(both, *calls) for calls in ((york, leeds), (york, york), (york,), ())] == [1, 0, 0, 0]
    assert [called([]), called([], york), called([ACCEPTED], {"city": "NYC"})] == [1, 0, 0]
    assert [called(both[1:], york, name=name) for name in ("trip_book", "book")] == [1, 0]


def test_a_runaway_is_ended_off_the_main_thread_and_the_next_reply_is_compared(monkeypatch):
    monkeypatch.setattr(equivalence, "SECONDS", 1.0)
    equivalence._worker.stop()
    with ThreadPoolExecutor() as pool:
        assert pool.submit(equivalence.equivalent, "1", "9^{9^{9^9}}").result() is None
    monkeypatch.undo()
    assert equivalence.equivalent("2q", "q + q") is True


def run(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


def test_no_text_is_evaluated_as_python():
    done = run(
        "from tasksets.scorers.math_worker import _forbid_python; _forbid_python()\n"
        "import sympy; print(sympy.Number('1.5') * 2); sympy.sympify('print(77)')"
    )
    assert (float(done.stdout), "not a numeral" in done.stderr) == (3, True)


def test_plain_numbers_need_no_math_verify(monkeypatch):
    from tasksets.scorers import MathGold

    monkeypatch.setattr(equivalence._worker, "ask", None)
    case = Case(id="1", task=TASK, gold=MathGold(value=r"\frac{3}{4}"))
    assert [case.score(reply).value for reply in ("So 3 / 4 = 0.75", r"\boxed{\frac12}")] == [1, 0]


def test_a_quoted_source_does_not_hold_the_answer_for_a_reply():
    case = Case(id="1", task=TASK, gold=OverlapGold(kind="hotpotqa", value="Ghent"))
    reply = "Answer: Porto\n\nSources:\n- Ada [1]: She left Ghent for Porto."
    assert case.score(reply).measures["holds_the_answer"] == (0,)
    assert case.score("She was born in Ghent, it seems.").measures["holds_the_answer"] == (1,)
