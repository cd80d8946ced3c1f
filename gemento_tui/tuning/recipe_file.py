"""The file that a tuning writes. It extends a named recipe and never a user's file, which it may replace."""

import difflib
import tomllib
from pathlib import Path
from typing import NamedTuple

from core.basics.errors import InputError
from core.basics.files import at_home
from core.plugins.registry import Registry
from core.recipes.loader import load_recipe, recipe_toml
from core.recipes.schema import Recipe
from gemento_tui.wording.recipe_text import text_of


class RecipeFile(NamedTuple):
    text: str
    diff: str
    """A unified diff from the recipe that the file extends. Empty if it changes nothing, or extends none."""


def recipe_file(recipe: Recipe, origin: str, registry: Registry) -> RecipeFile:
    """`origin` names the recipe that it came from. For a user's own, the nearest built-in one is taken."""
    text = text_of(recipe.replace(name=origin), registry)
    if not (base := tomllib.loads(text).get("extends")):
        return RecipeFile(text, "")
    old, new = (recipe_toml(one).splitlines() for one in (load_recipe(base, registry), recipe))
    return RecipeFile(text, "\n".join(difflib.unified_diff(old, new, base, "tuned", n=1, lineterm="")))


def free_path(out: Path | None) -> Path:
    names = [at_home(out)] if out else [Path(f"tuned-{n}.toml") for n in range(1, 1000)]
    path = next((path for path in names if not path.exists()), names[0]).absolute()
    if path.exists() or not path.parent.is_dir() or path.suffix != ".toml":
        raise InputError(
            f"Cannot write the recipe to {path}.", "Give --out a new .toml file in a folder that exists."
        )
    return path
