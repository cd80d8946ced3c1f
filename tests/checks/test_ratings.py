"""`auto` on long documents and claims, where the model only rates one sentence at a time."""

import pytest

from core.memory.tattoo import Assertion
from core.model.base import Reply
from core.text.document import Document

FILLER = " ".join(f"The tide turned at marker {n} as it always does." for n in range(100))
HARBOUR = Document(
    name="harbour.md",
    text=f"Marta Oyel owns the ferry Grey Kestrel. {FILLER} Marta Oyel once saw the ferry Old Plover. "
    "The Grey Kestrel carries 140 people. The Grey Kestrel has a crew of 6. "
    "The Old Plover carries 95 people.",
)
STORY = "Marta Oyel runs a harbour with 12 ferries and 18 yachts, and Piet Sand sweeps it."
ONE = f"{STORY}\n\nWhich one of the claims is wrong?"
RATED = "auto-rules:ask_blind=false"


def rater(*favoured, answers=()):
    """Says No to everything, as a small model does, but less firmly to the favoured words."""
    answers = list(answers)

    def reply(request):
        if not request.odds:
            return answers.pop(0)
        yes = 0.4 if any(words in request.messages[-1].content for words in favoured) else 0.1
        return Reply(text="No,", finish="length", odds={"yes": yes, "no": 0.9 - yes})

    return reply


def claims(*texts):
    return tuple(Assertion(id=f"a{n}", text=text, author="task") for n, text in enumerate(texts, 1))


@pytest.mark.parametrize(
    "ferry",
    ["the ferry that belongs to Marta Oyel", "the ferry that Marta Oyel bought", "Marta Oyel's ferry"],
)
async def test_a_trail_of_names_leads_through_a_long_document(scripted, ferry):
    script = rater("owns", "carries", answers=["It carries 500 people.", "It carries 140 people."])
    prompt = f"According to the notes, how many people fit on {ferry}?"
    session = await scripted.run("auto-rules", script, prompt=prompt, documents=(HARBOUR,))
    prompts = scripted.model.prompts
    assert f"What is the name of {ferry}?" in prompts[0]
    assert "question? How many people fit on Grey Kestrel?" in prompts[2]
    assert "carries 140" in prompts[4] and "Plover" not in prompts[4] and "crew" not in prompts[4]
    assert [step.verdict for step in session.steps if step.role == "support"] == ["fail", "pass"]
    assert (session.info.answer, session.state.tattoo.open_questions) == ("It carries 140 people.", ())


@pytest.mark.parametrize(
    ("recipe", "kept"), [("auto-rules", "carries 140"), ("auto-rules:rate_twice=false", "crew of 6")]
)
async def test_a_close_call_between_leads_is_put_again_in_other_words(scripted, recipe, kept):
    def script(request):
        text = request.messages[-1].content
        chances = {"carries": 0.8, "crew": 0.2} if "Evidence:" in text else {"carries": 0.4, "crew": 0.45}
        yes = next((chance for word, chance in chances.items() if word in text), 0.01)
        return Reply(text="No", odds={"yes": yes, "no": 1 - yes}) if request.odds else "140"

    await scripted.run(
        recipe, script, prompt="How many people fit on the Grey Kestrel?", documents=(HARBOUR,)
    )
    final = next(request for request in scripted.model.requests if not request.odds).messages[-1].content
    assert [fact for fact in ("carries 140", "crew of 6") if fact in final] == [kept]
    assert not any("Evidence: Marta" in prompt for prompt in scripted.model.prompts)


async def test_a_sentence_with_no_other_name_is_no_lead_to_one(scripted):
    gossip = HARBOUR.replace(text=f"{HARBOUR.text} The people talk of Marta Oyel and her ferry.")
    script = rater("talk of", "owns", "carries 140", answers=["140"])
    await scripted.run(
        "auto-rules", script, prompt="How many people fit on Marta Oyel's ferry?", documents=(gossip,)
    )
    assert not any("talk of" in prompt for prompt in scripted.model.prompts)


async def test_an_answer_that_only_names_a_stop_on_the_trail_is_refused(scripted):
    script = rater("owns", "carries", answers=["Grey Kestrel", "140"])
    prompt = "How many people fit on the ferry of Marta Oyel?"
    assert (
        await scripted.run("auto-rules", script, prompt=prompt, documents=(HARBOUR,))
    ).info.answer == "140"


