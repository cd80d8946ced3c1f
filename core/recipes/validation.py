"""The mistakes that a recipe's types cannot rule out. Each error names its key."""

from collections.abc import Collection, Iterator
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from core.basics.errors import InputError, within
from core.basics.frozen import explain
from core.memory.tattoo import State
from core.plugins.parts import Hook, Kind
from core.plugins.registry import Registry
from core.recipes.schema import DONE, SECTIONS, Recipe, Stage, Switches
from core.recipes.templates import VARIABLES, variables_in
from core.text.strings import printable, suggest

_Use = tuple[str, Kind, str]
"""A recipe's key, and the kind and name of the part that it names."""


def check_recipe(recipe: Recipe, key: str = "") -> None:
    """Refuse what is wrong whatever is installed. `key` leads to an inner recipe."""
    for section in SECTIONS:
        for name in getattr(recipe, section):
            _require(name, recipe.stages, key + section, "stage")
    if recipe.flow and recipe.loop:
        raise InputError(f"{key}flow: a flow takes the place of `loop`.", "Give only one of the two.")
    if recipe.flow and DONE in recipe.stages:
        raise InputError(f"{key}stages.{DONE}: that name is kept for the end of a flow.", "Rename the stage.")
    if not any(map(recipe.section, SECTIONS)):
        raise InputError(
            f"{key}loop: the recipe runs no stage.",
            "List stages in `before`, `loop` or `after`, or name a `flow`.",
        )
    if "edit" in (*recipe.stages, *recipe.checks):
        raise InputError(f"{key}stages.edit: that name is kept for a person's edits.", "Rename the stage.")
    if recipe.options.seed:
        raise InputError(f"{key}options.seed: the seed belongs to a run, not a recipe.", "Use --seed.")
    if recipe.answer.labels and recipe.answer.json_schema is not None:
        raise InputError(
            f"{key}answer: it has labels and a schema.", "Put the labels in the schema as an enum."
        )
    for name, stage in recipe.stages.items():
        if [stage.prompt, stage.check, stage.recipe].count(None) != 2:
            raise InputError(
                f"{key}stages.{name}: a stage needs one of `prompt`, `check` and `recipe`.",
                "Give it exactly one.",
            )
        with within(f"{key}stages.{name}.prompt"):
            variables_in(stage.prompt or "")
        if stage.recipe:
            check_recipe(stage.recipe, f"{key}stages.{name}.recipe.")
    if recipe.tools and not any(stage.uses_tools for stage in recipe.used.values()):
        raise InputError(f"{key}tools: no stage takes them.", "Set `uses_tools = true` on a role.")


def check_vocabulary(recipe: Recipe, registry: Registry) -> None:
    """Refuse a condition, variable, reply kind, item source or switch that nothing declares."""
    check_flow_name(recipe, registry)
    for name, stage in recipe.stages.items():
        check_stage_names(recipe, name, stage, registry)
        if (source := registry.replies[stage.reply].for_each) and stage.for_each != source:
            raise InputError(
                f"stages.{name}.for_each: a {stage.reply} is of one {source} at a time.",
                f'Set it to "{source}".',
            )
        if stage.recipe:
            check_vocabulary(stage.recipe, registry)
    mentioned = _mentioned(recipe)
    for name, value in (recipe.switches.model_extra or {}).items():
        if name in registry.switches:
            _check_value(name, value, registry)
        elif name not in mentioned:  # Most likely a misspelt switch, which would otherwise do nothing.
            own = mentioned & set(recipe.switches.model_extra or {})
            known = {*Switches.model_fields, *registry.switches, *own}
            _require(name, known, f"switches.{name}", "switch in use", recipe)
        elif isinstance(value, str) and value.lower() in ("true", "false", "on", "off", "yes", "no"):
            raise InputError(
                f"switches.{name}: '{value}' is text, which counts as on.", "Write true or false."
            )


def check_flow_name(recipe: Recipe, registry: Registry) -> None:
    if recipe.flow:
        _require(recipe.flow, registry.flows, "flow", "flow", recipe)


def check_stage_names(recipe: Recipe, name: str, stage: Stage, registry: Registry) -> None:
    """Refuse a stage that cannot be scheduled or prompted here."""
    for key, kind, used in undeclared(recipe, stage, registry):
        called = {"when": "condition or switch", "prompt": "variable"}.get(key, kind)
        _require(used, _known(key, kind, recipe, registry), f"stages.{name}.{key}", called, recipe)


