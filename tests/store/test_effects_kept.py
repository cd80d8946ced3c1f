"""The record of what was done outlasts an export, the deletion of a fork's parent, and forgetting."""

import json

import pytest

from core.model.base import Reply, ToolRequest
from core.plugins.parts import Part
from core.session import memory
from core.session.transfer import export_session, import_session
from tools.registry import register

PAY = Reply(tool_calls=(ToolRequest(name="pay", arguments={"to": "Ysolde Quarrington"}),))


@pytest.fixture
def paid(scripted):
    def pay(to: str) -> str:
        paid.append(to)
        return f"Paid {to}"

    paid = []
    register(scripted.resources.registry, [Part("tool", "pay", pay)])
    scripted.script = lambda request: "Done." if request.messages[-1].role == "tool" else PAY
    return paid


def imported(lab, session, folder):
    (path := folder / "out.json").write_text(json.dumps(export_session(session)))
    return import_session(lab.store, lab.resources, path)


async def test_no_copy_or_orphan_pays_again(scripted, paid, tmp_path):
    session = await scripted.run("raw:model.uses_tools=true,tools=pay", scripted.script, native_tools=True)
    fork = session.fork(0)
    assert "Ysolde" not in json.dumps(export_session(fork))
    copy = imported(scripted, fork, tmp_path)
    scripted.store.delete(session.id)
    assert b"Ysolde" not in scripted.store.db.path.read_bytes()
    for one in (copy, scripted.open(fork.id)):
        await one.run()
        assert one.info.status == "finished"
    assert len(paid) == 1


async def test_a_forgotten_turn_keeps_only_that_a_call_was_made(scripted, paid):
    session = await scripted.run("raw:model.uses_tools=true,tools=pay", scripted.script, native_tools=True)
    memory.forget(session, "m1")
    assert [(one.state, one.call.name) for one in session.effects] == [("made", "pay")]
    assert b"Ysolde" not in scripted.store.db.path.read_bytes()


async def test_leave_to_write_does_not_travel(scripted, paid, tmp_path):
    session = scripted.start("raw:model.uses_tools=true,offered=['pay']", scripted.script, native_tools=True)
    session.adjust(writes=True)
    await (copy := imported(scripted, session, tmp_path)).run()
    assert (paid, copy.pending.call.name) == ([], "pay")
