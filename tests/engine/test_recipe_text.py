from pathlib import Path

import pytest

from core.recipes.loader import load_recipe
from gemento_tui.app.recipes.parts import pieces
from gemento_tui.batches.rerunning import same_recipe
from gemento_tui.wording import recipe_text
from tools.registry import build_registry

PATH = Path("mine.toml")


@pytest.fixture(scope="module")
def registry():
    return build_registry(Path("unused.db"))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('extends = "raw"\n\n[budget]\nloops = \n', 3, "Not valid TOML"),
        ('extends = "raw"\nsystem = """\nloops\n"""\n[budget]\nloops = 0', 5, "budget.loops"),
        ('# Mine\nextends = "abd"', 1, "no recipe named 'abd'"),
        ('extends = "raw"\ntools = "calculator"', 1, "tools: should be a list"),
        ('extends = "abc"\n[stages.critic]\nsees = []\n[stages.judge]\nsees = [\n"all"]', 4, "judge.sees"),
        ('extends = "raw"\n\n[stages.extra]\nsees = []', 2, "needs one of"),
        ('extends = "raw"\noptions.tempature = 1', 1, "unknown field"),
        ('extends = "raw"\ntools = ["calculater"]', 1, "no tool named"),
        ('extends = "mine.toml"', 0, "in a circle"),
    ],
)
def test_a_mistake_is_placed_at_its_line(registry, text, line, cause):
    with pytest.raises(recipe_text.TextError, match=cause) as caught:
        recipe_text.load_text(text, PATH, registry)
    assert caught.value.line == line


def test_a_loaded_recipe_becomes_its_difference_from_a_built_in(registry):
    recipe = load_recipe("abc:loops=2", registry).replace(name="gone")
    assert recipe_text.text_of(recipe, registry) == 'extends = "abc"\n\n[budget]\nloops = 2\n'


@pytest.mark.parametrize("name", ["raw", "abc", "auto"])
def test_copying_in_a_piece_changes_nothing_and_is_not_saved(registry, name):
    recipe, text = load_recipe(name, registry), f'extends = "{name}"  # Mine.\n'
    found = [one for one in pieces(recipe, registry, ()) if one.name not in ("labels", "rules", "schema")]
    copies = {
        k: v
        for one in found
        if one.name != "new role" and "examples" not in one.name
        for k, v in one.values.items()
    }
    longer = recipe_text.with_values(text, copies)
    assert same_recipe(recipe_text.load_text(longer, PATH, registry), recipe)
    assert recipe_text.only_difference(longer, PATH, registry) == text


@pytest.mark.parametrize("prompt", ["", 'Say "hi"', '\nA \\n and """ and \x1b.\n'])
def test_any_prompt_survives_the_editor(registry, prompt):
    text = recipe_text.with_values('extends = "raw"\n', {("stages", "model", "prompt"): prompt})
    assert recipe_text.load_text(text, PATH, registry).stages["model"].prompt == prompt
