"""Chat messages as a task."""

import pytest

from core.protocols.chat import read_chat
from tests.support.lab import scripted_lab

CALL = {"id": "c1", "type": "function", "function": {"name": "stock", "arguments": '{"item": "bolts"}'}}
ASKED = [
    {"role": "developer", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "How many bolts?"}]},
]
CALLED = [
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": "42"},
]


async def test_calls_and_results_are_sent_after_the_prompt(tmp_path):
    task = read_chat([*ASKED, *CALLED])
    with scripted_lab(tmp_path / "lab.db") as lab:
        session = await lab.run("raw", ["There are 42."], native_tools=True, **dict(task))
        assert lab.open(session.id).setup.task == task
    sent = lab.model.requests[0].messages
    assert [message.role for message in sent] == ["system", "user", "assistant", "tool"]
    assert (sent[1].content, sent[3].tool_name, sent[3].content) == ("How many bolts?", "stock", "42")


@pytest.mark.parametrize(
    "messages",
    [[], CALLED, [*ASKED, CALLED[0]], [*ASKED, {"role": "assistant", "content": "42"}], [{"role": "user"}]],
)
def test_a_chat_with_nothing_to_answer_is_refused(messages):
    with pytest.raises(ValueError, match="must end with a user message"):
        read_chat(messages)
