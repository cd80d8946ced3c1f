"""Finding a recipe, following `extends`, and applying settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from core.basics import limits
from core.basics.errors import InputError
from core.basics.files import at_home, read_toml
from core.basics.frozen import explain
from core.model.base import Options
from core.recipes.overrides import as_table, split_reference
from core.recipes.schema import Budget, Recipe, Stage
from core.recipes.validation import check_recipe
from core.text.strings import suggest

DEFAULT_RECIPE = "auto"
_BUILTIN = Path(__file__).with_name("builtin")
_KEYS: dict[str, type[Any]] = {"budget": Budget, "options": Options, "stages": Stage}


def builtin_recipes() -> list[str]:
    return sorted(path.stem for path in _BUILTIN.glob("*.toml"))


def recipe_path(source: str, folder: Path = Path()) -> Path:
    """The file of a built-in name, or of a path from `folder`."""
    if source in builtin_recipes():
        return _BUILTIN / f"{source}.toml"
    if source.endswith(".toml") or "/" in source or "\\" in source:
        return folder / at_home(source)
    raise InputError(f"There is no recipe named '{source}'.", suggest(source, builtin_recipes()))


def load_recipe(reference: str, settings: Sequence[str] = (), folder: Path = Path()) -> Recipe:
    """Load `NAME` or `PATH.toml`, which may end in `:key=value,...`, and apply more `key=value` settings."""
    source, inline = split_reference(reference)
    path = recipe_path(source, folder)
    table = _read_with_parents(path, ())
    if inline:
        table["name"] += ":" + ",".join(inline)
    return _build(table, [*inline, *settings], source if path.parent == _BUILTIN else str(path))


def override(recipe: Recipe, settings: Sequence[str]) -> Recipe:
    """A loaded recipe with some `key=value` settings changed."""
    return _build(recipe.model_dump(mode="json"), settings, recipe.name) if settings else recipe


def with_tools(recipe: Recipe, tools: Sequence[str]) -> Recipe:
    return override(recipe, tool_setting(recipe, tools))


def tool_setting(recipe: Recipe, tools: Sequence[str]) -> list[str]:
    """The setting, if any, that adds tools to the recipe's own."""
    return [f"tools={','.join(dict.fromkeys((*recipe.tools, *tools)))}"] if tools else []


def recipe_toml(recipe: Recipe) -> str:
    """A recipe as a file that stands alone. It takes its name from wherever it is saved."""
    import tomli_w

    table = recipe.model_dump(mode="json", exclude_defaults=True, exclude={"name", "switches"})
    table["switches"] = recipe.switches.model_dump(exclude_defaults=True)
    return tomli_w.dumps({key: value for key, value in table.items() if value != {}}, multiline_strings=True)


def _read_with_parents(path: Path, children: tuple[Path, ...]) -> dict[str, Any]:
    if path.resolve() in children or len(children) > limits.NESTING:
        raise InputError(
            f"{path}: extends: the recipes extend each other in a circle.", "Remove one `extends`."
        )
    table = read_toml(path)
    table.setdefault("name", path.stem)
    if (parent := table.pop("extends", None)) is None:
        return table
    try:
        inherited = _read_with_parents(recipe_path(str(parent), path.parent), (*children, path.resolve()))
    except InputError as error:
        raise InputError(f"{path}: extends: {error.cause}", error.hint) from error
    return _merge(inherited, table)


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged


def _build(table: dict[str, Any], settings: Sequence[str], origin: str) -> Recipe:
    try:
        recipe = Recipe.model_validate(table)
        for setting in settings:
            table = _merge(table, as_table(setting, table))
            recipe = Recipe.model_validate(table)
        check_recipe(recipe)
    except ValidationError as error:
        raise InputError(f"{origin}: {explain(error)}.", _hint(error)) from error
    except InputError as error:
        raise InputError(f"{origin}: {error.cause}", error.hint) from error
    return recipe


def _hint(error: ValidationError) -> str:
    problem = error.errors()[0]
    if problem["type"] != "extra_forbidden":
        return "Correct that value; docs/recipes.md lists every key."
    *tables, key = problem["loc"]
    owner = _KEYS.get(str(tables[0]), Recipe) if tables else Recipe
    return suggest(str(key), [*owner.model_fields, *(() if tables else ("extends",))])
