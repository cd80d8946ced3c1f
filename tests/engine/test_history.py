import asyncio
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.basics.errors import BusyError, InputError
from core.session.compare import departure
from core.session.session import allowing_writes
from core.session.transfer import export_session, import_session
from core.text.document import Document
from tests.support.lab import never_settling, scripted_lab


def history(session):
    """Everything about the steps but their timings."""
    return [
        (s.number, s.role, s.summary, s.changes, [call.request for call in s.calls]) for s in session.steps
    ]


@settings(max_examples=25)
@given(
    st.sampled_from(["abc-tools:loops=3", "pevr", "vote", "auto", "abc-reducer:loops=2"]),
    st.lists(st.tuples(st.sampled_from(["step", "reopen", "fork"]), st.integers(0, 4)), max_size=6),
)
def test_any_mix_of_step_resume_and_fork_gives_the_unbroken_history(recipe, moves):
    async def compare(lab):
        unbroken = await lab.run(recipe, never_settling)
        session = lab.start(recipe, never_settling)
        for move, number in moves:
            if move == "step":
                await session.run(steps=number)
            else:
                session = (
                    lab.open(session.id)
                    if move == "reopen"
                    else session.fork(min(number, len(session.steps)))
                )
        await session.run()
        stored = lab.open(session.id)
        assert history(stored) == history(unbroken)
        assert (stored.state.tattoo, stored.info.answer) == (unbroken.state.tattoo, unbroken.info.answer)

    with tempfile.TemporaryDirectory() as folder, scripted_lab(Path(folder) / "lab.db") as lab:
        asyncio.run(compare(lab))


async def test_a_fork_leaves_its_parent_alone_and_outlives_it(scripted):
    parent = await scripted.run("abc:loops=2", never_settling)
    child = parent.fork(2, seed=5, model="other", settings=["loops=1"])
    await child.run()
    assert history(scripted.open(parent.id)) == history(parent)
    assert (len(child.steps), child.steps[2].calls[0].request.model) == (3, "other")
    assert [info.id for info in scripted.store.family(child.id)] == [parent.id, child.id]
    scripted.store.delete(parent.id)
    assert history(scripted.open(child.id)) == history(child)
    assert scripted.store.db.rows("SELECT count(*) AS n FROM steps") == [{"n": 3}]


async def test_a_larger_budget_lets_a_fork_go_on(scripted):
    child = (await scripted.run("abc:loops=1", never_settling)).fork(3, settings=["loops=2"])
    await child.run()
    assert child.info.loops == 2


async def test_a_step_that_does_not_exist_is_refused(scripted):
    with pytest.raises(InputError, match="0 to 3"):
        (await scripted.run()).fork(4)


async def test_a_session_cannot_be_advanced_twice_at_once(scripted):
    session = scripted.start()
    with scripted.store.claim(session.id), pytest.raises(BusyError):
        await session.run()
    await session.run(steps=1)
    assert session.info.steps == 1


async def test_a_stale_copy_catches_up_and_doubles_nothing(scripted):
    session = scripted.start()
    stale = scripted.open(session.id)
    await session.run(steps=2)
    with pytest.raises(InputError, match="moved on"):
        stale.edit(stale.state.tattoo.replace(plan="x"))
    await stale.run()
    assert [step.number for step in stale.steps] == [1, 2, 3]


async def test_a_document_is_stored_once_however_often_it_is_sent(scripted):
    text = "The quay was rebuilt in stone. " * 200
    for _ in range(2):
        session = await scripted.run("abc", documents=(Document(name="quay.md", text=text),))
    assert history(scripted.open(session.id)) == history(session)
    assert scripted.store.db.rows("SELECT count(*) AS n FROM documents") == [{"n": 1}]
    assert not scripted.store.db.rows("SELECT 1 FROM calls WHERE messages LIKE '%rebuilt in stone%'")


async def test_search_takes_operators_as_plain_text(scripted):
    session = await scripted.run("raw", ['Über 100% of 東京の橋 NEAR(a b) "x'])
    await scripted.run("raw", ["Nothing of note: 100 things."])
    for words in ("über", "100%", "京の", 'NEAR(a "x', "bolts 100%"):
        assert [info.id for info in scripted.store.search(words)] == [session.id]
    assert scripted.store.search("a_b") == scripted.store.search("' OR 1=1 --") == []


async def test_an_exported_session_goes_on_elsewhere_without_the_senders_hosts(scripted, tmp_path):
    session = scripted.start("abc:judge.host=http://127.0.0.1:9")
    await session.run(steps=2)
    file = tmp_path / "session.json"
    file.write_text(json.dumps(export_session(session)))
    with scripted_lab(tmp_path / "other.db") as other:
        copy = import_session(other.store, other.resources, file)
        assert history(copy) == history(session)
        await copy.run()
        assert (copy.info.stop_reason, copy.steps[2].calls[0].host) == ("settled", None)


def test_leave_to_write_does_not_travel_in_an_inner_recipe(scripted, tmp_path):
    session = scripted.start("auto:act.offered=calculator")
    data = export_session(session)
    data["setup"]["recipe"] = allowing_writes(session.setup.recipe).model_dump(mode="json")
    (file := tmp_path / "session.json").write_text(json.dumps(data))
    inner = import_session(scripted.store, scripted.resources, file).setup.recipe.stages["act"].recipe
    assert "calculator" in inner.offered and "calculator" not in inner.tools


@pytest.mark.parametrize("recipe", ["auto", "review-blind"])
def test_a_fork_says_what_it_changed_though_its_recipe_has_examples(scripted, recipe):
    session = scripted.start(recipe)
    assert departure(session, session.fork(0, seed=7)) == ["seed 7"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data.update(version=99),
        lambda data: data["steps"].pop(0),
        lambda data: data["steps"][0]["changes"].update(removed=["zz"]),
        lambda data: data["steps"][0]["changes"].update(state=[[[0], []]]),
        lambda data: data["steps"][0]["changes"].update(state=[[[], 5]]),
        lambda data: data["setup"]["recipe"]["stages"]["judge"].update(prompt="{{ task.__class__ }}"),
    ],
)
async def test_a_damaged_export_is_refused_whole(scripted, tmp_path, damage):
    data = export_session(await scripted.run())
    damage(data)
    (tmp_path / "bad.json").write_text(json.dumps(data))
    with pytest.raises(InputError):
        import_session(scripted.store, scripted.resources, tmp_path / "bad.json")
    assert len(scripted.store.search()) == 1
