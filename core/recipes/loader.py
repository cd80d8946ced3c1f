"""Finding a recipe, following `extends` and inner recipes, and applying settings."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from core.basics import limits
from core.basics.errors import InputError, within
from core.basics.files import at_home, read_bytes, read_toml
from core.basics.frozen import explain
from core.model.base import Options
from core.plugins.registry import Registry
from core.recipes.overrides import Table, as_table, merge, split_reference
from core.recipes.schema import Budget, Recipe, Stage
from core.recipes.validation import check_recipe, check_vocabulary, with_plugins
from core.text.strings import suggest

DEFAULT_RECIPE = "auto"
_KEYS: dict[str, type[Any]] = {"budget": Budget, "options": Options, "stages": Stage}
_MOST_FILES = 200

Setting = str | Table
"""`key=value`, or a table as a recipe file would hold it."""


def recipe_path(source: str, registry: Registry, folder: Path = Path()) -> Path:
    """The file of a registered name, or of a path from `folder`."""
    if source in registry.recipes:
        return registry.recipes[source]
    if source.endswith(".toml") or "/" in source or "\\" in source:
        return folder / at_home(source)
    raise InputError(f"There is no recipe named '{source}'.", suggest(source, registry.recipes))


def load_recipe(
    reference: str, registry: Registry, settings: Sequence[Setting] = (), folder: Path = Path()
) -> Recipe:
    """Load `NAME` or `PATH.toml`, which may end in `:key=value,...`, and apply more settings."""
    reader = _Reader(registry)
    source = split_reference(reference)[0]
    origin = source if source in registry.recipes else str(recipe_path(source, registry, folder))
    return reader.build(reader.find(reference, folder, ()), settings, origin)


def load_unsaved(table: Table, path: Path, registry: Registry) -> Recipe:
    """The recipe that `path` would hold if `table` were saved there."""
    reader = _Reader(registry, unsaved={path.resolve(): table})
    return reader.build(reader.find(str(path), Path(), ()), (), str(path))


def override(recipe: Recipe, registry: Registry, settings: Sequence[Setting]) -> Recipe:
    """A loaded recipe with some settings changed."""
    if not settings:
        return recipe
    return _Reader(registry).build(recipe.model_dump(mode="json"), settings, recipe.name)


def additions(recipe: Recipe, *, tools: Sequence[str] = (), checks: Sequence[str] = ()) -> list[Setting]:
    """The settings, if any, that add tools and checks to the recipe's own."""
    wanted = {"tools": tools, "checks": checks}
    return [{key: list(dict.fromkeys((*getattr(recipe, key), *new)))} for key, new in wanted.items() if new]


def answer_settings(schema: object, labels: Sequence[str], rules: Sequence[object]) -> list[Setting]:
    """The setting, if any, for the parts of `[answer]` that are given."""
    given = {"schema": schema, "labels": list(labels), "rules": list(rules)}
    answer = {key: value for key, value in given.items() if value}
    return [{"answer": answer}] if answer else []


def recipe_toml(recipe: Recipe) -> str:
    """A recipe as a file that stands alone. It takes its name from wherever it is saved."""
    return toml_text({key: value for key, value in _plain(recipe).items() if key != "name"})


def toml_text(table: Table) -> str:
    """A text of several lines is written as such."""
    import tomlkit

    def laid_out(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: laid_out(one) for key, one in value.items()}
        if isinstance(value, list | tuple):
            return list(map(laid_out, value))
        whole_lines = isinstance(value, str) and "\n" in value.strip() and "\r" not in value
        return tomlkit.string(value, multiline=True) if whole_lines else value

    return tomlkit.dumps(laid_out(table))


def _plain(recipe: Recipe) -> Table:
    table = recipe.model_dump(mode="json", exclude_defaults=True, exclude={"switches", "plugins"})
    table["switches"] = recipe.switches.model_dump(exclude_defaults=True)
    if recipe.answer.json_schema is not None:  # As text, since TOML has no null.
        table["answer"]["schema"] = table["answer"].pop("model", "") or json.dumps(recipe.answer.json_schema)
    for name, stage in recipe.stages.items():
        if stage.recipe:
            table["stages"][name]["recipe"] = _plain(stage.recipe)
    return {key: value for key, value in table.items() if value != {}}