def undeclared(recipe: Recipe, stage: Stage, registry: Registry) -> Iterator[_Use]:
    for key, kind, used in _vocabulary(stage):
        if used not in registry.of(kind) and used not in _known(key, kind, recipe, registry):
            yield key, kind, used


def _known(key: str, kind: Kind, recipe: Recipe, registry: Registry) -> set[str]:
    switches = (*dict(recipe.switches), *registry.switches) if kind == "condition" else ()
    return {*registry.of(kind), *switches, *(VARIABLES if key == "prompt" else ())}


def check_names(recipe: Recipe, registry: Registry) -> None:
    """Refuse a recipe that names a part that this installation lacks, or leaves a model open."""
    with within(recipe.name):
        for name, stage, owner in recipe.walk():
            check_stage_names(owner.replace(plugins=recipe.plugins), name, stage, registry)
        for key, kind, used in _parts(recipe):
            _require(used, registry.of(kind), key, kind, recipe)
    for name, stage, _ in recipe.walk():
        if stage.model == "?":
            raise InputError(
                f"{recipe.name}: stages.{name}.model: the {name} needs a model of its own.",
                f"Name it with --set {name}.model=NAME, or as {recipe.name}:{name}.model=NAME.",
            )


def with_plugins(recipe: Recipe, registry: Registry) -> Recipe:
    """The recipe with a record of the plug-ins that it needs."""
    uses = [*_parts(recipe), *(use for _, stage, _ in recipe.walk() for use in _vocabulary(stage))]
    origins = [registry.origin(kind, name) for _, kind, name in uses]
    origins += [registry.origin("switch", name) for name in recipe.switches.model_extra or ()]
    # What is missing here is still needed, and only the old record can say where it was.
    missing = any(name not in registry.of(kind) for _, kind, name in _parts(recipe))
    return recipe.replace(plugins=tuple(sorted({*origins, *(recipe.plugins if missing else ())} - {""})))


def states_of(recipe: Recipe, registry: Registry) -> dict[str, type[State]]:
    """By name, the states that the recipe's flows, checks and reply kinds ask for."""
    hooks: list[Hook | None] = []
    for _, stage, owner in recipe.walk():
        hooks += (registry.flows.get(owner.flow), registry.checks.get(stage.check or ""))
        hooks += [registry.replies[stage.reply].read] if stage.reply in registry.replies else []
    return {state.key(): state for hook in hooks if hook for state in hook.states.values()}


def _vocabulary(stage: Stage) -> Iterator[_Use]:
    for term in stage.when:
        yield "when", "condition", term.removeprefix("not ")
    for variable in variables_in(stage.prompt or ""):
        yield "prompt", "condition", variable
    yield "reply", "reply kind", stage.reply
    if stage.for_each:
        yield "for_each", "item source", stage.for_each


def _parts(recipe: Recipe) -> Iterator[_Use]:
    for name, stage, owner in recipe.walk():
        if owner.flow:
            yield "flow", "flow", owner.flow
        yield from (("tools", "tool", tool) for tool in (*owner.tools, *owner.offered))
        yield from ((f"stages.{name}.tools", "tool", tool) for tool in stage.tools)
        if stage.check is not None:
            yield "checks" if stage.check in owner.checks else f"stages.{name}.check", "check", stage.check
        if owner.answer.model:
            yield "answer.schema", "answer model", owner.answer.model


def _mentioned(recipe: Recipe) -> set[str]:
    names = {name for stage in recipe.stages.values() for _, _, name in _vocabulary(stage)}
    return names.union(*(_mentioned(stage.recipe) for stage in recipe.stages.values() if stage.recipe))


def _check_value(name: str, value: object, registry: Registry) -> None:
    declared = registry.switches[name]
    bounds: dict[str, Any] = dict(declared.bounds)
    allowed: Any = Annotated[type(declared.default), Field(**bounds)]
    try:
        TypeAdapter(allowed).validate_python(value, strict=True)
    except ValidationError as error:
        raise InputError(f"switches.{name}: {explain(error)}.", "Correct that value.") from error


def _require(name: str, known: Collection[str], key: str, kind: str, recipe: Recipe | None = None) -> None:
    if name in known:
        return
    hint = suggest(name, known)
    if kind == "tool" and not hint.startswith("Did") and not (recipe and recipe.plugins):
        hint += " Give its server with --mcp, or its file with --tool-file or --plugin."
    elif recipe and recipe.plugins:
        hint = printable(f"It was made with {', '.join(recipe.plugins)}. Name a file with --plugin.")
    elif recipe and not hint.startswith("Did"):
        hint += " For one of your own, name its file with --plugin."
    raise InputError(f"{key}: there is no {kind} named '{name}'.", hint)
