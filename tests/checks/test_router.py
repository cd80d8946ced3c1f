"""`auto`'s routes, and `adaptive`, `multihop` and `rules` alone."""

import pytest

from core.basics.errors import InputError
from core.session.standing import standing
from core.text.answers import stated_answer
from core.text.document import Document
from tests.support.lab import roles
from tests.support.recipes import load_recipe

CAPITAL = "What is the capital of Australia?"
FILLER = [
    Document(name=f"Town {n}", text=f"Town {n} has a mill, a weir and {n} old barns. " * 8) for n in range(9)
]
PAGES = (
    *FILLER,
    Document(name="Salt Road (novel)", text="Salt Road is a novel by Orla Venn."),
    Document(name="Orla Venn", text="She grew up in Tarnby."),
    Document(name="Tarnby", text="The Lune flows past."),
)
HOME = "Where did the author of Salt Road spend her childhood?"


def reading(answer="", notes=("a1",), search=""):
    return {
        "reasoning": "So.",
        "notes": list(notes),
        "enough": bool(answer),
        "answer": answer,
        "search": search,
    }


async def test_an_easy_vote_takes_two_calls(scripted):
    session = await scripted.run("adaptive", ["It is Canberra.", "Answer: Canberra"], prompt=CAPITAL)
    assert (session.info.answer, session.info.calls) == ("It is Canberra.", 2)
    assert session.info.stop_reason == "settled"


async def test_a_hard_vote_goes_on_until_one_is_two_ahead(scripted):
    replies = [f"Answer: {city}" for city in ("Sydney", "Canberra", "Perth", "Canberra", "Canberra")]
    session = await scripted.run("adaptive", replies, prompt=CAPITAL)
    assert (session.info.answer, session.info.calls) == ("Answer: Canberra", 5)


async def test_a_vote_with_no_winner_keeps_the_first_answer(scripted):
    session = await scripted.run("adaptive:loops=3", [f"Answer: {n}" for n in range(9)], prompt="Pick one.")
    assert (session.info.answer, session.info.stop_reason) == ("Answer: 0", "max_loops")


async def test_free_text_is_not_voted_on(scripted):
    poems = [f"{word} and more. " * 40 for word in ("Rain", "Snow")]
    session = await scripted.run("adaptive", poems, prompt="Write a poem.")
    assert (session.info.answer, session.info.calls) == (poems[0].strip(), 2)


async def test_auto_votes_on_a_fact_and_counts_its_first_answer(scripted):
    session = await scripted.run("auto", ["Canberra.", {"kind": "fact"}, "Answer: Canberra"], prompt=CAPITAL)
    assert roles(session) == ["first", "triage", "vote.sampler", "vote.tally"]


async def test_a_fact_that_took_working_gets_a_program(scripted):
    replies = [
        "Let me compare the letters. " * 12 + "So: ant, bee.",
        {"kind": "fact"},
        "print(*sorted(['bee', 'ant']))",
    ]
    session = await scripted.run("auto", replies, prompt="Sort: bee ant")
    assert roles(session)[-1] == "compute.compare" and session.info.stop_reason == "settled"


async def test_a_hop_follows_a_name_and_the_answer_cites_its_passage(scripted):
    def reader(request):
        if request.odds:
            return "Yes"
        if "wants" in request.format["properties"]:
            return {"wants": "one fact"}
        if "kind" in request.format["properties"]:
            return {"kind": "other"}
        line = next(line for line in request.messages[-1].content.splitlines() if "grew up" in line)
        return reading("Tarnby", [line[1 : line.index("]")]])

    session = await scripted.run(
        "auto:hop_tokens=50,document_tokens=700", reader, prompt=HOME, documents=PAGES
    )
    assert roles(session)[-3:] == ["read.search", "read.reader", "read.checker"]
    assert stated_answer(session.info.answer) == "Tarnby"
    assert session.info.answer.endswith("Sources:\n- Orla Venn [d11:0-22]: She grew up in Tarnby.")


@pytest.mark.parametrize(
    ("question", "verdict", "calls", "declined"),
    [
        ("Where did Ivo Brandt, the sculptor, grow up?", "No", 2, True),
        ("Where did Ivo Brandt, the sculptor, grow up?", "Yes", 2, False),
        ("Where did Ivo Brandt, the sculptor, grow up?", "Hm", 2, False),
        ("What flows past Tarnby?", "No", 1, False),
    ],
)
async def test_an_answer_is_dropped_only_if_words_are_missing_and_the_model_agrees(
    scripted, question, verdict, calls, declined
):
    session = await scripted.run("multihop", [reading("Tarnby"), verdict], prompt=question, documents=PAGES)
    assert (session.info.calls, session.info.status) == (calls, "finished")
    assert session.info.answer.startswith("The documents do not tell." if declined else "Answer: Tarnby")


async def test_the_models_own_question_leads_the_next_hop(scripted):
    replies = [reading(search="What flows past Tarnby?"), reading("the Lune")]
    session = await scripted.run("multihop", replies, prompt="Who wrote Salt Road?", documents=PAGES)
    first, second, _ = scripted.model.prompts
    assert "Lune" not in first and "Lune" in second
    assert stated_answer(session.info.answer) == "the Lune"


