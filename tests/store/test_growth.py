"""A long chat costs in step with its length, to store and to open."""

from core.model.base import ToolSpec
from core.protocols.chat import read_chat
from core.session import memory
from core.store import history


async def test_a_resent_chat_is_stored_once(scripted):
    chat, functions = [], (ToolSpec(name="look", description="Looks around. " * 50, parameters={}),)
    for n in range(20):
        chat.append({"role": "user", "content": f"Question {n}."})
        task = read_chat([{"role": "system", "content": f"It is {n} o'clock."}, *chat])
        task = task.replace(functions=functions)
        session = await scripted.run(
            "raw:whole_history=true", [f"Reply {n}."], native_tools=True, **dict(task)
        )
        call = {"id": f"c{n}", "function": {"name": "look", "arguments": "{}"}}
        chat += [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": f"Seen {n}."}]
    again, db = scripted.open(session.id), scripted.store.db
    assert (again.setup, again.steps) == (session.setup, session.steps)
    assert len(again.steps[0].calls[0].request.messages) > 50
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    assert [db.path.read_bytes().count(text) for text in (b"Seen 3.", b"Looks around. " * 50)] == [1, 1]
    assert db.rows("SELECT count(*) AS n FROM chats")[0]["n"] <= 2 * len(chat)


async def test_a_long_session_opens_at_its_last_turn_and_reads_the_rest_on_demand(scripted, monkeypatch):
    monkeypatch.setattr(history, "PAGE", 4)
    session = await scripted.run("abc")
    for n in range(4):
        memory.add(session, f"Fact {n}.")
        if n == 1:
            session.edit(session.state.tattoo.replace(memory=session.state.tattoo.memory[1:]))
        session.ask("The same again?", model=f"m{n}")
        await session.run(steps=None if n < 3 else 1)
    again = scripted.open(session.id)
    assert again.state == session.state
    assert again.steps._steps.count(None) == len(session.steps) - 2  # All but the follow-up and its answer.
    assert again.steps == session.steps and again.state_at(3) == session.state_at(3)
