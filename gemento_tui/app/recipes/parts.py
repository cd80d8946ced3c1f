"""The pieces of a recipe that the editor can copy into its text, each with what it is for."""

import inspect
from collections.abc import Iterator
from typing import Any, NamedTuple

from core.plugins.registry import Registry
from core.recipes.schema import DONE, SECTIONS, Recipe
from core.recipes.wordings import stage_keys
from core.text.strings import shorten
from gemento_tui.wording.recipe_text import Keys

_SETTINGS: dict[Keys, str] = {
    ("system",): "A system message for every call",
    ("tools",): "Tools that the model may call",
    ("checks",): "Checks that the final answer must pass",
    ("options", "temperature"): "How much the replies vary, from 0 to 2",
    ("options", "num_predict"): "The most tokens in one reply",
    ("options", "num_ctx"): "The context size in tokens",
    ("options", "think"): "Let a model that can think do so",
    ("budget", "loops"): "The most loops, and the most tries at an answer that fits",
    ("description",): "What the lists say of this recipe",
}


class Piece(NamedTuple):
    name: str
    about: str
    values: dict[Keys, Any]
    """The cursor goes to the first."""


def role_piece(recipe: Recipe, name: str) -> Piece:
    stage = recipe.used[name]
    about = f"The prompt of this role: {shorten(stage.prompt or '', 200) or 'none but the task'}"
    return Piece(name, about, {(*stage_keys(name), "prompt"): stage.prompt})


def pieces(recipe: Recipe, registry: Registry, labels: tuple[str, ...]) -> Iterator[Piece]:
    known = f": {', '.join(labels)}" if labels else ""
    allowed = list(recipe.answer.labels or labels or ("yes", "no"))
    yield Piece(
        "labels",
        f"Tell the model the allowed answers, and retry any other{known}",
        {("answer", "labels"): allowed},
    )
    roles = [name for name, stage in recipe.used.items() if stage.prompt is not None]
    yield from (role_piece(recipe, name) for name in roles)
    for name in roles:
        keys, stage = stage_keys(name), recipe.used[name]
        shown = [example.model_dump() for example in stage.examples] or [{"task": "…", "reply": "…"}]
        yield Piece(
            f"{name}.examples", "Worked examples, shown before the task", {(*keys, "examples"): shown}
        )
        yield Piece(
            f"{name}.sees", "What its prompt holds besides the task", {(*keys, "sees"): list(stage.sees)}
        )
    yield Piece(
        "rules",
        "Rules on the answer's form, in plain sentences",
        {("answer", "rules"): ["Use at most 40 words."]},
    )
    yield Piece(
        "schema", "A JSON Schema for the answer, or its file", {("answer", "schema"): '{"type": "object"}'}
    )
    yield Piece(
        "order",
        "Which stages run first, in the loop, and after it",
        {(one,): list(recipe.section(one)) for one in SECTIONS if one != "loop" or not recipe.flow},
    )
    new_role: dict[Keys, Any] = {
        ("stages", "reviser", "prompt"): "Check the proposed answer, and give the final one.\n"
    }
    new_role |= {("stages", "reviser", "sees"): ["answer"], ("after",): [*recipe.after, "reviser"]}
    yield Piece("new role", "One more call of the model, at the end", new_role)
    values = recipe.model_dump(mode="json")
    for keys, about in _SETTINGS.items():
        yield Piece(keys[-1], about, {keys: values[keys[0]][keys[1]] if keys[1:] else values[keys[0]]})
    for name, value in recipe.switches.model_dump(exclude_defaults=True).items():
        yield Piece(name, f"A switch of this recipe, now {value}", {("switches", name): value})
    for name, stage in recipe.used.items():
        if (
            stage.check
            and recipe.has_stage(name)
            and name.rpartition(".")[2] not in (DONE, *recipe.section("checks"))
        ):
            about = f"When this check runs. {inspect.getdoc(registry.checks[stage.check].function) or ''}"
            yield Piece(f"{name}.when", about, {(*stage_keys(name), "when"): list(stage.when)})
