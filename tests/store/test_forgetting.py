"""Forgotten and deleted mean gone from the files, even while another program has them open."""

import json
from contextlib import closing

import pytest

from core.basics.errors import BusyError
from core.memory.memo import FORGOTTEN
from core.model.base import Message
from core.protocols.chat import read_chat
from core.session import memory
from core.session.transfer import export_session, import_session
from core.store.database import Database
from core.text.document import Document
from tests.support.lab import by_schema

SECRET = 'My "Zürich" locker code is 48213790566.\nThe spare key lies under the xylophone.'
TRACES = ("48213790566", "xylophone", "Zürich", "Z\\u00fcrich")


@pytest.fixture
def lab(scripted):
    with closing(Database(scripted.store.db.path)):
        yield scripted


def traces(lab, *sessions):
    files = b"".join(path.read_bytes() for path in lab.store.db.path.parent.glob("*.db*") if path.is_file())
    shown = json.dumps([[export_session(one), one.info.model_dump()] for one in sessions]).encode()
    return [word for word in TRACES if word.encode() in files + shown or lab.store.search(word)]


def reply(request):
    """It repeats the secret only to whoever has just told it."""
    answer = "48213790566" if told(request) else "fine"
    return by_schema(request, f"So {answer} it is.\nAnswer: {answer}")


def told(request):
    return SECRET in request.messages[-1].content and "earlier" not in request.messages[-1].content


async def ask(session, *texts):
    for text in texts:
        session.ask(text)
        await session.run()


@pytest.mark.parametrize(("recipe", "place"), [("abc", 0), ("auto", 1), ("abc", 1), ("adaptive", 2)])
async def test_a_turn_goes_from_every_step_fork_and_copy(lab, tmp_path, recipe, place):
    first, *later = prompts = [SECRET if n == place else f"Is {n} a fine number?" for n in range(3)]
    session = await lab.run(recipe, reply, prompt=first, documents=(Document(name="a", text="Tea. " * 60),))
    await ask(session, *later)
    fork, stale = session.fork(len(session.steps) - 1), lab.open(session.id)
    heir = await lab.run("raw", ["Fine."], prompt="And now?", memory=memory.handed_on(session))
    (entry,) = (memo for memo in memory.memos(session) if memo.text == SECRET)
    assert traces(lab, session)

    done = memory.forget(session, entry.id)

    assert (set(done.sessions), done.elsewhere) == ({session.id, fork.id, heir.id}, [])
    assert stale.refresh() and stale.steps == session.steps == lab.open(session.id).steps
    assert traces(lab, session, stale, lab.open(fork.id), lab.open(heir.id)) == []
    assert session.steps[-1].summary.startswith(f"Forgot {entry.id}")
    assert (session.info.status, session.next) == ("finished", None)
    turns = [memo for memo in memory.memos(session) if memo.kind == "turn"]
    assert [memo.text for memo in turns] == ["" if text == SECRET else text for text in prompts]
    assert all("fine" in memo.answer for memo in turns if memo.active)
    (tmp_path / "out.json").write_text(json.dumps(export_session(session)))
    await ask(again := import_session(lab.store, lab.resources, tmp_path / "out.json"), "What else?")
    assert again.info.status == "finished" and traces(lab, again) == []


async def test_excerpts_and_quotations_in_later_turns_go_too(lab):
    long = (
        " ".join(f"Shelf {n} holds the tins of year {1900 + n}," for n in range(300)) + f" and so. {SECRET}"
    )
    replies = ["Noted.", "The spare key lies under the xylophone.", "Noted."]
    session = await lab.run("raw", replies, prompt=long)
    await ask(session, "Where is the key?", "Which tins does shelf 150 hold?")
    memory.forget(session, "m1")
    assert traces(lab, session) == []
    assert "tins of year" not in json.dumps(export_session(session))
    assert [memo.answer for memo in memory.memos(session)] == [None, FORGOTTEN, "Noted."]


async def test_a_short_fact_goes_and_what_only_looks_like_it_stays(lab):
    other = await lab.run("raw", ["Noted."], prompt=SECRET)
    session = await lab.run("raw", ["Noted."], prompt=SECRET)
    fact = memory.add(session, "pw 7731", pinned=True)
    await ask(session, "Hello again.")
    memory.forget(session, fact.id)
    assert b"pw 7731" not in lab.store.db.path.read_bytes()
    assert memory.forget(session, "m1") == ([session.id], [other.id])
    assert lab.open(other.id).setup.task.prompt == SECRET


async def test_a_resent_chat_forgets_in_each_of_its_requests(lab):
    chat = [{"role": "system", "content": "Be brief."}]
    for text in ("Hello there.", SECRET, "Thank you.", "Goodbye."):
        chat.append({"role": "user", "content": text})
        session = await lab.run("raw", ["Noted."], **dict(read_chat(chat)))
        chat.append({"role": "assistant", "content": "Noted."})
    assert len(memory.forget(session, "m2").sessions) == 3
    assert traces(lab, session) == []
    assert session.setup.task.history[3] == Message(role="user", content=FORGOTTEN)
    assert [memo.text for memo in memory.memos(session)] == ["Hello there.", "", "Thank you.", "Goodbye."]


async def test_nothing_changes_while_a_fork_is_running(lab):
    session = await lab.run("raw", ["Noted."], prompt=SECRET)
    with lab.store.claim(session.fork(1).id), pytest.raises(BusyError):
        memory.forget(session, "m1")
    assert [memo.text for memo in memory.memos(lab.open(session.id))] == [SECRET]


async def test_a_deleted_session_leaves_nothing_and_takes_nothing_of_others(lab):
    chat = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hi."}]
    kept = await lab.run("raw", ["Fine."], **dict(read_chat([*chat, {"role": "user", "content": "Well?"}])))
    chat += [{"role": role, "content": SECRET} for role in ("user", "assistant", "user")]
    session = await lab.run("abc", reply, **dict(read_chat(chat)))
    (vectors := lab.store.db.path.with_suffix(".db.vectors")).write_text(SECRET)
    for one in (kept, session):
        (one.scratch / "notes").mkdir(parents=True)
    lab.store.delete(session.id)
    assert traces(lab) == [] and not vectors.exists()
    assert list(kept.scratch.parent.iterdir()) == [kept.scratch]
    assert export_session(lab.open(kept.id)) == export_session(kept)
