"""A user's own flow: its state is stored, shown and edited, and the run goes on from the edit."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.basics.errors import InputError
from core.engine.edits import parse_tattoo
from core.memory.patches import patched, patches
from core.recipes.loader import load_recipe
from tests.support.lab import roles
from tools.registry import plugin_parts, register

PLUGIN = """
from __future__ import annotations
from gemento_tui import Done, State, flow, reply_kind, switch

TIMES = switch("times", 2, ge=1)

class Votes(State):
    cast: tuple[str, ...] = ()

@reply_kind
def ballot(reply, votes: Votes):
    return Votes(cast=(*votes.cast, reply))

@flow
def repeated(votes: Votes, settings):
    for vote in votes.cast:
        if votes.cast.count(vote) >= settings.times:
            return Done(vote, settled=True)
    return "voter"

@flow
def gives_up(ran):
    return Done(failed=True, why="No vote would do.") if ran else "voter"

@flow
def lost(ran):
    return "votr"
"""
RECIPE = """
flow = "repeated"
budget.loops = 4
stages.voter = { prompt = "", reply = "ballot" }
"""


@pytest.fixture
def recipe(scripted, tmp_path):
    (tmp_path / "votes.py").write_text(PLUGIN)
    register(scripted.resources.registry, plugin_parts(tmp_path / "votes.py"), "votes.py")
    (tmp_path / "votes.toml").write_text(RECIPE)
    return tmp_path / "votes.toml"


def edit_state(session, **state):
    return session.edit(parse_tattoo(json.dumps({"state": state}), session.state.tattoo))


async def test_a_flow_picks_each_stage_from_its_state_and_ends_with_the_answer(scripted, recipe):
    session = await scripted.run(recipe, ["a", "b", "a"])
    assert roles(session) == ["voter", "voter", "voter", "done"]
    assert (session.info.answer, session.info.stop_reason) == ("a", "settled")
    assert scripted.open(session.id).state.tattoo.state == {"votes": {"cast": ["a", "b", "a"]}}
    assert session.steps[2].changes.state == ((("votes", "cast", 2), ["a"]),)


async def test_a_stage_that_runs_again_takes_a_loop_of_the_budget(scripted, recipe):
    session = await scripted.run(recipe, list("abcdef"))
    assert [step.loop for step in session.steps] == [1, 2, 3, 4]
    assert (session.info.answer, session.info.stop_reason) == (None, "max_loops")


async def test_a_finished_run_goes_on_from_an_edit_of_its_state(scripted, recipe):
    session = await scripted.run(recipe, ["a", "a", "c"])
    edit_state(session, votes={"cast": ["b", "b"]})
    await session.run()
    assert (session.info.answer, len(scripted.model.requests)) == ("b", 2)
    edit_state(session, votes={"cast": ["c"]})
    session = scripted.open(session.id)
    await session.run()
    assert (session.info.answer, roles(session)[-3:]) == ("c", ["edit", "voter", "done"])


async def test_an_answer_that_a_person_gives_ends_the_flow(scripted, recipe):
    session = await scripted.run(recipe, ["a"])
    session.edit(session.state.tattoo.replace(answer="mine"))
    assert (session.next, session.info.answer) == (None, "mine")


@pytest.mark.parametrize(
    ("state", "named"),
    [
        ({"votes": {"cast": "a"}}, r"state\.votes\.cast: should be a list"),
        ({"votes": {"cats": []}}, r"state\.votes\.cats: unknown field"),
        ({"vots": {}}, r"state\.vots: .*Did you mean"),
    ],
)
async def test_a_bad_edit_of_the_state_is_refused_by_its_field(scripted, recipe, state, named):
    session = await scripted.run(recipe, ["a"])
    with pytest.raises(InputError, match=named):
        edit_state(session, **state)
    assert roles(scripted.open(session.id)) == ["voter", "voter", "done"]


async def test_before_and_after_stand_around_a_flow_and_a_loop_replaces_it(scripted, recipe, tmp_path):
    more = tmp_path / "more.toml"
    more.write_text(f'extends = "{recipe.name}"\nafter = ["polish"]\nstages.polish.prompt = "Polish."')
    assert roles(await scripted.run(more, ["a"])) == ["voter", "voter", "done", "polish"]
    assert load_recipe(f"{recipe}:loop=voter", scripted.resources.registry).flow == ""


async def test_a_flow_that_gives_up_says_why(scripted, recipe):
    session = await scripted.run(f"{recipe}:flow=gives_up", ["a"])
    assert (session.steps[-1].summary, session.info.stop_reason) == ("No vote would do.", "unusable_reply")


async def test_a_flow_that_names_no_stage_fails_with_its_place(scripted, recipe):
    session = await scripted.run(f"{recipe}:flow=lost", ["a"])
    assert session.info.status == "failed"
    assert "votes.py" in session.info.error and "'votr', not Done or one of: voter" in session.info.error


async def test_the_flow_in_the_manual_runs(scripted, tmp_path):
    page = (Path(__file__).parents[2] / "docs/plugins.md").read_text("utf-8").partition("## A flow")[2]
    for name, text in zip(
        ("repeat.py", "repeat.toml"), re.findall(r"```\w+\n(.*?)```", page, re.S), strict=False
    ):
        (tmp_path / name).write_text(text)
    register(scripted.resources.registry, plugin_parts(tmp_path / "repeat.py"), "repeat.py")
    session = await scripted.run(tmp_path / "repeat.toml", ["Oslo.", "Bergen", "oslo"])
    assert (session.info.answer, session.info.stop_reason) == ("oslo", "settled")


JSON = st.recursive(
    st.sampled_from([None, 2, "a", "b"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from("xyz"), inner),
    max_leaves=10,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(JSON, JSON)
def test_patches_turn_any_json_into_any_other(old, new):
    before = json.dumps(old)
    assert patched(old, patches(old, new)) == new
    assert json.dumps(old) == before
