"""Sessions of every recipe, finished and paused, as format 1's release stored them from a scripted model."""

import gzip
from pathlib import Path

import pytest

from core.engine.state import Setup
from core.session import Session
from core.session.transfer import import_session
from tests.support.lab import ScriptedModel, scripted_lab
from tests.support.recipes import load_recipe

FORMATS = Path(__file__).with_name("formats")
CUT_SHORT = "Sure:."
"""What that release made of the right reply "Sure: 3, 5, 9", to fit a limit of three words."""


def unpacked(name, folder):
    (folder / name).write_bytes(gzip.decompress((FORMATS / f"{name}.gz").read_bytes()))
    return folder / name


@pytest.fixture
def old(tmp_path):
    with scripted_lab(unpacked("format-1-recipes.db", tmp_path)) as lab:
        yield lab


def calls_of(session):
    return [call for step in session.steps for call in step.calls]


async def assert_goes_on_as(lab, session, finished):
    """With the stored replies, it sends the stored prompts and ends on the same Tattoo."""
    lab.model = ScriptedModel([call.reply for call in calls_of(finished)[session.info.calls :]])
    await session.run()
    assert [call.request for call in calls_of(session)] == [call.request for call in calls_of(finished)]
    assert [step.summary for step in session.steps] == [step.summary for step in finished.steps]
    assert session.state.tattoo == finished.state.tattoo
    assert (session.info.answer, session.info.stop_reason) == (
        finished.info.answer,
        finished.info.stop_reason,
    )


async def test_every_paused_session_ends_as_it_would_have(old):
    paused = old.store.search(status="paused")
    assert len({info.recipe.partition(":")[0] for info in paused}) == 25
    for info in paused:
        if (finished := old.open(info.parent)).info.answer != CUT_SHORT:
            await assert_goes_on_as(old, old.open(info.id), finished)


async def test_todays_recipes_and_a_full_copy_of_auto_replay_the_finished_ones(old):
    for info in old.store.search(status="finished"):
        finished = old.open(info.id)
        assert finished.next is None
        # Today's review-blind has another method. Its paused sessions go on with the stored one.
        if info.answer == CUT_SHORT or info.recipe == "review-blind":
            continue
        for name in ("auto-rules", FORMATS / "auto-1.toml") if info.recipe == "auto" else (info.recipe,):
            setup = Setup(task=finished.setup.task, recipe=load_recipe(name), model="m")
            await assert_goes_on_as(old, Session.create(old.store, old.resources, setup), finished)


def test_an_export_gets_its_ratings_questions_and_rivals_as_data(scripted, tmp_path):
    session = import_session(scripted.store, scripted.resources, unpacked("session-1-claims.json", tmp_path))
    claim, *_, rival = session.state.tattoo.assertions
    assert claim.data.keys() == {"question", "blind_answer", "rating"}
    assert claim.data["question"] == "Who does that work?"
    assert (rival.kind, rival.data["rival_of"], session.info.answer) == ("rival", "a3", "a1")
