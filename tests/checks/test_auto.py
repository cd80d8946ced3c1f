"""`auto` on questions, word problems and rules."""

import pytest

from core.constraints import Rule
from core.model.base import Message, Reply
from core.protocols.task import SearchHit
from core.text.document import Document
from tests.support.lab import QUESTION, WORKING, by_schema, roles
from tools.techniques.english.sums.asides import aside_in

MISCOUNTED = "237 * 34 = 8,000 bolts.\n8,000 - 1,695 = 6,305.\nSo 6,305 bolts are left."
FIELDS = (Rule(kind="json", values=("fee", "status")),)


def asked(scripted):
    return [request.messages[-1].content for request in scripted.model.requests]


async def test_sound_working_costs_one_call_and_python_mends_the_sums(scripted):
    session = await scripted.run("auto-rules", [MISCOUNTED])
    assert asked(scripted) == [QUESTION]
    assert [message.role for message in scripted.model.requests[0].messages] == ["user", "assistant"] * 2 + [
        "user"
    ]
    assert (session.info.answer, session.info.stop_reason) == ("So 6,363 bolts are left.", "settled")


@pytest.mark.parametrize(
    "flawed",
    [
        "237 * 43 = 10,191.\nAnswer: 10,191",
        "237 * 34 = 8,058.\nAnswer: 8,058",
        "237 * 34 = 8,058.\nAnswer: 99",
        Reply(text="237 * 34 =", finish="length"),
    ],
)
async def test_doubtful_working_gets_a_fresh_and_warmer_attempt(scripted, flawed):
    session = await scripted.run("auto-rules", [flawed, WORKING])
    first, second = scripted.model.requests
    assert first.messages == second.messages and first.options.temperature < second.options.temperature
    assert session.info.answer == "6,363"


async def test_a_second_opinion_outvotes_a_working_that_only_looks_sound(scripted):
    added = "237 * 34 = 8,058.\n8,058 + 1,695 = 9,753.\nAnswer: 9,753"
    session = await scripted.run("auto-rules:second_opinion=true", [added, WORKING])
    assert (session.info.answer, session.info.calls) == ("6,363", 3)


async def test_a_working_that_uses_a_number_twice_needs_a_second_opinion(scripted):
    twice = "237 * 34 = 8,058.\n1,695 * 34 = 57,630.\n57,630 - 8,058 = 49,572.\nAnswer: 49,572"
    session = await scripted.run("auto-rules", [twice, WORKING])
    assert (session.info.answer, session.info.calls) == ("6,363", 2)


async def test_two_uneven_divisions_do_not_outvote_a_sound_working(scripted):
    prompt = "117 boats share 593,190 kg. Each keeps 386 kg. How many kilograms does one sell?"
    uneven = "593,190 - 386 = 592,804\n592,804 / 117 = 5\nAnswer: 5"
    sound = "386 * 117 = 45,162\n593,190 - 45,162 = 548,028\n548,028 / 117 = 4,684\nAnswer: 4,684"
    assert (await scripted.run("auto-rules", [uneven, sound, uneven], prompt=prompt)).info.answer == "4,684"


async def test_with_small_numbers_the_model_gets_the_bare_task(scripted):
    prompt = "Jo has 3 pens, and Al has twice as many. How many have they?"
    session = await scripted.run("auto-rules", ["Al has 2 * 3 = 6.\n3 + 6 = 9.\nAnswer: 9"], prompt=prompt)
    assert scripted.model.prompts == [prompt, prompt] and session.info.stop_reason == "settled"


async def test_refusals_do_not_agree_and_the_next_attempt_is_asked_for_working(scripted):
    prompt, refusal = "Jo has 3 pens and buys 4. How many has she?", "I cannot do sums."
    session = await scripted.run("auto-rules", [refusal, refusal, "3 + 4 = 7\nAnswer: 7"], prompt=prompt)
    assert asked(scripted)[1].endswith("Work it out step by step.")
    assert (session.info.answer, session.info.calls) == ("7", 3)


async def test_a_boxed_price_loses_its_latex_escape(scripted):
    session = await scripted.run("auto-rules", ["237 * 34 = 8,058\n8,058 - 1,695 = 6,363\n\\boxed{\\$6,363}"])
    assert session.info.answer == "$6,363"


