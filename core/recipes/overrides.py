"""Changing single settings of a recipe, as in `--set loops=4` or `abc:require_tool=true`."""

import re
import tomllib
from typing import Any

from core.basics.errors import InputError
from core.model.base import Options
from core.recipes.schema import SECTIONS, Budget, Recipe, Stage, Switches
from core.text.strings import suggest

_LISTS = {"tools", "sees", "when", "stop", *SECTIONS}
_TEXTS = {"prompt", "model", "host", "system", "description", "match", "pane"}
_INLINE = re.compile(r":(?=[\w.-]+=)")


def split_reference(reference: str) -> tuple[str, list[str]]:
    """`abc:loops=2,tools=a,b` is the recipe `abc` with the settings `loops=2` and `tools=a,b`."""
    source, *rest = _INLINE.split(reference, maxsplit=1)
    return source, re.split(r",(?=[\w.-]+=)", rest[0]) if rest else []


def as_table(setting: str, recipe: dict[str, Any]) -> dict[str, Any]:
    """One `key=value` as the nested table that a recipe file would hold."""
    key, equals, text = (part.strip() for part in setting.partition("="))
    if not equals:
        raise InputError(f"The setting '{setting}' has no value.", "Write it as KEY=VALUE, such as loops=4.")
    paths = _paths(recipe)
    if key not in paths:
        raise InputError(
            f"The recipe has no setting '{key}'.", suggest(key, (k for k in paths if k.count(".") < 2))
        )
    value = _read_value(paths[key][-1], text)
    for part in reversed(paths[key]):
        value = {part: value}
    table: dict[str, Any] = value
    return table


def _paths(recipe: dict[str, Any]) -> dict[str, tuple[str, ...]]:
    """Every key that can be set, in full and without its first table."""
    tables = {
        "options": [name for name in Options.model_fields if name != "seed"],
        "budget": list(Budget.model_fields),
        "switches": [*Switches.model_fields, *recipe.get("switches", {})],
    }
    full: list[tuple[str, ...]] = [(table, name) for table, names in tables.items() for name in names]
    full += [("stages", stage, name) for stage in recipe.get("stages", {}) for name in Stage.model_fields]
    top = {name: (name,) for name in Recipe.model_fields if name not in (*tables, "stages", "name")}
    return {".".join(path[skip:]): path for path in full for skip in (0, 1)} | top


def _read_value(key: str, text: str) -> Any:
    if key in _LISTS and not text.startswith("["):
        return [part.strip() for part in text.split(",") if part.strip()]
    if key in _TEXTS and not text.startswith(('"', "'")):
        return text
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text
