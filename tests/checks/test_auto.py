import pytest

from core.constraints import Rule, check_rules
from core.constraints.repair import repair
from core.task import Document, SearchHit
from core.tattoo import Assertion
from tests.support.lab import QUESTION, WORKING, by_schema, roles

MISCOUNTED = "237 * 34 = 8,000 bolts.\n8,000 - 1,695 = 6,305.\nSo 6,305 bolts are left."
FILLER = " ".join(f"The tide turned at marker {n} as it always does." for n in range(100))
HARBOUR = Document(
    name="harbour.md",
    text=f"Marta Oyel owns the ferry Grey Kestrel. {FILLER} Marta Oyel once saw the ferry Old Plover. "
    "The Grey Kestrel carries 140 people. The Old Plover carries 95 people.",
)


async def test_sound_working_costs_one_call_and_python_mends_the_sums(scripted):
    session = await scripted.run("auto", [MISCOUNTED])
    assert scripted.model.prompts == [QUESTION]
    assert (session.info.answer, session.info.stop_reason) == ("So 6,363 bolts are left.", "settled")


@pytest.mark.parametrize(
    "flawed",
    [
        "237 * 43 = 10,191.\nAnswer: 10,191",
        "237 * 34 = 8,058.\nAnswer: 8,058",
        "237 * 34 = 8,058.\nAnswer: 99",
    ],
)
async def test_doubtful_working_gets_a_fresh_attempt(scripted, flawed):
    session = await scripted.run("auto", [flawed, WORKING])
    assert scripted.model.prompts == [QUESTION, f"{QUESTION}\n\nSolve this step by step."]
    assert session.info.answer == "6,363"


async def test_a_last_sum_with_no_result_is_held_against_the_answer(scripted):
    session = await scripted.run("auto", ["237 * 34 = 8,000\nLeft = 8,000 - 1,695\n5,000 bolts are left."])
    assert (session.info.answer, session.info.calls) == ("6,363 bolts are left.", 1)


async def test_two_attempts_that_agree_settle_it(scripted):
    session = await scripted.run("auto", ["Answer: Paris"], prompt="What is the capital of France?")
    assert (session.info.calls, session.info.stop_reason) == (2, "settled")


async def test_free_text_is_one_call_and_is_not_called_settled(scripted):
    story = "Once there was a mill by a slow river, and nobody in the town could say who had built it."
    session = await scripted.run("auto", [story], prompt="Tell me a story.")
    assert (session.info.calls, session.info.stop_reason, session.info.answer) == (1, "completed", story)


async def test_constraints_in_a_typed_prompt_are_checked(scripted):
    prompt = 'Describe rain. Do not use the word "wet". Use at most 5 words.'
    session = await scripted.run("auto", ["Rain is wet.", "Rain falls. It goes on for ever."], prompt=prompt)
    assert (session.info.answer, session.info.calls, session.info.stop_reason) == (
        "Rain falls.",
        2,
        "settled",
    )


async def test_a_trail_of_names_leads_through_a_long_document(scripted):
    script = [
        {"fact": "Marta Oyel owns the ferry Grey Kestrel."},
        "It carries 500 people.",
        "It carries 140 people.",
    ]
    prompt = "How many people fit on the ferry that belongs to Marta Oyel?"
    session = await scripted.run("auto", script, prompt=prompt, documents=(HARBOUR,))
    assert "carries 140" in scripted.model.prompts[1] and "Plover" not in scripted.model.prompts[1]
    assert [step.verdict for step in session.steps if step.role == "support"] == ["fail", "pass"]
    assert session.info.answer == "It carries 140 people."


async def test_canned_results_are_searched_without_a_model_call(scripted):
    page = SearchHit(title="Fair", url="https://example.org/fair", text="The fair is in May.")
    session = await scripted.run("auto", ["In May."], prompt="When is the fair?", search_results=(page,))
    assert page.text in scripted.model.prompts[0] and session.info.calls == 1


@pytest.mark.parametrize(
    ("claim", "blank", "answer"),
    [
        ("There are 30 boats in all.", None, "none"),
        ("There are 31 boats in all.", None, "a1"),
        ("The harbour belongs to Otto Brand.", None, "a1"),
        ("The harbour is run by Piet Sand.", "Marta Oyel", "a1"),
        ("The person in charge is Marta Oyel.", "Marta Oyel", "none"),
        ("The ferries number more than 15.", "12", "a1"),
    ],
)
async def test_claims_are_checked_by_rule_and_then_blind(scripted, claim, blank, answer):
    prompt = "Marta Oyel runs a harbour with 12 ferries and 18 yachts, and Piet Sand sweeps it."
    prompt += " Which claim is wrong?"
    claims = (Assertion(id="a1", text=claim, author="task"),)
    session = await scripted.run("auto", [{"sentence": blank}], prompt=prompt, assertions=claims)
    assert (session.info.answer, session.info.calls) == (answer, int(blank is not None))
    assert all(claim not in sent for sent in scripted.model.prompts)


async def test_each_technique_can_be_switched_off(scripted):
    session = await scripted.run(
        "auto:redo_sums=false,check_working=false", lambda r: by_schema(r, MISCOUNTED)
    )
    assert (roles(session), session.info.answer) == (["proposer"], "So 6,305 bolts are left.")


@pytest.mark.parametrize(
    ("rule", "text", "mended"),
    [
        (Rule(kind="sentences", max=1), "Sure, here it is:\n\nOne. Two.", "One."),
        (Rule(kind="bullets", min=2, max=2), "Tips:\n1. Go\n2. Stay\n3. Rest", "- Go\n- Stay"),
        (Rule(kind="json", values=("day",)), 'It is {"Day": "Friday"}, I think.', '{"day": "Friday"}'),
        (
            Rule(kind="json", json_schema={"properties": {"n": {"type": "number"}}}),
            '{"n": "$1,200"}',
            '{"n": 1200}',
        ),
        (Rule(kind="pattern", text=r"\d{4}-\d\d"), "It ends 2011-10, sadly.", "2011-10"),
        (Rule(kind="one_of", values=("yes", "no")), "I would say yes.", "yes"),
        (Rule(kind="csv", values=("a", "b")), "| a | b |\n|--|--|\n| 1 | 2 |", "a,b\n1,2"),
        (Rule(kind="starts_with", text="Next:"), "Lunch", "Next: Lunch"),
    ],
)
def test_the_form_is_mended_by_rule(rule, text, mended):
    assert repair([rule], text) == mended
    assert check_rules([rule], mended)[0].passed


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        (Rule(kind="one_of", values=("yes", "no")), "Either yes or no."),
        (Rule(kind="include", values=("map",)), "Bring a hat."),
        (Rule(kind="words", max=2), "One long unbroken sentence."),
    ],
)
def test_mending_never_answers_for_the_model(rule, text):
    assert repair([rule], text) == text
