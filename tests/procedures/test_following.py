"""The `procedure` recipe, against scripted models."""

import json
from fractions import Fraction

import pytest

from core.basics.errors import InputError
from core.engine.edits import parse_tattoo
from core.protocols.task import Task
from core.session import quick_edits
from core.session.breakpoints import Breakpoints
from core.text.document import Document
from tests.support.lab import roles
from tests.support.procedures import Procedure, reckoned
from tools.techniques.procedure.precedents import carried, wording
from tools.techniques.procedure.state import Ledger
from tools.techniques.procedure.updates import UpdateError, changes, checked
from tools.techniques.shared.story import many_events, story_of
from tools.techniques.shared.words import mentioned, sentence_words

STORY = (
    "Ana has 50 and Ben has 20. Ana owes Ben 7. Ben finds 4. Ben owes Ana 9. "
    "Later on, Ana owes Ben 3. How much has Ana?"
)


def reader(owes="pass", judge="No money moves. => pass", thinker="pass"):
    """Its first form takes a debt for a payment, and its second for `owes`."""

    def script(request):
        prompt = request.messages[-1].content
        now = prompt.rpartition("\n")[2].removeprefix("Now: ").removeprefix("Later on, ").rstrip(".").split()
        if "Before: " in prompt:
            paid = "pass" if owes == "pass" else f"{now[0]} -= {now[-1]}; {now[2]} += {now[-1]}"
            return reckoned(prompt, "Ben += 4" if now[1] == "finds" else paid)
        if "Now: " not in prompt:
            return prompt
        if now[1] == "has":
            return {"Ana": "becomes 50", "Ben": "becomes 20"} if request.format else "Ana = 50; Ben = 20"
        if now[1] == "finds":
            return "Ben += 4"
        if request.options.think:
            return thinker
        return (
            judge
            if "We keep" in request.messages[0].content
            else f"{now[0]} -= {now[3]}; {now[2]} += {now[3]}"
        )

    return script


def values(session):
    return Ledger.of(session.state.tattoo).values


def sources(session):
    return [event.source for event in Ledger.of(session.state.tattoo).events]


def change(session, *path, to):
    """Edit the ledger's JSON, as a person does."""
    data = target = json.loads(session.state.tattoo.model_dump_json())
    for key in ("state", "ledger", *path[:-1]):
        target = target[key]
    target[path[-1]] = to
    session.edit(parse_tattoo(json.dumps(data), session.state.tattoo))


@pytest.mark.parametrize("story", range(4))
@pytest.mark.parametrize("split", ["dev", "test"])
async def test_right_readings_give_the_true_state_whatever_is_reused(scripted, split, story):
    known = Procedure(60, story, split=split, traps=True)
    session = scripted.start("procedure", known.script, prompt=known.prompt)
    await session.run(steps=40)
    session = scripted.open(session.id)
    await session.run()
    assert known.wrong_steps(session.state.tattoo) == []
    assert list(values(session).values()) == list(known.told[-1].state.values())
    assert set(sources(session)) == {"agreed", "reused"} and len(sources(session)) == 62


async def test_a_late_prompt_is_no_larger_than_an_early_one(scripted):
    known = Procedure(80)
    await scripted.run("procedure:reuse_readings=false", known.script, prompt=known.prompt)
    sizes = [len(prompt) for prompt in scripted.model.prompts[:-1]]
    assert len(sizes) == 2 * 82 and max(sizes[-20:]) < max(sizes[6:26]) + 40


async def test_the_judge_resolves_doubts_and_is_not_shown_its_own_readings(scripted):
    session = await scripted.run("procedure:judge.model=large", reader(), prompt=STORY)
    assert values(session) == {"Ana": 50, "Ben": 24}
    assert sources(session) == ["agreed", "resolved", "agreed", "resolved", "resolved"]
    assert [request.model for request in scripted.model.requests].count("large") == 3
    assert not any("Similar:" in prompt for prompt in scripted.model.prompts)
    assert "Ana: 50\nBen: 24\n\nQuestion: How much has Ana?" in session.info.answer


async def test_forms_agree_on_things_however_they_put_them(scripted):
    script = [
        "held = {'Al': 'red', 'Bo': 'blue'}",
        {"Al": "gains red ball", "Bo": "becomes blue ball"},
        "Red.",
    ]
    session = await scripted.run("procedure", script, prompt="Al has a red ball, Bo a blue one. What has Al?")
    assert (sources(session), values(session)) == (["agreed"], {"Al": "red", "Bo": "blue"})