async def test_with_no_odds_the_word_decides_and_leads_that_tie_all_stay(scripted):
    prompt = "How many people fit on the Grey Kestrel?"

    def script(request):
        if not request.odds:
            return "140"
        return "No." if "owns" in request.messages[-1].content else "**Yes**"

    await scripted.run("auto-rules", script, prompt=prompt, documents=(HARBOUR,))
    last = scripted.model.prompts[-1]
    assert "carries 140" in last and "crew of 6" in last and "owns" not in last


@pytest.mark.parametrize(
    "prompt", ["Which carries more, Grey Kestrel or Old Plover?", "What carries people?"]
)
async def test_a_question_with_several_names_or_none_gets_a_plain_search(scripted, prompt):
    await scripted.run("auto-rules:loops=1", ["140"], prompt=prompt, documents=(HARBOUR,))
    (sent,) = scripted.model.prompts
    assert "carries 140" in sent and "carries 95" in sent


@pytest.mark.parametrize(
    ("claim", "answer"),
    [
        ("There are 30 boats in all.", "none"),
        ("There are 31 boats in all.", "a1"),
        ("The harbour has 18 yachts.", "none"),
        ("The harbour belongs to Otto Brand.", "a1"),
        ("The ferries number more than 15.", "a1"),
        ("The yachts number more than 15.", "none"),
    ],
)
async def test_a_rule_decides_a_claim_where_the_model_is_unsure(scripted, claim, answer):
    session = await scripted.run(RATED, rater(), prompt=ONE, assertions=claims(claim))
    assert session.info.answer == answer


@pytest.mark.parametrize(
    ("claim", "true"),
    [
        ("Sales fell to 120.", False),
        ("Sales fell by 20.", False),
        ("Sales rose by 120.", False),
        ("Sales did not rise to 120.", False),
        ("Ada Finch signed the lease.", False),
        ("Sales rose by 20.", True),
        ("Sales did not rise to 150.", True),
        ("The lease was not signed by Otto Brand.", True),
        ("The shop is 2540 mm wide.", True),
    ],
)
async def test_a_fitting_value_does_not_make_a_claims_words_true(scripted, claim, true):
    def script(request):
        if request.odds:
            return "Yes" if true and claim in request.messages[-1].content else "No"
        return "What happened?" if "Ask for" in request.messages[-1].content else "Ada Finch, and 120."

    story = "Sales rose from 100 to 120. The shop is 254 cm wide. Ada Finch never signed the lease."
    session = await scripted.run(
        "auto-rules", script, prompt=f"{story}\n\nWhich claim is wrong?", assertions=claims(claim)
    )
    assert session.info.answer == ("none" if true else "a1")


@pytest.mark.parametrize(("looked_up", "answer"), [("There are 96 oars.", "none"), ("There are 90.", "a1")])
async def test_a_blind_answer_overrules_a_rule_that_found_no_sum(scripted, looked_up, answer):
    script = rater(answers=["How many oars are there?", looked_up])
    session = await scripted.run("auto-rules", script, prompt=ONE, assertions=claims("There are 96 oars."))
    assert session.info.answer == answer


@pytest.mark.parametrize(("total", "answer"), [("1.610", "none"), ("361,25", "a1")])
async def test_claims_are_read_in_the_tasks_locale(scripted, total, answer):
    prompt = "Das Lager hat 1.250 alte und 360 neue Teile.\n\nWhich claim is wrong?"
    given = claims(f"Das Lager hat {total} Teile.")
    assert (
        await scripted.run(RATED, rater(), prompt=prompt, assertions=given, locale="de")
    ).info.answer == answer


@pytest.mark.parametrize(
    ("claim", "answer"),
    [
        ("The trip cost $45 in all.", "none"),
        ("The trip cost $42 in all.", "a1"),  # 30 + 12, but one of those is a distance.
        ("The van was red.", "a1"),
        ("The van was blue.", "none"),
        ("Vera drove.", "none"),
        ("Bruno drove.", "a1"),
    ],
)
async def test_units_colours_and_names_that_open_a_sentence_count(scripted, claim, answer):
    prompt = "Vera drove a blue van 12 km. Bruno paid $30 and $15.\n\nWhich one claim is wrong?"
    session = await scripted.run(RATED, rater("? Vera drove"), prompt=prompt, assertions=claims(claim))
    assert session.info.answer == answer


@pytest.mark.parametrize(
    ("story", "claim"),
    [
        ("The band plays every Monday.", "The band plays on Mondays."),
        ("The wall was begun in 1791 and finished in 1799 under a new master.", "The wall took 8 years."),
        ("Jo paid $50 for a $30 hat and a $12 belt.", "The change was $8."),
    ],
)
async def test_a_sound_claim_in_other_words_is_no_alarm(scripted, story, claim):
    prompt = f"{story}\n\nWhich one claim is wrong?"
    assert (await scripted.run(RATED, rater(), prompt=prompt, assertions=claims(claim))).info.answer == "none"


