import pytest

from core.text.document import Document
from tests.support.lab import roles
from tests.support.logs import events

LOG = "\n".join(event.line for event in events(100))
PROSE = "The Heron left port at dawn. " + "The wind was steady all through the day. " * 80
CITED = {"reasoning": "", "notes": ["a1"], "enough": True, "answer": "Heron", "search": ""}


@pytest.mark.parametrize(
    ("text", "script", "last", "answer"),
    [
        (LOG, [{"kind": "look up", "sql": "SELECT count(*) FROM input"}], "query.run", "Answer: 100"),
        (PROSE, [{"wants": "list"}, {"found": ["Heron"]}], "scan.done", "- Heron"),
        (
            PROSE,
            [{"wants": "summary"}, *[{"note": "Calm."}] * 3, "A calm day."],
            "scan.writer",
            "A calm day.",
        ),
        (PROSE, [{"wants": "one fact"}, CITED], "read.reader", "Answer: Heron"),
    ],
    ids=["log", "list", "summary", "fact"],
)
async def test_auto_routes_by_the_shape_of_the_input_and_the_model_s_word(
    scripted, text, script, last, answer
):
    documents = (Document(name="input", text=text),)
    script = [{"kind": "other"}] * (text is PROSE) + script  # Its sentences are alike, as a procedure's are.
    session = await scripted.run("auto", script, prompt="What left port?", documents=documents)
    assert roles(session)[-1] == last and answer in session.info.answer
    assert "] one fact" not in scripted.model.prompts[-1]
