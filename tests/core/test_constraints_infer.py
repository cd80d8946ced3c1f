import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.constraints import Rule, infer_rules

GSM8K = Path(__file__).parents[3] / "shared/data/gsm8k_sample.jsonl"


def rule(kind, **fields):
    return Rule(kind=kind, **fields)


@pytest.mark.parametrize(
    ("prompt", "rules"),
    [
        ("Describe rain in at most 40 words.", [rule("words", max=40)]),
        ("Why is the sky blue? Keep it under 30 words.", [rule("words", max=29)]),
        ("Explain tides in 50 words or fewer.", [rule("words", max=50)]),
        ("Explain tides. Do not exceed 25 words.", [rule("words", max=25)]),
        ("Explain tides, but don't use more than 25 words.", [rule("words", max=25)]),
        ("Write between 20 and 30 words on owls.", [rule("words", min=20, max=30)]),
        ("In two sentences, explain tides.", [rule("sentences", exactly=2)]),
        ("In one sentence, what is a tide?", [rule("sentences", exactly=1)]),
        ("What is a tide, in at most 20 words?", [rule("words", max=20)]),
        ("Give exactly three bullet points on tea.", [rule("bullets", exactly=3)]),
        ("Describe tea. Do not use the word 'leaf'.", [rule("exclude", values=["leaf"])]),
        ('Describe tea without using the words "hot" or "cup".', [rule("exclude", values=["hot", "cup"])]),
        ("Describe tea. Include the words steam and kettle.", [rule("include", values=["steam", "kettle"])]),
        ('Use the word "tea" at least twice.', [rule("frequency", text="tea", min=2)]),
        ("Write a haiku, all lowercase, with no commas.", [rule("lowercase"), rule("no_commas")]),
        ("Reply in JSON with keys a and b", [rule("json", values=["a", "b"])]),
        ("Reply in JSON with keys a and b, and nothing else.", [rule("json", values=["a", "b"])]),
        ('Write a note. End with "Any questions?"', [rule("ends_with", text="Any questions?")]),
        ('Write a note that ends with "Bye".', [rule("ends_with", text="Bye")]),
        ('Write a note and start with the word "Dear".', [rule("starts_with", text="Dear")]),
        ("Is it wet? Answer only yes or no.", [rule("one_of", values=["yes", "no"])]),
    ],
)
def test_a_plain_constraint_is_picked_up(prompt, rules):
    assert list(infer_rules(prompt)) == rules


@pytest.mark.parametrize(
    "prompt",
    [
        "Ann writes at most 40 words a minute. How long does a page take?",
        "Tom must write exactly 3 paragraphs. He writes 2 lines a day.",
        "Write down how long it takes to type at least 500 words.",
        "Give the time Ann needs to type at least 500 words.",
        "Write three poems with at most 10 words each.",
        "Make each bullet at most 10 words.",
        "Write an essay of about 300 words.",
        "Write a 300-word essay.",
        "Summarise these 3 paragraphs.",
        'Explain the sign "Reply in at most 5 words".',
        "Explain this:\n```\nReply in JSON\n```",
        "Write a function that returns data as JSON.",
        "Explain what to use JSON for.",
        "Do not use JSON.",
        "Do not write in all caps.",
        "Write a story with the names in capital letters.",
        "Give the number with no commas.",
        "If it is long, reply in one sentence.",
        'End with "Answer: <number>".',
        'List five words that end with "ing".',
        "Write one sentence. Then write exactly three sentences.",
        "Describe a triangle drawn with three lines.",
        "No line may have more than 8 words.",
    ],
)
def test_nothing_is_inferred_from_a_story_or_a_doubtful_phrase(prompt):
    assert infer_rules(prompt) == ()


@pytest.mark.skipif(not GSM8K.exists(), reason="needs the GSM8K sample")
def test_nothing_is_inferred_from_word_problems():
    questions = [json.loads(line)["question"] for line in GSM8K.read_text().splitlines()]
    assert [question for question in questions if infer_rules(question)] == []


BOUNDS = {
    "exactly": (0, 0),
    "at most": (None, 0),
    "fewer than": (None, -1),
    "at least": (0, None),
    "more than": (1, None),
}


@given(st.sampled_from(sorted(BOUNDS)), st.integers(2, 999), st.sampled_from(["words", "sentences"]))
def test_an_amount_gives_its_bounds_and_its_wording_gives_them_back(relation, count, kind):
    (rule,) = infer_rules(f"Use {relation} {count} {kind}.")
    low, high = (None if offset is None else count + offset for offset in BOUNDS[relation])
    assert (rule.kind, rule.min, rule.max) == (kind, low, high)
    assert list(infer_rules(rule.describe())) == [rule]
