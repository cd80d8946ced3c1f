"""Changing single settings of a recipe, as in `--set loops=4` or `abc:require_tool=true`."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from typing import Any

from core.basics.errors import InputError
from core.model.base import Options
from core.recipes.schema import SECTIONS, Budget, Recipe, Stage, Switches
from core.text.strings import suggest

Table = dict[str, Any]

_LISTS = {"tools", "offered", "sees", "when", "stop", "checks", "labels", *SECTIONS}
_TEXTS = {"flow", "prompt", "model", "host", "system", "description", "match", "pane", "schema", "recipe"}
_INLINE = re.compile(r":(?=[\w.-]+=)")


def split_reference(reference: str) -> tuple[str, list[str]]:
    """`abc:loops=2,tools=a,b` is the recipe `abc` with the settings `loops=2` and `tools=a,b`."""
    source, *rest = _INLINE.split(reference, maxsplit=1)
    return source, re.split(r",(?=[\w.-]+=)", rest[0]) if rest else []


def merge(base: Table, changes: Table) -> Table:
    """Tables are merged key by key. A schema, and a stage's whole other recipe, replace what was there."""
    merged = dict(base)
    for key, other in (("flow", "loop"), ("loop", "flow")):  # Each takes the other's place.
        if changes.get(key) and not isinstance(changes[key], dict):
            merged.pop(other, None)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        whole = both_tables and (key == "schema" or (key == "recipe" and "name" in value))
        merged[key] = merge(base[key], value) if both_tables and not whole else value
    return merged


def as_table(setting: str, recipe: Table, switches: Iterable[str]) -> Table:
    """One `key=value` as the nested table that a recipe file would hold."""
    key, equals, text = (part.strip() for part in setting.partition("="))
    if not equals:
        raise InputError(f"The setting '{setting}' has no value.", "Write it as KEY=VALUE, such as loops=4.")
    paths = _paths(recipe, list(switches))
    if key not in paths:
        raise InputError(
            f"The recipe has no setting '{key}'.", suggest(key, (k for k in paths if k.count(".") < 2))
        )
    return nested(paths[key], _read_value(paths[key][-1], text))


def nested(keys: Sequence[str], value: Any) -> Table:
    return {keys[0]: nested(keys[1:], value) if keys[1:] else value}


def _paths(recipe: Table, switches: list[str]) -> dict[str, tuple[str, ...]]:
    """Every key that can be set, in full and without its first table."""
    tables = {
        "answer": ["schema", "labels", "rules"],
        "options": [name for name in Options.model_fields if name != "seed"],
        "budget": list(Budget.model_fields),
        "switches": [*Switches.model_fields, *switches, *recipe.get("switches", {})],
    }
    stages = recipe.get("stages", {})
    full: list[tuple[str, ...]] = [(table, name) for table, names in tables.items() for name in names]
    full += [("stages", stage, name) for stage in stages for name in Stage.model_fields]
    top = {
        name: (name,) for name in Recipe.model_fields if name not in (*tables, "stages", "name", "plugins")
    }
    inner = {
        f"{name}.{key}": ("stages", name, "recipe", *path)
        for name, stage in stages.items()
        if stage.get("recipe")
        for key, path in _paths(stage["recipe"], switches).items()
    }
    return inner | {".".join(path[skip:]): path for path in full for skip in (0, 1)} | top


def _read_value(key: str, text: str) -> Any:
    if key in _LISTS and not text.startswith("["):
        return [part.strip() for part in text.split(",") if part.strip()]
    if key in _TEXTS and not text.startswith(('"', "'")):
        return text
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text