async def test_thinking_follows_a_judge_who_agrees_with_neither_form(scripted):
    session = await scripted.run("procedure:think_on_doubt=true", reader(judge="=> Ana = 0"), prompt=STORY)
    assert roles(session)[4:10] == ["coder", "reckoner", "judge", "thinker.thinking", "doubt", "apply"]
    assert values(session) == {"Ana": 50, "Ben": 24}


async def test_a_person_decides_at_the_breakpoint_and_is_not_asked_that_again(scripted):
    session = scripted.start("procedure:ask_judge=false", reader(), prompt=STORY)
    stop = Breakpoints(stages=frozenset(["doubt"])).hit
    await session.run(until=stop)
    change(session, "current", "update", to="Ana += 7")
    await session.run(until=stop)
    assert Ledger.of(session.state.tattoo).current.sentence == "Later on, Ana owes Ben 3."
    await session.run()
    assert sources(session) == ["agreed", "corrected", "agreed", "reused", "guessed"]


async def test_correcting_a_finished_run_mends_each_like_sentence_and_keeps_a_set_value(scripted):
    session = scripted.start("procedure", reader(owes="pays"), prompt=STORY)
    await session.run(steps=4)
    change(session, "values", "Ben", to=100)
    await session.run()
    assert values(session) == {"Ana": 49, "Ben": 105}
    change(session, "events", 2, "update", to="pass")
    await session.run()
    assert "Ana: 47\nBen: 107" in session.info.answer


async def test_an_edit_that_is_no_update_is_refused_and_a_good_one_can_be_undone(scripted):
    session = await scripted.run("procedure", reader(), prompt=STORY)
    before = session.state.tattoo.state
    with pytest.raises(InputError, match=r"state\.ledger\.events\[2\]\.update: it is not a row"):
        change(session, "events", 2, "update", to="four more!")
    with pytest.raises(InputError, match=r"state\.ledger\.values\.Ben: should be a number"):
        change(session, "values", "Ben", to=None)
    for path, to in ((("events", 2, "update"), "Ben += 40"), (("values", "Ben"), 60)):
        change(session, *path, to=to)
        assert values(session)["Ben"] == 60
        session.edit(quick_edits.undo(session, len(session.steps)))
        assert session.state.tattoo.state == before


async def test_a_third_is_still_a_third_when_the_session_is_opened_again(scripted):
    script = ["Ana = 1 / 3; Ben = 0.1", "{}", "=> Ana = 1 / 3; Ben = 0.1", "So."]
    session = await scripted.run("procedure", script, prompt="Ana has 1 of 3. What has she?")
    assert values(scripted.open(session.id)) == {"Ana": Fraction(1, 3), "Ben": Fraction(1, 10)}


async def test_a_spent_budget_gives_no_answer_from_half_a_story(scripted):
    session = await scripted.run("procedure:loops=2", reader(), prompt=STORY)
    assert (session.info.answer, session.info.stop_reason) == (None, "max_loops")


@pytest.mark.parametrize(
    ("names", "old", "update", "new", "expected"),
    [
        ("Ana Ben", "Ana gives Ben five.", "Ana -= 5; Ben += 5", "Ben gives Ana 12.", "Ben -= 12; Ana += 12"),
        ("甲 乙", "甲给了乙5个。", "甲 -= 5; 乙 += 5", "乙给了甲8个。", "乙 -= 8; 甲 += 8"),
        (
            "Ana_figs Ana_eggs Ben_eggs",
            "Ana eats 3 figs.",
            "Ana_figs -= 3",
            "Ben eats 4 eggs.",
            "Ben_eggs -= 4",
        ),
        ("Ana Ben", "Day 4: Ana pays 7.50", "Ana -= 7.5", "Day 5: Ben pays 3", "Ben -= 3"),
        ("Ana Ben", "Ana: +5", "Ana += 5", "Ana: -5", None),
        ("Ana Ben", "She gives Ben 5.", "Ana -= 5; Ben += 5", "She gives Ben 6.", None),
        ("Ana Ben", "Ana buys 3 boxes of 4.", "Ana += 12", "Ana buys 5 boxes of 4.", None),
        ("Ana Ben", "On day 2 Ana doubles.", "Ana *= 2", "On day 7 Ana doubles.", None),
        ("tank_3 tank_4", "Tank 3 gains 3.", "tank_3 += 3", "Tank 4 gains 9.", None),
    ],
)
def test_a_reading_is_carried_over_only_where_that_is_sure(names, old, update, new, expected):
    known = dict.fromkeys(names.split(), Fraction(1))
    alike = wording(old, known, "") == wording(new, known, "")
    assert (carried(update, old, new, known, "") if alike else None) == expected


