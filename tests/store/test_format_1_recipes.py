"""Sessions of every recipe, finished and paused, as format 1's release stored them from a scripted model."""

import pytest

from core.session.transfer import import_session
from tests.store.formats import unpacked
from tests.support.lab import ScriptedModel, scripted_lab


@pytest.fixture
def old(tmp_path):
    with scripted_lab(unpacked("format-1-recipes.db", tmp_path)) as lab:
        yield lab


def calls_of(session):
    return [call for step in session.steps for call in step.calls]


async def test_every_paused_session_goes_on_to_its_end(old):
    paused = old.store.search(status="paused")
    assert len({info.recipe.partition(":")[0] for info in paused}) == 25
    for info in paused:
        finished, session = old.open(info.parent), old.open(info.id)
        replies = [call.reply for call in calls_of(finished)]
        old.model = ScriptedModel(replies[info.calls :] or replies)
        await session.run()
        assert (finished.next, session.info.status) == (None, "finished"), info.recipe
        assert session.steps[: info.steps] == finished.steps[: info.steps]


def test_an_export_gets_its_ratings_questions_and_rivals_as_data(scripted, tmp_path):
    session = import_session(scripted.store, scripted.resources, unpacked("session-1-claims.json", tmp_path))
    claim, *_, rival = session.state.tattoo.assertions
    assert claim.data.keys() == {"question", "blind_answer", "rating"}
    assert claim.data["question"] == "Who does that work?"
    assert (rival.kind, rival.data["rival_of"], session.info.answer) == ("rival", "a3", "a1")