@pytest.mark.parametrize(("boss", "answer"), [("Marta Oyel", "none"), ("Piet Sand", "a1")])
async def test_a_claim_is_rated_against_its_rivals_blind_to_which_is_which(scripted, boss, answer):
    given = claims(f"The boss is {boss}.")
    session = await scripted.run(RATED, rater("boss is Marta"), prompt=ONE, assertions=given)
    assert session.info.answer == answer
    assert sorted(scripted.model.prompts) == [
        f"{STORY}\n\nAccording to the text, is this true? The boss is {name}. Yes or No?"
        for name in ("Marta Oyel", "Piet Sand")
    ]
    assert [a.id for a in session.state.tattoo.assertions if a.status != "retired"] == ["a1"]


@pytest.mark.parametrize(
    ("looked_up", "answer", "rated"),
    [
        ("The boss is Marta Oyel.", "a1", False),
        ("Marta Oyel", "a1", False),
        (Reply(text="The boss is Piet Sand, who", finish="length"), "none", False),
        ("The boss is Marta Oyel or Piet Sand.", "none", True),
        ("Marta Oyel runs a harbour with 12 ferries.", "none", True),
        (Reply(text="The boss is Marta Oyel and", finish="length"), "none", True),
        ("It seems that the boss is Marta Oyel.", "none", True),
    ],
)
async def test_a_claim_becomes_a_question_that_is_answered_blind(scripted, looked_up, answer, rated):
    script, given = rater(answers=["Who is the boss?", looked_up]), claims("The boss is Piet Sand.")
    session = await scripted.run("auto-rules", script, prompt=ONE, assertions=given)
    asking, looking, *ratings = (request.messages[-1].content for request in scripted.model.requests)
    assert asking == "The boss is Piet Sand. Ask for: Piet Sand"
    assert looking == f"{STORY}\n\nWho is the boss?"
    assert (session.info.answer, bool(ratings)) == (answer, rated)


@pytest.mark.parametrize("replies", [["I cannot ask."], ["Is the boss Piet Sand?", "The boss is Piet Sand."]])
async def test_a_question_that_is_none_or_gives_the_claim_away_settles_nothing(scripted, replies):
    script, given = rater("boss is Marta", answers=replies), claims("The boss is Piet Sand.")
    assert (await scripted.run("auto-rules", script, prompt=ONE, assertions=given)).info.answer == "a1"


@pytest.mark.parametrize(
    ("ask", "answer"), [("Which one claim is wrong?", "a2"), ("Check the claims.", "a1, a2")]
)
async def test_where_one_claim_is_asked_for_the_most_doubtful_is_named(scripted, ask, answer):
    given = claims("The ferries number more than 15.", "Of 31 boats, 12 are ferries.")
    assert (
        await scripted.run(RATED, rater(), prompt=f"{STORY} {ask}", assertions=given)
    ).info.answer == answer


async def test_a_rating_that_is_neither_yes_nor_no_refutes_nothing(scripted):
    session = await scripted.run(RATED, ["Perhaps"], prompt=ONE, assertions=claims("The boss is Piet Sand."))
    assert session.info.answer == "none" and session.steps[2].failure == "unusable_reply"


@pytest.mark.parametrize(
    ("claim", "blank", "answer"),
    [
        ("The harbour is run by Piet Sand.", "She runs it, not Piet Sand.\nAnswer: Marta Oyel", "a1"),
        ("The person in charge is Marta Oyel.", "Answer: Oyel", "none"),
        ("The ferries number more than 15.", "Answer: 12", "a1"),
        ("The yachts number more than 15.", "Answer: 18 yachts", "none"),
        ("There are 30 boats in all.", "12 + 18 = 30. Answer: There are 30 boats in all.", "none"),
        ("There are 31 boats in all.", "12 + 18 = 30. Answer: 30", "a1"),
        ("The harbour opened in 1950.", "It does not say. Answer: unknown", "a1"),
        ("The ferries number 12.", "It does not say. Answer: unknown", "none"),
        ("There are 30 boats in all.", "Let me think.", "none"),
    ],
)
async def test_a_blind_critic_fills_in_the_blank_and_never_sees_the_claim(scripted, claim, blank, answer):
    session = await scripted.run("review-blind", [blank], prompt=ONE, assertions=claims(claim))
    assert session.info.answer == answer and claim not in scripted.model.prompts[0]