@pytest.mark.parametrize(
    "flawed",
    [
        "237 * 34 = 8,058\nLeft = 8,058 - 1,695\n5,000 bolts are left.",
        "8,058 - 16,950 = -8,892\nAnswer: -8,892",
    ],
)
async def test_a_missing_result_or_a_miscopied_number_is_tried_again_and_not_guessed(scripted, flawed):
    session = await scripted.run("auto-rules", [flawed, WORKING])
    assert (session.info.answer, session.info.calls) == ("6,363", 2)


ASIDE = QUESTION.replace(" How", " The mill is 140 years old. How")


async def test_a_working_that_leaves_an_aside_out_is_sound(scripted):
    session = await scripted.run("auto-rules", [WORKING], prompt=ASIDE)
    assert (asked(scripted), session.info.stop_reason) == ([ASIDE], "settled")


@pytest.mark.parametrize(("word", "goal"), [("No", QUESTION), ("Yes", ASIDE), ("Hard to say", ASIDE)])
async def test_only_the_model_can_take_an_aside_out_of_the_goal(scripted, word, goal):
    used = "237 * 34 = 8,058\n8,058 - 1,695 - 140 = 6,223\nAnswer: 6,223"
    session = await scripted.run("auto-rules", [used, word, used if goal == ASIDE else WORKING], prompt=ASIDE)
    first, question, second = asked(scripted)
    assert (first, second) == (ASIDE, goal) and '"The mill is 140 years old."' in question
    assert (session.info.answer, session.info.stop_reason) == (
        "6,223" if goal == ASIDE else "6,363",
        "settled",
    )


@pytest.mark.parametrize(
    "story",
    [
        "A pump lifts 40 litres a minute. It holds 9 litres. It runs for 3 hours. How many litres?",
        "A club spent $40 and $25. It has 12 members. Each pays $9. How much is left?",
        "Sam feeds 2 cats and 3 dogs. He has 30 hens. Each animal eats once. How many meals are there?",
        "Jo has 5 apples and 2 plums. She has 3 pears. How many fruits has she?",
        "A wall is 9 feet by 4 feet. The door is 30 inches wide. How many feet are left?",
        "A shop sold 4 hats and 9 caps. It then sold 6 scarves. How many hats and caps were sold?",
    ],
)
def test_a_sentence_that_may_matter_is_no_aside(story):
    assert aside_in(story) == ""


async def test_two_attempts_that_agree_settle_it(scripted):
    session = await scripted.run("auto-rules", ["Answer: Paris"], prompt="What is the capital of France?")
    assert scripted.model.prompts[0] == "What is the capital of France?"
    assert (session.info.calls, session.info.stop_reason) == (2, "settled")


async def test_free_text_is_one_call_and_is_not_called_settled(scripted):
    story = "Once there was a mill by a slow river, and nobody in the town could say who had built it."
    session = await scripted.run("auto-rules", [story], prompt="Tell me a story.")
    assert (session.info.calls, session.info.stop_reason, session.info.answer) == (1, "completed", story)


async def test_constraints_in_a_typed_prompt_are_checked(scripted):
    prompt = 'Describe rain. Do not use the word "wet". Use at most 5 words.'
    session = await scripted.run("auto-rules", ["Rain is wet.", "Rain falls."], prompt=prompt)
    assert (session.info.answer, session.info.stop_reason) == ("Rain falls.", "settled")
    assert 'It used "wet"' in asked(scripted)[1] and "Rain is wet" not in asked(scripted)[1]


async def test_working_is_drafted_without_the_rules_and_its_sums_are_redone(scripted):
    prompt = f"Work out the fee for 17 days at $23. {FIELDS[0].describe()}"
    script = ["The fee is 17 * 23 = 381.", {"fee": 391, "status": "due"}]
    await scripted.run("auto-rules", script, prompt=prompt, constraints=FIELDS)
    assert asked(scripted) == [
        "Work out the fee for 17 days at $23.",
        f"The fee is 17 * 23 = 391.\n\n{prompt}",
    ]