def test_holders_swap_though_the_state_is_kept_by_thing():
    state = {"hat": "Kim", "cap": "Lou", "fez": "Sam"}
    assert changes("Kim, Lou = Lou, Kim", state) == {"hat": "Lou", "cap": "Kim"}
    with pytest.raises(UpdateError, match="no value"):
        changes("Kim, Max = Max, Kim", state)


def test_updates_are_exact_and_forgive_spelling():
    state = changes("north_bin = 0.1; key = 'hall'", {})
    update = checked("North bin += 0.2\nif north_bin == 0.3: key = back room", state, "pass")
    assert changes(update, state)["key"] == "back room"
    assert (
        checked("bins = {'east bin': 4}; bins['north bin'] -= 1", state, "pass")
        == "east_bin = 4; north_bin -= 1"
    )


@pytest.mark.parametrize(
    "text",
    ["import os", "a = open('x')", "a = 9 ** 9 ** 9", "a = 'x' * 99", "a /= 0", "a.b = 1", "a = 1e999"],
)
def test_what_is_no_plain_update_is_refused(text):
    with pytest.raises(UpdateError):
        checked(text, {}, "pass")


@pytest.mark.parametrize(
    ("task", "events", "question"),
    [
        (Task(prompt="Wie viel? Ute hat 1.250,5. Sie zahlt 3.", locale="de"), 2, "Wie viel?"),
        (
            Task(prompt="start at 4\nadd 5\nadd 6\ndouble it\n\nWhat is it? Be brief."),
            4,
            "What is it? Be brief.",
        ),
        (Task(prompt="Al sits. Bo sits. They swap. They rest. Al is\n(A) up"), 4, "Al is\n(A) up"),
        (Task(prompt="Sum up.", documents=(Document(name="d", text="1. Add 2.\n2. Add 3."),)), 2, "Sum up."),
    ],
)
def test_the_question_is_told_from_the_events(task, events, question):
    assert (len(story_of(task).events), story_of(task).question) == (events, question)


def test_only_a_long_row_of_like_sentences_is_worth_asking_about():
    assert all(many_events(Task(prompt=Procedure(20, story).prompt)) for story in range(4))
    assert not many_events(Task(prompt=STORY))


async def test_the_sentence_before_is_shown_only_to_one_that_names_nobody(scripted):
    story = "Ana has 50 and Ben has 20. Ben finds 4. That owes nothing more. How much has Ana?"
    await scripted.run("procedure", reader(), prompt=story)
    named, nameless = (
        next(
            last for r in scripted.model.requests if (last := r.messages[-1].content).endswith(f"Now: {now}")
        )
        for now in ("Ben finds 4.", "That owes nothing more.")
    )
    assert "Last named: Ana, Ben" in named and "has 50" not in named
    assert "Done: Ben finds 4." in nameless


@pytest.mark.parametrize(
    ("sentence", "known", "update", "right"),
    [
        ("The Lions have 9.", [], "Lion = 9", "Lions = 9"),
        ("Give the Lions 4.", ["Lions", "Bears"], "lion_score += 4", "Lions += 4"),
        ("Vat 5 has 8, and vat 7 has 2.", [], "vat = {5: 8, 7: 2}", "vat_5 = 8; vat_7 = 2"),
        ("Vat 5 gains 8.", ["vat_5"], "vat[5] += 8", "vat_5 += 8"),
        ("Ana pays Ben 2.", ["Ana", "Ben"], "Ana -= 2, Ben += 2", "Ana -= 2; Ben += 2"),
        ("Ivana joins with 4.", ["Ivan"], "Ivana = 4", "Ivana = 4"),
        ("The north bin opens with 4.", ["bin"], "north_bin = 4", "north_bin = 4"),
    ],
)
def test_a_name_is_spelt_as_the_story_spells_it(sentence, known, update, right):
    values = dict.fromkeys(known, Fraction(1))
    assert checked(update, values, "pass", sentence_words(sentence, "")) == right


