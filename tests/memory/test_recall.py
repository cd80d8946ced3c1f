"""What a prompt shows of a memory, or of assertions, that does not fit."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.engine.remembered import conversation
from core.engine.state import RunState, Setup
from core.memory.memo import Memo
from core.memory.recall import Room, recall
from core.memory.tattoo import Assertion
from core.model.base import Reply
from core.protocols.chat import read_chat
from core.protocols.task import Task
from core.text.embedder import Embedder
from core.text.strings import estimate_tokens
from tests.support.recipes import load_recipe

IDLE = [
    f"Crate {number} left dock {number + 500} on the morning tide, bound for the north."
    for number in range(40)
]


def memory_of(texts, answer="Noted."):
    return tuple(Memo(id=f"m{n}", kind="turn", text=text, answer=answer) for n, text in enumerate(texts, 1))


def messages_for(task, recipe="raw:memory_tokens=150"):
    return conversation(RunState.start(Setup(task=task, recipe=load_recipe(recipe), model="m")), task.prompt)


def found(texts, question, **more):
    return [memo.text for memo in recall(memory_of(texts), question, "", Room(150), **more).found]


class Meanings(Embedder):
    """It knows that a manager is a boss."""

    lack = ""

    def __init__(self):
        self.seen = []

    def vectors(self, texts):
        self.seen += texts
        return np.array(
            [[1, 0] if "manager" in text or "Boss" in text else [0, 1] for text in texts], "float32"
        )


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("I'm allergic to figs.", "Which allergy do I have?"),
        ("Моя сестра живёт в Казани.", "Где дом сестры?"),
        ("我的护照在蓝色抽屉里。", "护照放在哪儿？"),
        ("Mein Fahrrad ist grün.", "Welche Farbe hat das Fahrrad?"),
    ],
)
def test_an_old_fact_is_found_in_any_language_and_the_latest_turn_stays(fact, question):
    asked, answered, last = messages_for(Task(prompt=question, memory=memory_of([fact, *IDLE])))
    assert (asked.content, answered.content) == (IDLE[-1], "Noted.")
    assert f"- {fact}\n" in last.content and last.content.endswith(question) and IDLE[20] not in last.content


@pytest.mark.parametrize(
    ("correction", "gap"),
    [("No, 7733.", 0), ("Replace 4821 with 7733.", 20), ("The locker is 7733 now.", 40)],
)
def test_a_correction_follows_its_fact_though_it_repeats_none_of_the_question(correction, gap):
    fact = "My locker opens with 4821."
    shown = found([fact, *IDLE[:gap], correction, *IDLE[gap:]], "What opens my locker?")
    assert shown.index(fact) < shown.index(correction)


def test_a_brief_remark_never_stands_without_the_turn_that_it_leans_on():
    shown = found(["The shed opens with the code that Ann chose last week.", "No, Bo did.", *IDLE], "Bo?")
    assert shown[:2] == ["The shed opens with the code that Ann chose last week.", "No, Bo did."]


def test_meaning_finds_what_words_cannot_and_each_turn_is_embedded_once():
    texts, meanings = ["My manager is Okafor.", *IDLE], Meanings()
    assert texts[0] not in found(texts, "Boss?")
    assert texts[0] in found(texts, "Boss?", embedder=meanings)
    meanings.seen.clear()
    assert texts[0] in found([*texts, "Hello."], "Boss?", embedder=meanings)
    assert meanings.seen == ["Hello.\nNoted.", "Boss?"]


def test_what_fits_the_context_is_sent_whole_and_of_more_the_budget_is_filled():
    task = Task(prompt="Which dock?", memory=memory_of(IDLE))
    assert len(messages_for(task, "raw")) == 2 * len(IDLE) + 1
    for crowded in (
        messages_for(task, "raw:num_ctx=1024"),
        messages_for(task.replace(prompt="Which dock? " * 2000), "raw:memory_turns=39,memory_tokens=512"),
    ):
        said = "".join(message.content for message in crowded).replace("Which dock? ", "")
        assert len(crowded) == 3 and 420 < estimate_tokens(said) < 540
    assert len(messages_for(task, "raw:memory_turns=9,recalled_turns=2")[-1].content.split("\n- ")) == 3


def test_asking_again_and_again_crowds_nothing_out():
    question = "What opens my locker?"
    shown = found(["Locker: 4821.", *IDLE, *[question, "What opens my shed?"] * 12], question)
    assert "Locker: 4821." in shown and question not in shown and len(set(shown)) == len(shown)


def test_a_pinned_entry_is_always_shown_and_a_superseded_one_never():
    first, second, *rest = memory_of(["Speak French.", "The locker is 4821.", *IDLE])
    memory = (first.replace(pinned=True), second.replace(status="superseded"), *rest)
    prompt = messages_for(Task(prompt="Which locker?", memory=memory))[-1].content
    assert "French" in prompt and "4821" not in prompt


def test_a_long_turn_is_cut_to_what_bears_on_the_question_and_its_end():
    text = " ".join([*IDLE * 9, "The locker is 4821.", *IDLE * 9, "That is all."])
    asked, *_ = messages_for(Task(prompt="Which locker?", memory=memory_of([text])), "raw:memory_tokens=200")
    assert "4821" in asked.content and asked.content.endswith("That is all.") and "[…]" in asked.content
    assert estimate_tokens(asked.content) <= 200


@given(st.lists(st.text("ab 语.\n", max_size=900), max_size=14), st.text("ab 语"), st.integers(64, 600))
def test_no_memory_outgrows_its_room(texts, question, tokens):
    shown = recall(memory_of(texts, "b" * 90), question, "", Room(tokens))
    assert (
        sum(estimate_tokens(text) for memo in (*shown.latest, *shown.found) for text in memo.texts) <= tokens
    )
    assert [memo.id for memo in shown.latest[-1:]] == [f"m{len(texts)}"] * bool(texts)


def test_a_short_chat_is_sent_as_it_was_given():
    call = {"id": "c1", "function": {"name": "stock", "arguments": "{}"}}
    task = read_chat(
        [
            {"role": "assistant", "content": "Hello."},
            {"role": "user", "content": "Bolts?"},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c1", "content": "42"},
            {"role": "assistant", "content": "42 of them."},
            {"role": "user", "content": "Nuts?"},
        ]
    )
    assert tuple(messages_for(task)[:-1]) == task.history


async def test_the_recall_recipe_searches_by_the_models_words_only_in_a_long_memory(scripted):
    memory = memory_of(["My manager is Okafor.", *IDLE])
    await scripted.run(
        "recall:memory_tokens=150", ["manager, chief", "Okafor"], prompt="Boss?", memory=memory
    )
    searching, *_, answering = scripted.model.prompts
    assert "Crate" not in searching and "Okafor" in answering
    short = await scripted.run("recall", ["Okafor"], prompt="Boss?", memory=memory)
    assert (short.info.calls, short.info.answer) == (1, "Okafor")


@pytest.mark.parametrize("recipe", ["recall", "auto"])
async def test_a_question_about_everything_has_the_whole_memory_read(scripted, recipe):
    pets = [f"{name} sleeps in the basket that stands beside the stove." for name in ("Rex", "Tib", "Moss")]
    texts = [pets[0], *IDLE[:20], pets[1], *IDLE[20:], pets[2], *IDLE[:9]]

    def script(request):
        prompt = request.messages[-1].content
        if "lines" in str(request.format):
            return {"lines": [int(line.split(".")[0]) for line in prompt.splitlines() if "basket" in line]}
        return "ALL animals" if prompt.startswith("Search words") else "Rex, Tib and Moss."

    session = scripted.start(
        f"{recipe}:memory_tokens=150", script, prompt="My pets?", memory=memory_of(texts)
    )
    await session.run(until=lambda one: one.state.answer is not None)
    _, *readings, answering = scripted.model.prompts
    assert f"takes {len(readings)} calls" in session.steps[0].summary
    assert all(text in "".join(readings) for text in texts) and all(text in answering for text in pets)


def test_named_entries_that_do_not_fit_are_owned_up_to():
    state = RunState.start(
        Setup(
            task=Task(prompt="?", memory=memory_of(IDLE)),
            recipe=load_recipe("raw:memory_tokens=150"),
            model="m",
        )
    )
    named = state.tattoo.replace(search_words=" ".join(f"[m{n}]" for n in range(1, 21)))
    assert "more lines did not fit" in conversation(replace(state, tattoo=named), "?")[-1].content


@pytest.mark.parametrize(("rival", "shown"), [(0.2, False), (0.6, False), (0.95, True)])
async def test_the_line_that_answers_stands_next_to_the_question_with_its_correction(scripted, rival, shown):
    fact, correction = "My sister lives in Ghent.", "I said Ghent, but it should have been Cork."
    memory = memory_of([fact, *IDLE[:20], "My brother lives in Porto.", *IDLE[20:], correction, *IDLE[:5]])

    def script(request):
        prompt = request.messages[-1].content
        if prompt.startswith("First:"):
            return "Yes" if fact in prompt and correction in prompt else "No"
        yes = 0.98 if fact in prompt else rival if "Porto" in prompt else 0.01
        return Reply(text="Yes", odds={"yes": yes, "no": 1 - yes}) if request.odds else "town"

    await scripted.run("recall:memory_tokens=400", script, prompt="Where does my sister live?", memory=memory)
    closest = scripted.model.prompts[-1].split("matters most")[1]
    assert closest.index(fact) < closest.index(f"Correction, which now holds: {correction}")
    assert ("Porto" in closest) == shown and "Porto" in scripted.model.prompts[-1]


async def test_another_recipe_can_use_the_search_alone(scripted, tmp_path):
    (path := tmp_path / "outer.toml").write_text(
        'extends = "raw"\nbefore = ["search", "model"]\nstages.search.recipe = "recall:search_only=true"'
        "\nswitches.memory_tokens = 150"
    )
    memory = memory_of(["My manager is Okafor.", *IDLE])
    session = await scripted.run(str(path), ["manager", "Okafor"], prompt="Boss?", memory=memory)
    assert [step.role for step in session.steps] == ["search.searcher", *["search.picker"] * 8, "model"]
    assert "Okafor" in scripted.model.prompts[-1]


async def test_assertions_that_do_not_fit_are_chosen_by_relevance_with_the_newest(scripted):
    texts = ["The locker is 4821.", *IDLE]
    claims = tuple(Assertion(id=f"a{n}", text=text, author="task") for n, text in enumerate(texts))
    session = scripted.start("loop:tattoo_tokens=60", prompt="Which locker?", assertions=claims)
    prompt = (await session.preview()).messages[-1].content
    assert "4821" in prompt and IDLE[-1] in prompt and IDLE[5] not in prompt
