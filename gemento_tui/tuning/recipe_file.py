"""A tuned recipe as a file that holds only what differs from a built-in one.

It never extends a user's file, which the user may well replace with the tuned one.
"""

import difflib
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from core.basics.errors import InputError
from core.plugins.registry import Registry
from core.recipes.loader import load_recipe, recipe_toml, toml_text
from core.recipes.overrides import Table, split_reference
from core.recipes.schema import Recipe


class RecipeFile(NamedTuple):
    text: str
    diff: str
    """A unified diff from the recipe that the file extends. Empty if it changes nothing, or extends none."""


def recipe_file(recipe: Recipe, origin: str, registry: Registry) -> RecipeFile:
    """`origin` names the recipe that it came from. For a user's own, the nearest built-in one is taken."""
    source = split_reference(origin)[0]
    builtin = [name for name in registry.recipes if not registry.origin("recipe", name)]
    files = [*_extending(recipe, source, registry)] if source in builtin else []
    files = files or [file for name in builtin for file in _extending(recipe, name, registry)]
    return min(files, key=lambda file: len(file.text), default=RecipeFile(recipe_toml(recipe), ""))


def _extending(recipe: Recipe, name: str, registry: Registry) -> Iterator[RecipeFile]:
    """Nothing where that would not give the same recipe: a file can change a key, but not remove one."""
    with suppress(InputError):
        base = load_recipe(name, registry)
        changes = _changes(_table(base), _table(recipe))
        if "answer" in changes:  # A schema has a written form of its own.
            changes["answer"] = tomllib.loads(recipe_toml(recipe)).get("answer", {})
        if _table(load_recipe(name, registry, [changes])) == _table(recipe):
            old, new = (recipe_toml(one).splitlines() for one in (base, recipe))
            diff = difflib.unified_diff(old, new, name, "tuned", n=1, lineterm="")
            text = toml_text({"extends": name} | changes)
            yield RecipeFile(text, "\n".join(diff))


def _table(recipe: Recipe) -> Table:
    return recipe.model_dump(mode="json", exclude_none=True, exclude={"name", "plugins"})


def _changes(old: Table, new: Table) -> Table:
    return {
        key: _changes(old[key], value)
        if isinstance(value, dict) and isinstance(old.get(key), dict)
        else value
        for key, value in new.items()
        if value != old.get(key)
    }