async def test_a_follow_up_is_searched_for_and_asked_in_place_of_the_first_question(scripted):
    replies = [reading("Tarnby"), reading("the Lune")]
    session = await scripted.run("multihop", replies, prompt=HOME, documents=PAGES)
    session.ask("What flows past Tarnby?")
    await session.run()
    assert "The Lune flows past." in scripted.model.prompts[-1]
    assert scripted.model.prompts[-1].endswith("Question: What flows past Tarnby?")
    assert stated_answer(session.info.answer) == "the Lune"


@pytest.mark.parametrize("filler", ["{a1}", "[a2]", '{"reasoning": "She'])
async def test_json_or_an_id_in_place_of_the_answer_gives_way_to_the_reasoning(scripted, filler):
    reply = reading(filler) | {"reasoning": "She grew up in Tarnby."}
    session = await scripted.run("multihop", [reply], prompt=HOME, documents=PAGES)
    assert session.info.answer.startswith("Answer: She grew up in Tarnby.\n")


async def test_the_sentences_of_one_long_text_are_shown_best_first(scripted):
    text = "The road is long. A road was shut. " + "Rain fell. " * 30 + "Salt Road is by Orla Venn."
    documents = (Document(name="diary", text=text),)
    await scripted.run("multihop", [reading("Orla Venn")], prompt="Who wrote Salt Road?", documents=documents)
    prompt = scripted.model.prompts[0]
    assert prompt.index("Orla Venn") < max(prompt.index("is long"), prompt.index("was shut"))


async def test_it_says_when_the_documents_do_not_tell(scripted):
    session = await scripted.run("multihop", [reading(search="Who sold zinc?")], prompt=HOME, documents=PAGES)
    assert session.info.answer == "The documents do not tell." and session.info.calls <= 3


@pytest.mark.parametrize("recipe", ["rules", "auto"])
async def test_the_model_rewrites_a_broken_rule_and_form_alone_settles_nothing(scripted, recipe):
    def model(request):
        if request.format:
            return {"kind": "writing"}
        return (
            "Jupiter is." if "Critique" in request.messages[-1].content else "Jupiter is bigger than Saturn."
        )

    session = await scripted.run(recipe, model, prompt="Which is bigger? Answer in at most 3 words.")
    assert session.info.answer == "Jupiter is." and "bigger than" not in scripted.model.prompts[-1]
    assert not session.state.progress.settled
    assert standing(session.setup.recipe, session.steps) == "rules hold"


async def test_a_rewrite_that_is_no_better_does_not_replace_the_first_answer(scripted):
    replies = ["Jupiter is bigger than Saturn.", "I cannot say which one."]
    session = await scripted.run("rules", replies, prompt="Which is bigger? Answer in at most 3 words.")
    assert session.info.answer == replies[0]
    assert standing(session.setup.recipe, session.steps) == "unsettled"


@pytest.mark.parametrize("setting", ["drop_asides=false", "critic.model=big", "solver.max_tokens=9"])
def test_a_setting_of_auto_rules_is_unknown_to_auto(setting):
    assert load_recipe(f"auto-rules:{setting}") != load_recipe("auto-rules")
    with pytest.raises(InputError, match="has no setting"):
        load_recipe(f"auto:{setting}")


def test_the_loop_budget_reaches_the_routes():
    recipe = load_recipe("auto:loops=1")
    assert {
        owner.budget.loops for _, _, owner in recipe.walk() if owner is not recipe and owner.name != "recipe"
    } == {1}


MAIL = "Hi Bo, can you come on Friday? Reply with only yes or no. Thanks, Al"
SUMMARY = "Al asks whether Bo can come on Friday, and wants a yes or no."


@pytest.mark.parametrize("recipe", ["auto", "rules", "auto-rules"])
@pytest.mark.parametrize(
    "prompt",
    [f"Summarise this mail:\n\n{MAIL}", f"{MAIL}\n\nSummarise that.", f"Sum up the mail. {MAIL}"],
)
async def test_a_rule_inside_the_material_replaces_no_reply(scripted, recipe, prompt):
    def obedient(request):
        if "kind" in str(request.format):
            return {"kind": "writing"}
        told = request.format or "Critique" in request.messages[-1].content
        return "yes" if told else SUMMARY

    session = await scripted.run(recipe, obedient, prompt=prompt)
    assert session.info.answer == SUMMARY
    assert recipe == "auto-rules" or session.info.calls <= 3


async def test_a_guessed_rule_gets_one_more_try_and_is_never_forced(scripted):
    prompt = "Is 7 prime? Reply with only yes or no."
    session = await scripted.run("rules", ["Yes, 7 is prime.", "yes"], prompt=prompt)
    assert session.info.answer == "yes"
    session = await scripted.run("rules", ["Yes, 7 is prime."], prompt=prompt)
    assert [request.format for request in scripted.model.requests] == [None, None]


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        ("Hi", "Hi"),
        ("How are you?", "Fine, thanks. How can I help? 😊"),
        ("Write a 2-line poem on rain.", "Grey threads fall,\nthe gutters sing."),
        (
            "Schreibe eine kurze Absage an Frau Kern.",
            "Liebe Frau Kern,\n\nleider geht es am 3. nicht.\n\nGruß",
        ),
        ("Tell Bo that invoice 1234 is due.", "Bo, invoice 1234 is now overdue."),
        ("Write a function that adds 1.", "```python\ndef f(x): return x + 1\n```"),
    ],
)
async def test_a_greeting_or_a_text_costs_one_call(scripted, prompt, reply):
    session = await scripted.run("auto", [reply], prompt=prompt)
    assert (session.info.answer, session.info.calls) == (reply, 1)