@dataclass
class _Reader:
    registry: Registry
    files: int = 0
    unsaved: dict[Path, Table] = field(default_factory=dict)

    def find(self, reference: str, folder: Path, chain: tuple[Path, ...]) -> Table:
        source, inline = split_reference(reference)
        table = self._read(recipe_path(source, self.registry, folder), chain)
        if inline:
            table["name"] += ":" + ",".join(inline)
        with within(source):
            return self._with(table, inline, folder, chain)

    def build(self, table: Table, settings: Sequence[Setting], origin: str) -> Recipe:
        with within(origin):
            recipe = _validated(self._with(table, settings, Path(), ()))
            check_recipe(recipe)
            check_vocabulary(recipe, self.registry)
        return with_plugins(recipe, self.registry)

    def _with(
        self, table: Table, settings: Sequence[Setting], folder: Path, chain: tuple[Path, ...]
    ) -> Table:
        for setting in settings:
            _validated(table)
            if isinstance(setting, str):
                setting = as_table(setting, table, self.registry.switches)
            table = merge(table, self._resolved(setting, folder, chain))
        return table

    def _read(self, path: Path, chain: tuple[Path, ...]) -> Table:
        self.files += 1
        if path.resolve() in chain or len(chain) > limits.NESTING:
            raise InputError(f"{path}: the recipes extend or run each other in a circle.", "Remove one link.")
        if self.files > _MOST_FILES:
            raise InputError(f"{path}: the recipe takes in more than {_MOST_FILES} others.", "Flatten it.")
        chain = (*chain, path.resolve())
        table = dict(self.unsaved[chain[-1]]) if chain[-1] in self.unsaved else read_toml(path)
        table.setdefault("name", path.stem)
        with within(path):
            return self._extended(table, path.parent, chain)

    def _extended(self, table: Table, folder: Path, chain: tuple[Path, ...]) -> Table:
        table = self._resolved(table, folder, chain)
        if (parent := table.pop("extends", None)) is None:
            return table
        with within("extends"):
            return merge(self.find(str(parent), folder, chain), table)

    def _resolved(self, table: Table, folder: Path, chain: tuple[Path, ...]) -> Table:
        """With what it names read in, so that a session can store the recipe whole."""
        table = dict(table)
        if isinstance(answer := table.get("answer"), dict) and "schema" in answer:
            table["answer"] = answer | self._schema(answer["schema"], folder)
        if isinstance(stages := table.get("stages"), dict):
            table["stages"] = {name: self._stage(name, one, folder, chain) for name, one in stages.items()}
        return table

    def _stage(self, name: str, stage: Any, folder: Path, chain: tuple[Path, ...]) -> Any:
        with within(f"stages.{name}.recipe"):
            match stage:
                case {"recipe": str(reference)}:
                    return stage | {"recipe": self.find(reference, folder, chain)}
                case {"recipe": dict(inner)}:
                    return stage | {"recipe": self._extended(inner, folder, chain)}
        return stage

    def _schema(self, schema: Any, folder: Path) -> Table:
        """A schema may be a table, JSON text, a JSON file, or the name of a plug-in's model."""
        models = self.registry.of("answer model")
        if not isinstance(schema, str):
            return {"model": ""}
        if schema in models:
            return {"schema": models[schema].model_json_schema(), "model": schema}
        if schema.isidentifier():
            raise InputError(
                f"answer.schema: there is no answer model named '{schema}'.",
                "Mark it with @answer_model, and name its file with --plugin.",
            )
        inline = schema.lstrip().startswith("{")
        try:
            text = schema if inline else read_bytes(folder / at_home(schema), limits.RECIPE_BYTES)
            return {"schema": json.loads(text), "model": ""}
        except (ValueError, RecursionError) as error:
            raise InputError(f"answer.schema: {'it' if inline else schema} is not JSON: {error}.") from error


def _validated(table: Table) -> Recipe:
    try:
        return Recipe.model_validate(table)
    except ValidationError as error:
        raise InputError(f"{explain(error)}.", _hint(error)) from error


def _hint(error: ValidationError) -> str:
    problem = error.errors()[0]
    if problem["type"] != "extra_forbidden":
        return "Correct that value; docs/recipes.md lists every key."
    *tables, key = problem["loc"]
    if tables == ["answer"]:
        return suggest(str(key), ("schema", "labels", "rules"))
    owner = _KEYS.get(str(tables[0]), Recipe) if tables else Recipe
    return suggest(str(key), [*owner.model_fields, *(() if tables else ("extends",))])