@pytest.mark.parametrize("invented", ["game = 0", "players = ['Ana', 'Ben']"])
async def test_a_remark_that_sets_the_scene_changes_nothing_and_needs_no_judge(scripted, invented):
    def script(request):
        if request.messages[-1].content.endswith("Now: Two friends play."):
            return "{}" if request.format else invented
        return reader()(request)

    session = await scripted.run(
        "procedure", script, prompt="Two friends play. Ana has 50 and Ben has 20. Ana?"
    )
    assert values(session) == {"Ana": 50, "Ben": 20} and "judge" not in roles(session)


async def test_a_swap_of_holders_is_reused_where_the_state_is_kept_by_thing(scripted):
    opening = [
        "hat = 'Kim'; cap = 'Lou'; fez = 'Sam'",
        {"hat": "becomes Kim", "cap": "becomes Lou", "fez": "becomes Sam"},
    ]
    swaps = ["Kim, Lou = Lou, Kim", {"hat": "becomes Lou", "cap": "becomes Kim"}]
    swaps += ["Lou, Sam = Sam, Lou", {"hat": "becomes Sam", "fez": "becomes Lou"}]
    story = (
        "Kim has the hat, Lou the cap and Sam the fez. Kim and Lou swap. Lou and Sam swap. Sam and Kim swap."
    )
    session = await scripted.run("procedure", [*opening, *swaps, "Kim."], prompt=f"{story} Who has the hat?")
    assert values(session) == {"hat": "Kim", "cap": "Sam", "fez": "Lou"} and sources(session)[-1] == "reused"


async def follow(scripted, template, amounts, amount_for):
    """Both forms read each sentence as adding what `amount_for` makes of its number."""

    def script(request):
        if not (now := request.messages[-1].content.partition("Now: ")[2]):
            return "Done."
        number = next(word for word in now.strip(".").split() if word.isdigit())
        if "has" in now:
            return {"Ana": "becomes 500"} if request.format else "Ana = 500"
        amount = amount_for(int(number))
        return {"Ana": f"gains {amount}"} if request.format else f"Ana += {amount}"

    story = " ".join(("Ana has 500.", *map(template.format, amounts), "What has Ana?"))
    return await scripted.run("procedure", script, prompt=story)


async def test_seven_times_seven_is_not_reused_as_a_square(scripted):
    amounts = [7, 7, 5, 4, 3, 6, 9, 8, 11]
    session = await follow(scripted, "Ana saves for {} weeks.", amounts, lambda n: f"{n} * 7")
    assert values(session) == {"Ana": 500 + 7 * sum(amounts)} and sources(session)[-1] == "reused"


async def test_a_reading_that_a_later_check_overturns_is_redone_wherever_it_was_used(scripted):
    amounts = range(3, 25)
    session = await follow(scripted, "Fine Ana {} points.", amounts, lambda n: n if n < 5 else -n)
    assert values(scripted.open(session.id)) == {"Ana": 500 - sum(amounts)}
    assert sources(session).count("overturned") > 10 and sources(session)[-1] == "reused"


async def test_a_guess_gives_way_once_its_wording_is_confirmed(scripted):
    amounts = [3, 4, 5, 6]
    session = await follow(scripted, "Ana finds {} shells.", amounts, lambda n: "?!" if n == 3 else n)
    assert values(session) == {"Ana": 500 + sum(amounts)} and sources(session)[1] == "overturned"


async def test_an_early_step_that_changed_nothing_is_not_repeated_as_background(scripted):
    story = "They play for coins. Ana has 50 and Ben has 20. Ana owes Ben 7. Ben finds 4. How much has Ana?"
    opening = ["pass", "{}"]
    read = reader()
    await scripted.run(
        "procedure", lambda request: opening.pop(0) if opening else read(request), prompt=story
    )
    assert "They play for coins." in scripted.model.prompts[-1] and "owes" not in scripted.model.prompts[-1]


