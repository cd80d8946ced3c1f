import itertools

import pytest

from core.text.document import Document
from tests.support.lab import roles
from tests.support.logs import events

LOG = "\n".join(event.line for event in events(100))
PROSE = "The Heron left port at dawn. " + "The wind was steady all through the day. " * 80
LISTING = ["A ship left. | X left.", "Yes", "Yes", {"found": ["Heron"]}, "Yes"]
CITED = {"reasoning": "", "notes": ["a1"], "enough": True, "answer": "Heron", "search": ""}


@pytest.mark.parametrize(
    ("text", "script", "last", "answer"),
    [
        (LOG, [{"kind": "question", "sql": "SELECT count(*) FROM input"}], "query.run", "Answer: 100"),
        (PROSE, [{"wants": "list"}, *LISTING, "No"], "scan.done", "- Heron"),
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
    session = await scripted.run("auto:num_ctx=1600", script, prompt="What left port?", documents=documents)
    assert roles(session)[-1] == last and answer in session.info.answer
    assert "] one fact" not in scripted.model.prompts[-1]


def letter(sentences):
    """No two sentences are alike, so it is taken for no procedure."""
    words = ["".join(letters) for letters in itertools.product("bdgkmt", "aeiou", "lnrs", "aeiou", "dkmt")]
    lines = [" ".join(words[n::400][:6]).capitalize() + "." for n in range(sentences)]
    return "\n\n".join(" ".join(lines[at : at + 5]) for at in range(0, sentences, 5))


async def test_a_text_that_fits_is_shown_whole_in_one_call(scripted):
    documents = (Document(name="letter", text=letter(126)),)
    session = await scripted.run(
        "auto", ["Ein Brief."], prompt="Translate it into German.", documents=documents
    )
    assert session.info.calls == 1 and documents[0].text in scripted.model.prompts[0]


@pytest.mark.parametrize("context", [2000, 4000], ids=["too long to show", "too long to write again"])
async def test_a_longer_text_is_rewritten_part_by_part_and_nothing_is_lost(scripted, context):
    def translator(request):
        return (
            {"wants": "rewrite"}
            if request.format
            else request.messages[-1].content.split("\n\n", 2)[2].upper()
        )

    documents = (Document(name="letter", text=letter(200)),)
    session = await scripted.run(
        f"auto:num_ctx={context}", translator, prompt="Shout it.", documents=documents
    )
    assert session.info.answer == documents[0].text.upper()
    assert f"in about {session.info.calls - 1} calls" in session.steps[0].summary


async def test_a_question_on_a_text_that_fits_once_sees_all_of_it(scripted):
    documents = (Document(name="letter", text=letter(200)),)
    script = [{"wants": "summary"}, "Nonsense."]
    session = await scripted.run("auto:num_ctx=4000", script, prompt="Sum it up.", documents=documents)
    assert roles(session) == ["scan.planner", "first"] and documents[0].text in scripted.model.prompts[1]