@pytest.mark.parametrize(
    ("branches", "fee", "decided"),
    [
        ("The status is blocked if the fee is over $20, otherwise active.", 12, "12 is less than 20."),
        ("Status: active if it is 1,200 or more, else blocked.", 1200, "1200 is equal to 1200."),
        ("If it is 5 days late or more, mark it active; otherwise, mark it blocked.", 1, "6 is more than 5."),
        ("If late by under 7 days, mark it active; otherwise, mark it blocked.", 1, "6 is less than 7."),
        ("It is blocked when the fee exceeds 20 and active otherwise.", 20, "20 is equal to 20."),
        ("It is blocked if it is late by over 48 hours, otherwise active.", 1, None),
        ("The status is blocked if the fee is over $20, otherwise active.", 21, None),
        ("The status is blocked if the fee is over $20 or it rains, otherwise active.", 12, None),
    ],
)
async def test_a_threshold_that_seems_misapplied_is_asked_about_again(scripted, branches, fee, decided):
    script = [{"fee": fee, "status": "blocked"}, {"fee": fee, "status": "active"}]
    prompt = f"A book is 6 days late. {branches}"
    await scripted.run("auto-rules", script, prompt=prompt, constraints=FIELDS)
    assert [text.rpartition("holds. ")[2] for text in asked(scripted)[1:]] == ([decided] if decided else [])
    assert all(text.startswith(prompt) for text in asked(scripted))


async def test_a_decision_that_the_model_repeats_stands(scripted):
    prompt = (
        "A book was 2 days late, and is now a week later still. Block it if under 5 days late, else keep it."
    )
    session = await scripted.run(
        "auto-rules", [{"fee": 1, "status": "keep"}], prompt=prompt, constraints=FIELDS
    )
    assert (session.info.calls, session.info.stop_reason) == (2, "settled") and "keep" in session.info.answer


async def test_canned_results_are_searched_without_a_model_call(scripted):
    page = SearchHit(title="Fair", url="https://example.org/fair", text="The fair is in May.")
    session = await scripted.run(
        "auto-rules", ["In May."], prompt="When is the fair?", search_results=(page,)
    )
    assert page.text in scripted.model.prompts[0] and session.info.calls == 1


@pytest.mark.parametrize(
    ("working", "verdict"), [("18 + 23 = 41", None), ("18 + 30 = 48", "fail"), ("999 + 1 = 1000", "fail")]
)
async def test_a_sum_of_the_documents_numbers_is_supported(scripted, working, verdict):
    wards = Document(name="wards.txt", text="One ward has 18 beds and the other has 23.")
    session = await scripted.run(
        "auto-rules:loops=1",
        [working],
        prompt="How many beds?",
        documents=(wards,),
        constraints=(Rule(kind="no_commas"),),
    )
    assert [step.verdict for step in session.steps if step.role == "support"] == [verdict]


async def test_each_technique_can_be_switched_off(scripted):
    recipe = "auto-rules:redo_sums=false,check_working=false,drop_asides=false,show_examples=false"
    session = await scripted.run(recipe, lambda request: by_schema(request, MISCOUNTED))
    assert (roles(session), session.info.answer) == (["proposer"], "So 6,305 bolts are left.")
    assert scripted.model.prompts == [QUESTION]


async def test_signed_figures_of_the_task_come_from_somewhere(scripted):
    prompt = "A stock of 400 changes by +15, -22. How many are there now?"
    session = await scripted.run("auto-rules", ["400 + 15 - 22 = 393\nAnswer: 393"], prompt=prompt)
    assert (session.info.answer, session.info.calls, session.info.stop_reason) == ("393", 1, "settled")


@pytest.mark.parametrize("recipe", ["auto-rules", "abc-tools", "vote"])
async def test_a_form_that_the_system_message_asks_for_is_kept(scripted, recipe):
    system = Message(role="system", content="Rechne vor und ende mit 'Answer: Zahl'.")
    session = await scripted.run(recipe, by_schema, history=(system,))
    assert session.info.answer == WORKING
    assert [message.role for message in scripted.model.requests[0].messages] == ["system", "user"]
