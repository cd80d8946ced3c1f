"""`auto` where the reply is a word, a code or a sorted list."""

import pytest

from core.constraints import Rule
from tools.techniques.english.rules.ordering import sorted_list

SHARE = Rule(kind="pattern", text=r"\d+%", wording='Give only a percentage, such as "40%".')
SEATS = "Of 24 seats, 18 are taken. What share is that?"


async def run(scripted, script, question, *rules, recipe="auto-rules"):
    prompt = " ".join((question, *(rule.describe() for rule in rules)))
    session = await scripted.run(recipe, script, prompt=prompt, constraints=rules)
    return session, [request.messages[-1].content for request in scripted.model.requests]


async def test_the_answer_is_lifted_from_a_sentence_written_without_the_rules(scripted):
    session, asked = await run(scripted, ["18 / 24 = 0.75, so it is 75%."], SEATS, SHARE)
    assert asked == [SEATS]
    assert (session.info.answer, session.info.stop_reason) == ("75%", "settled")


@pytest.mark.parametrize("sketch", ["Most of them.", "Either 25% or 70%."])
async def test_a_sketch_with_no_single_answer_is_not_shown_again(scripted, sketch):
    session, asked = await run(scripted, [sketch, "75%"], SEATS, SHARE)
    assert (session.info.answer, asked[1]) == ("75%", f"{SEATS} {SHARE.describe()}")


async def test_under_a_word_limit_the_proposer_reads_the_sketch(scripted):
    rule, sketch = Rule(kind="words", max=2), "The cheaper quote is the one from Belk."
    session, asked = await run(scripted, [sketch, "Belk"], "Arno asks $9 and Belk $7. Who is cheaper?", rule)
    assert asked[1].startswith(sketch) and session.info.answer == "Belk"


@pytest.mark.parametrize(
    ("question", "rules", "replies"),
    [
        (SEATS, [SHARE], ["40%", "75%"]),
        (
            "Pick one.",
            [Rule(kind="starts_with", text="Pick"), Rule(kind="words", max=2)],
            ["pick", "Pick oak"],
        ),
        ("The rate is 40%. What is it?", [SHARE], ["40%"]),
    ],
)
async def test_a_copy_of_the_rule_is_no_answer_unless_the_task_has_it_too(scripted, question, rules, replies):
    session, asked = await run(scripted, replies, question, *rules, recipe="auto-rules:sketch_first=false")
    assert (session.info.answer, len(asked)) == (replies[-1], len(replies))


async def test_a_sorted_list_is_offered_as_a_note_and_the_model_answers(scripted):
    rule = Rule(kind="pattern", text=r"\d+(;\d+)+", wording="Join them with semicolons.")
    question = "Sort from largest to smallest: 15, 61, 8."
    session, asked = await run(scripted, ["61;15;8"], question, rule)
    assert (session.info.answer, asked) == ("61;15;8", [f"61, 15, 8\n\n{question} {rule.describe()}"])


@pytest.mark.parametrize(
    ("text", "ordered"),
    [
        ("List 12, -5 and 9.5 in rising order.", "-5, 9.5, 12"),
        ("Sort from Z to A: fig, pear, apple", "pear, fig, apple"),
        ("Sort in ascending order: 1,200, 35, 4,100, 7.", "7, 35, 1,200, 4,100"),
        ("Sort in ascending order of size, not value: -5, 3, 1.", None),
        ("Sort only the even ones in ascending order: 3, 8, 2.", None),
        ("Sort alphabetically by surname: Ann, Bo, Cy.", None),
        ("Sort alphabetically: New York, Bath, Rome, Ely.", None),
        ("Are 3, 1 and 2 in ascending order?", None),
        ("Sort 3, 1, 2 and also 9, 7, 8 in ascending order.", None),
        ("Order 3, 1 and 2 of the cakes.", None),
    ],
)
def test_only_a_plain_list_is_sorted(text, ordered):
    assert (sorted_list(text) or None) == ordered
