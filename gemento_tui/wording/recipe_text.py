"""A recipe as the text that a person edits: only what differs from the recipe that it extends."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from core.basics import limits
from core.basics.errors import InputError
from core.plugins.registry import Registry
from core.recipes.loader import load_recipe, load_unsaved, recipe_toml
from core.recipes.overrides import Table
from core.recipes.schema import Recipe
from core.recipes.validation import check_names
from gemento_tui.batches.rerunning import same_recipe

Keys = tuple[str, ...]
_ABSENT = object()
_KEY_IN_ERROR = re.compile(r"(?:^|: )([\w.\[\]-]+)(?=: )")
_STAGE_HEADING = re.compile(r"\s*\[+\s*stages\.([\w.-]+)")


class TextError(InputError):
    """A mistake in a recipe's text. Lines count from 0."""

    def __init__(self, cause: str, hint: str = "", line: int | None = None) -> None:
        super().__init__(cause, hint)
        self.line = line


def load_text(text: str, path: Path, registry: Registry) -> Recipe:
    """The recipe that `path` would hold. Raises `TextError`."""
    if len(text.encode(errors="replace")) > limits.RECIPE_BYTES:
        raise TextError(f"The recipe is larger than the limit of {limits.RECIPE_BYTES:,} bytes.")
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r" \(at (?:line (\d+).*|end of document)\)", str(error))
        line = int(place[1]) - 1 if place and place[1] else text.rstrip().count("\n")
        problem = str(error).replace(place[0], "") if place else "it is nested too deeply"
        raise TextError(f"Not valid TOML: {problem}.", line=line) from error
    try:
        recipe = load_unsaved(table, path, registry)
        check_names(recipe, registry)
    except InputError as error:
        cause = error.cause.removeprefix(f"{path}: ").removeprefix(f"{table.get('name', path.stem)}: ")
        raise TextError(cause, error.hint, _line_of_error(text, cause)) from error
    return recipe


def _line_of_error(text: str, cause: str) -> int | None:
    """An error names its key. Where the text lacks that key, the table that should hold it will do."""
    for named in _KEY_IN_ERROR.findall(cause):
        keys = tuple(re.sub(r"\[\d+\].*", "", named).split("."))
        for length in range(len(keys), 0, -1):
            if (line := line_of(text, keys[:length])) is not None:
                return line
    return None


def line_of(text: str, keys: Keys) -> int | None:
    """The line that brings in a key. TOML readers keep no positions, so this reads the text up to each."""
    lines = text.split("\n")
    for number in (number for number, line in enumerate(lines) if keys[-1] in line):
        if _read(lines[:number]) is not None:  # It is not inside a long string or list.
            tables = (_read(lines[:end]) for end in range(number + 1, len(lines) + 1))
            if _find(next((table for table in tables if table is not None), {}), keys) is not _ABSENT:
                return number
    return None


def _read(lines: Sequence[str]) -> Table | None:
    try:
        return tomllib.loads("\n".join(lines) + "\n")
    except (ValueError, RecursionError):
        return None


def _find(table: Any, keys: Keys) -> Any:
    for key in keys:
        table = table.get(key, _ABSENT) if isinstance(table, dict) else _ABSENT
    return table


def stage_at(lines: Sequence[str], number: int) -> str | None:
    """The full name of the stage whose table a line is in."""
    heading = next((line for line in reversed(lines[: number + 1]) if re.match(r"\s*\[+[\w.-]+\]", line)), "")
    found = _STAGE_HEADING.match(heading)
    return found[1].replace(".recipe.stages.", ".").removesuffix(".examples") if found else None


def text_of(recipe: Recipe, registry: Registry) -> str:
    """The shortest text that extends a built-in recipe to give this one, or else all of it."""
    named = re.split(r"[:/#]", recipe.name)[0]
    for names in ([named] if named in registry.recipes else [], sorted(registry.recipes)):
        for text in sorted(_extensions(recipe, names, registry), key=len):
            with suppress(InputError):  # A difference cannot say that a key is to go.
                if same_recipe(load_unsaved(tomllib.loads(text), Path("unsaved.toml"), registry), recipe):
                    return text
    return recipe_toml(recipe)


def _extensions(recipe: Recipe, names: Sequence[str], registry: Registry) -> Iterator[str]:
    ours = values_of(recipe)
    for name in names:
        with suppress(InputError):
            base = values_of(load_recipe(name, registry))
            changes = {keys: value for keys, value in _leaves(ours) if _find(base, keys) != value}
            yield with_values(tomlkit.dumps({"extends": name}), changes)


def values_of(recipe: Recipe) -> Table:
    """Every key that a file could set, with its value."""
    table = recipe.model_dump(mode="json", exclude_none=True, exclude={"name", "plugins"})
    return table | {"answer": tomllib.loads(recipe_toml(recipe)).get("answer", {})}


def _leaves(table: Table, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    for key, value in table.items():
        if isinstance(value, dict) and key != "schema":
            yield from _leaves(value, (*keys, key))
        else:
            yield (*keys, key), value


def with_values(text: str, values: dict[Keys, Any]) -> str:
    """Valid TOML with those of these keys added that it does not have yet."""
    document, present = tomlkit.parse(text), tomllib.loads(text)
    for keys, value in values.items():
        if _find(present, keys) is _ABSENT:
            table: Any = document
            for key in keys[:-1]:
                if key not in table:
                    inline = isinstance(table, tomlkit.items.InlineTable)
                    table[key] = tomlkit.inline_table() if inline else tomlkit.table()
                table = table[key]
            table[keys[-1]] = _block(value) if keys[-1] in ("prompt", "system") else value
    return tomlkit.dumps(document)


def _block(text: str) -> Any:
    """Prose goes on lines of its own, where it is easy to rewrite."""
    body = tomlkit.string(f".{text}", multiline=True).as_string()[4:]
    return tomlkit.value(f'"""\n{body}')


def only_difference(text: str, path: Path, registry: Registry) -> str:
    """The text without the keys that repeat the recipe that it extends. Its comments and layout stay."""
    recipe, table = load_text(text, path, registry), tomllib.loads(text)
    if "extends" not in table:
        return text
    base = values_of(load_unsaved({"extends": table["extends"]}, path, registry))
    document = tomlkit.parse(text)
    for keys, value in _leaves(table):
        if _find(base, keys) == value:
            _remove(document, keys)
    pruned = re.sub(r"\n+\Z", "\n", tomlkit.dumps(document))
    with suppress(InputError):
        if same_recipe(load_text(pruned, path, registry), recipe):
            return pruned
    return text


def _remove(table: Any, keys: Keys) -> None:
    if keys[1:]:
        _remove(table[keys[0]], keys[1:])
    if not keys[1:] or not table[keys[0]]:
        del table[keys[0]]
