"""A recipe as a stage of another."""

import re
from pathlib import Path

import pytest

from core.basics.errors import InputError
from core.recipes.loader import recipe_toml
from core.session import quick_edits
from tests.support.lab import by_schema, never_settling, roles
from tests.support.recipes import REGISTRY, load_recipe


@pytest.fixture
def recipe(tmp_path):
    def write(text, name="outer"):
        (tmp_path / f"{name}.toml").write_text(text)
        return str(tmp_path / f"{name}.toml")

    return write


def only(inner):
    return f'before = ["it"]\nstages.it.recipe = "{inner}"\n'


@pytest.mark.parametrize("script", [by_schema, never_settling])
@pytest.mark.parametrize("name", ["raw", "abc", "abc-tools", "abc-reducer", "vote", "pevr", "loop", "auto"])
async def test_a_recipe_does_inside_others_what_it_does_alone(scripted, recipe, name, script):
    alone, requests = await scripted.run(name, script), scripted.model.requests
    recipe(only(name), "middle")
    nested = scripted.start(recipe(only("middle.toml")), script)
    while nested.next:  # Opened anew for each step, as after a crash.
        await nested.run(steps=1)
        nested = scripted.open(nested.id)
    assert scripted.model.requests == requests
    assert roles(nested) == [f"it.it.{role}" for role in roles(alone)]
    facts = {"answer", "stop_reason", "loops", "calls"}
    assert nested.info.model_dump(include=facts) == alone.info.model_dump(include=facts)
    assert nested.state.progress.settled == alone.state.progress.settled


ROUTER = """
before = ["read", "vote", "debate"]
stages.read = { recipe = "rag", when = ["has_documents"] }
stages.vote = { recipe = "vote:samples=2", model = "small" }
stages.debate = { recipe = "abc:calls=3", when = ["not settled"] }
"""


async def test_stages_share_the_tattoo_and_each_has_its_own_budget(scripted, recipe):
    session = await scripted.run(recipe(ROUTER), never_settling)
    assert roles(session) == [
        *["vote.sampler"] * 2,
        "vote.tally",
        "debate.proposer",
        "debate.critic",
        "debate.judge",
    ]
    assert [request.model for request in scripted.model.requests] == ["small"] * 2 + ["m"] * 3
    assert session.steps[0].answer in scripted.model.prompts[2]
    assert session.setup.recipe.panes()["debate.blind-critic"] == "critic"


async def test_the_outer_budget_and_settings_reach_inner_recipes(scripted, recipe):
    path = recipe(ROUTER) + ":calls=4,vote.samples=3,top_k=7"
    session = await scripted.run(path, never_settling)
    assert roles(session)[-3:] == ["vote.sampler", "vote.tally", "debate.proposer"]
    assert session.info.stop_reason == "max_calls"
    assert [request.options.top_k for request in scripted.model.requests] == [7] * 4


async def test_an_inner_recipe_runs_once_for_each_item(scripted, recipe):
    recipe('before = ["say"]\nstages.say.prompt = "About: {{ item }}"', "one")
    outer = 'before = ["notes", "each"]\nstages.notes = { prompt = "", reply = "facts" }\n'
    outer += 'stages.each = { recipe = "one.toml", for_each = "assertion" }'
    await scripted.run(recipe(outer), ["It rains.\nIt snows.", "Fine."])
    assert [prompt.rpartition("About: ")[2] for prompt in scripted.model.prompts[1:]] == [
        "It rains.",
        "It snows.",
    ]


async def test_an_edit_reopens_the_inner_recipe(scripted, recipe):
    session = await scripted.run(recipe(only("abc")))
    session.edit(quick_edits.add(session.state.tattoo, "Count the spares."))
    await session.run()
    assert roles(session)[3:5] == ["edit", "it.proposer"] and "spares" in scripted.model.prompts[3]


def test_a_printed_router_stands_alone(recipe):
    loaded = load_recipe(recipe(ROUTER))
    assert load_recipe(recipe(recipe_toml(loaded))) == loaded


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (only("outer.toml"), "circle"),
        (only("abd"), "stages.it.recipe: There is no recipe named 'abd'"),
        (only("raw") + 'stages.it.prompt = "x"', "one of"),
        (only("vote:samples=0"), "samples"),
    ],
)
def test_a_mistake_in_an_inner_recipe_is_named(recipe, text, named):
    with pytest.raises(InputError, match=named):
        load_recipe(recipe(text))


def test_the_engine_names_no_technique():
    hooks = {**REGISTRY.checks, **REGISTRY.sources, **{n: kind.read for n, kind in REGISTRY.replies.items()}}
    hooks |= REGISTRY.conditions
    names = {name for name, hook in hooks.items() if hook.function.__module__.startswith("tools.")}
    names = (names | set(REGISTRY.switches)) - {
        "constraints",
        "effects",
        "note",
        "plan",
        "question",
        "verdict",
    }  # Also parts of a Tattoo, a step or a session.
    core = Path(__file__).parents[2] / "core"
    source = "".join(
        p.read_text("utf-8") for part in ("engine", "recipes", "session") for p in (core / part).rglob("*.py")
    )
    assert len(names) > 40 and not names & set(re.findall(r'"(\w+)"', source))