def test_an_update_may_not_start_from_a_value_that_the_model_made_up():
    values, words = {"vat": Fraction(5)}, sentence_words("The vat gets 8.", "")
    for sound in ("vat = 8", "vat += 8 * 12", "vat = vat + 8", "vat = 0"):
        assert checked(sound, values, "pass", words) == sound
    with pytest.raises(UpdateError, match="does not give"):
        checked("vat = 52 + 8", values, "pass", words)


def test_an_amount_is_not_taken_for_a_part_of_a_name():
    names, words = ["pen_3", "pen_6", "van"], sentence_words("6 sheep went from pen 3 to the van.", "")
    assert mentioned(names, words) == ["pen_3", "van"]


@pytest.mark.parametrize(
    ("reply", "reading"),
    [
        ("After: Ben has 730 + 510, Ana has 950 - 510.", "Ben, Ana = (Ben + 510, Ana - 510)"),
        ("Ben has 730 + 510 coins and Ana has 950 - 510 coins", "Ben, Ana = (Ben + 510, Ana - 510)"),
        ("After: Ana has 950 - 510, Ben has 730 + 510.", ""),
        ("After: Ben has 1240, Ana has 440.", ""),
        ("After: Ben has 730 + 510.", ""),
    ],
)
async def test_made_up_amounts_become_names_again_or_the_reading_is_void(scripted, reply, reading):
    opening = ["Ana = 600; Ben = 20", {"Ana": "becomes 600", "Ben": "becomes 20"}]
    story = "Ana has 600 and Ben has 20. Ben takes 510 from Ana. How much has Ana?"
    session = scripted.start("procedure", [*opening, "pass", reply], prompt=story)
    await session.run(until=lambda one: roles(one)[-1:] == ["reckoner"])
    assert "Before: Ben has 730, Ana has 950." in scripted.model.prompts[-1]
    assert Ledger.of(session.state.tattoo).current.readings["reckoner"] == reading


@pytest.mark.parametrize("longer", ["Anabel", "Ana_Maria", "AnaMaria"])
@pytest.mark.parametrize("in_order", [True, False])
async def test_a_name_inside_another_never_gets_the_others_amount(scripted, longer, in_order):
    said = longer.replace("_", " ")
    opening = [f"Ana = 600; {longer} = 20", {"Ana": "becomes 600", longer: "becomes 20"}]
    sums = [f"{said} has 510 + 5", "Ana has 730 - 5"]
    reply = f"After: {', '.join(sums if in_order else reversed(sums))}."
    story = f"Ana has 600 and {said} has 20. {said} takes 5 from Ana. How much has Ana?"
    session = scripted.start("procedure", [*opening, "pass", reply], prompt=story)
    await session.run(until=lambda one: roles(one)[-1:] == ["reckoner"])
    assert f"Before: {said} has 510, Ana has 730." in scripted.model.prompts[-1]
    reading = Ledger.of(session.state.tattoo).current.readings["reckoner"]
    assert reading == (f"{longer}, Ana = ({longer} + 5, Ana - 5)" if in_order else "")


def test_a_word_that_goes_with_every_name_makes_no_new_one():
    held, words = {"old": Fraction(9), "new": Fraction(2)}, sentence_words("The old silo gets 4.", "")
    assert checked("old_silo += 4", held, "pass", words, {"the", "silo"}) == "old += 4"
    assert checked("old_silo += 4", held, "pass", words) == "old_silo += 4"
    with pytest.raises(UpdateError):
        checked("new_silo += 4", held, "pass", words, {"the", "silo"})


async def test_a_later_name_does_not_split_the_first_ones_in_two(scripted):
    replies = {
        "The old silo has 9 and the new silo has 2.": "old = 9; new = 2",
        "A barn opens with 5.": "barn = 5",
        "The old silo gets 4.": "old_silo += 4",
    }

    def script(request):
        return replies.get(request.messages[-1].content.rpartition("Now: ")[2], "?!")

    session = await scripted.run("procedure", script, prompt=" ".join((*replies, "How much is left?")))
    assert values(session) == {"old": 13, "new": 2, "barn": 5}


def test_an_update_of_other_names_than_the_sentences_is_void():
    held, words = {"Ana": Fraction(9), "Ben": Fraction(2)}, sentence_words("She gives Ben 4.", "")
    assert checked("Ana -= 4; Ben += 4", held, "pass", words) == "Ana -= 4; Ben += 4"
    with pytest.raises(UpdateError, match="other names"):
        checked("Ana += 4", held, "pass", words)
