"""Follow-ups as steps: for every recipe, stored, edited, forked and carried elsewhere."""

import gzip
import json
from pathlib import Path

import pytest

from core.basics.errors import InputError, ServerError
from core.engine.edits import parse_tattoo
from core.session import memory
from core.session.quick_edits import add, undo
from core.session.transfer import export_session, import_session
from core.text.document import Document
from tests.support.lab import QUESTION, ScriptedModel, by_schema, scripted_lab


async def ask(session, text):
    session.ask(text)
    await session.run()


def sent(lab):
    return [(message.role, message.content) for message in lab.model.requests[-1].messages]


async def test_a_follow_up_comes_after_the_turn_before_it(scripted):
    session = await scripted.run("raw", ["42", "84"], prompt="6 * 7?")
    await ask(session, "And double that?")
    assert sent(scripted) == [("user", "6 * 7?"), ("assistant", "42"), ("user", "And double that?")]
    assert (session.info.status, session.info.answer, session.info.calls) == ("finished", "84", 2)
    again = scripted.open(session.id)
    assert again.state == session.state and again.setup.task.prompt == "6 * 7?"
    assert again.state_at(1).setup == again.setup


async def test_a_session_of_each_recipe_in_format_1_takes_a_follow_up(tmp_path):
    packed = Path(__file__).parents[1] / "store/formats/format-1-recipes.db.gz"
    (tmp_path / "old.db").write_bytes(gzip.decompress(packed.read_bytes()))
    with scripted_lab(tmp_path / "old.db") as lab:
        by_recipe = {info.recipe: info for info in lab.store.search(status="finished")}
        assert len(by_recipe) >= 25
        for info in by_recipe.values():
            session, lab.model = lab.open(info.id), ScriptedModel(by_schema)
            await ask(session, "Why is that?")
            assert session.info.status == "finished", info.recipe
            assert session.info.calls == info.calls + len(lab.model.requests)
            assert all(session.setup.task.prompt in prompt for prompt in lab.model.prompts), info.recipe
            assert lab.open(info.id).state == session.state


async def test_each_turn_has_the_whole_budget_and_its_own_rules(scripted):
    session = await scripted.run(
        "auto-rules:calls=1", ["Rain is wet."], prompt="Describe rain in at most 5 words."
    )
    await ask(session, "Describe snow.")
    assert (session.info.calls, session.state.setup.task.constraints) == (2, ())
    await ask(session, "Describe fog in at most 9 words.")
    assert [rule.max for rule in scripted.open(session.id).state.setup.task.constraints] == [9]


async def test_a_refused_answer_costs_neither_the_memory_nor_the_count_of_turns(scripted):
    session = await scripted.run("raw:labels=yes,no", ["yes", "perhaps", "no"], prompt="Is ice cold?")
    await ask(session, "Is fire?")
    assert (session.info.answer, session.info.calls, session.state.turn_number) == ("no", 3, 2)
    assert sent(scripted)[:2] == [("user", "Is ice cold?"), ("assistant", "yes")]


async def test_a_turn_that_failed_resumes_or_is_kept_unanswered(scripted):
    down = ServerError("Down.")
    session = await scripted.run("raw", ["Hello.", down, "Noted.", down, "Blue."], prompt="Hi")
    await ask(session, "I like blue.")
    assert (session.info.status, session.info.answer) == ("failed", None)
    session = scripted.open(session.id)
    session.adjust(context=4096)
    await session.run()
    assert sent(scripted)[-1] == ("user", "I like blue.")
    await ask(session, "I like tea.")
    await ask(session, "Which colour?")
    assert sent(scripted)[-2:] == [("assistant", "Noted."), ("user", "I like tea.\n\nWhich colour?")]


async def test_forks_and_exports_carry_the_turns(scripted, tmp_path):
    session = await scripted.run("abc", documents=(Document(name="d", text="Bolts are steel."),))
    first = len(session.steps)
    session.ask("And nuts?")
    await session.run(steps=1)
    assert session.fork(first).state.tattoo.memory == ()
    fork = session.fork(first + 1, tattoo=add(session.state_at(first + 1).tattoo, "Nuts are brass."))
    await fork.run(steps=1)
    assert all(part in scripted.model.prompts[-1] for part in (QUESTION, "steel", "brass", "And nuts?"))
    (tmp_path / "s.json").write_text(json.dumps(export_session(fork)))
    imported = import_session(scripted.store, scripted.resources, tmp_path / "s.json")
    assert imported.state == fork.state and imported.info.calls == fork.info.calls


async def test_what_a_person_added_outlasts_its_turn(scripted):
    session = await scripted.run("abc")
    session.edit(add(session.state.tattoo, "The mill is in Leeds."))
    await ask(session, "Anything else?")
    assert "Leeds" in scripted.model.prompts[-1]


async def test_a_correction_hides_the_old_turn_and_history_keeps_it(scripted):
    session = await scripted.run("raw", ["Noted."], prompt="The code is 4821.")
    assert memory.correct(session, "m1", "The code is 7733.").id == "m2"
    assert session.info.status == "finished"
    await ask(session, "The code?")
    assert sent(scripted) == [("user", "The code is 7733.\n\nThe code?")]
    old, new, _ = memory.memos(scripted.open(session.id))
    assert (old.text, old.status, old.superseded_by) == ("The code is 4821.", "superseded", new.id)
    with pytest.raises(InputError, match="superseded"):
        memory.correct(session, "m1", "Another.")


async def test_forgetting_takes_a_turns_notes_along_for_good(scripted):
    session = await scripted.run("abc")
    assert [memo.kind for memo in memory.memos(session)] == ["turn", "note", "note"]
    memory.forget(session, "m1")
    assert memory.handed_on(session) == ()
    with pytest.raises(InputError, match="no edit to undo"):
        undo(session, len(session.steps))


async def test_the_memory_is_edited_as_part_of_the_tattoo(scripted):
    session = await scripted.run("raw", ["Noted."], prompt="One.")
    await ask(session, "Two.")
    session.edit(parse_tattoo('{"memory": [{"text": "Zero."}]}', session.state.tattoo))
    await ask(session, "Three.")
    assert [memo.text for memo in scripted.open(session.id).state.tattoo.memory] == ["Zero.", "Two."]
    with pytest.raises(InputError, match="memory: the id 'm1' is used twice"):
        parse_tattoo(json.dumps({"memory": [{"id": "m1", "text": "x"}] * 2}), session.state.tattoo)


async def test_a_turn_stores_and_sends_no_more_as_the_session_grows(scripted):
    session = await scripted.run("raw:memory_tokens=150", ["Noted."], prompt="Box 100 holds 100 bolts.")
    for number in range(101, 160):
        await ask(session, f"Box {number} holds {number} bolts.")
    sizes = [len(prompt) for prompt in scripted.model.prompts]
    stored = scripted.store.db.rows("SELECT length(changes) AS n FROM steps WHERE kind = 'follow-up'")
    assert max(sizes[30:]) <= 4 * 150 + 150 and stored[-1]["n"] == stored[20]["n"]
