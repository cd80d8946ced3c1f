import pytest

from core.session.coverage import Coverage, coverage
from core.text.document import Document

FACT = "The bridge\nopened in  1932. "
TOWN = (Document(name="town", text=FACT + " ".join(f"House {n} has a red door." for n in range(200))),)
ASKED = {"prompt": "When was the bridge opened?", "documents": TOWN}


async def test_a_search_reads_only_what_it_retrieved_and_the_answer_is_untouched(scripted):
    session = await scripted.run("rag", ["1932"], **ASKED)
    assert (session.info.answer, coverage(TOWN, session.steps)) == ("1932", (len(FACT), len(TOWN[0].text)))


@pytest.mark.parametrize(
    ("recipe", "reply", "least", "most"),
    [
        ("dump", "1932", 1, 1),
        ("dump:cut_documents=true,num_ctx=2048", "1932", 0.4, 0.5),
        ("abc-chunked:loops=1", "None.", 1, 1),
    ],
)
async def test_the_share_is_known_for_any_recipe(scripted, recipe, reply, least, most):
    read, total = coverage(TOWN, (await scripted.run(recipe, [reply], **ASKED)).steps)
    assert least <= read / total <= most


async def test_one_copy_of_a_sentence_does_not_stand_for_the_rest(scripted):
    documents = (Document(name="bell", text="The bell rang. " * 100),)
    session = await scripted.run(
        "rag", ["Once."], prompt="How often did that bell ring?", documents=documents
    )
    assert coverage(documents, session.steps).read == len("The bell rang. ")


async def test_a_follow_up_is_measured_alone(scripted):
    session = await scripted.run("query", ["SELECT COUNT(*) FROM t"], **ASKED)
    session.ask("And now?")
    assert coverage(TOWN, session.steps).read == 0


def test_a_part_is_never_rounded_to_all_or_nothing():
    notes = [Coverage(read, 1000).note.partition(" of")[0] for read in (0, 1, 999, 1000)]
    assert notes == ["None", "Under 1%", "99%", ""]
