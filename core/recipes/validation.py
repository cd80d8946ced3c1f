"""The mistakes that a recipe's types cannot rule out. Each error names its key."""

from collections.abc import Collection

from core.basics.errors import InputError
from core.engine.conditions import CONDITIONS
from core.recipes.schema import OF_ONE_CLAIM, SECTIONS, Recipe, Stage, Switches
from core.recipes.templates import VARIABLES, variables_in
from core.text.strings import suggest


def check_recipe(recipe: Recipe) -> None:
    for section in SECTIONS:
        for name in recipe.section(section):
            _require(name, recipe.stages, section, "stage")
    if not recipe.used:
        raise InputError("loop: the recipe runs no stage.", "List stages in `before`, `loop` or `after`.")
    if "edit" in recipe.stages:
        raise InputError("stages.edit: that name is kept for a person's edits.", "Rename the stage.")
    if recipe.options.seed:
        raise InputError("options.seed: the seed belongs to a run, not a recipe.", "Use --seed.")
    if recipe.tools and not any(stage.uses_tools for stage in recipe.used.values()):
        raise InputError("tools: no stage takes them.", "Set `uses_tools = true` on a role.")
    switches = set(recipe.switches.model_dump())
    mentioned = set().union(*(_check_stage(name, stage, switches) for name, stage in recipe.stages.items()))
    for name in recipe.switches.model_extra or {}:
        if name not in mentioned:  # Most likely a misspelt switch, which would otherwise do nothing.
            _require(
                name, {*Switches.model_fields, *(mentioned & switches)}, f"switches.{name}", "switch in use"
            )
    for name in mentioned & set(recipe.switches.model_extra or {}):
        value = getattr(recipe.switches, name)
        if isinstance(value, str) and value.lower() in ("true", "false", "on", "off", "yes", "no"):
            raise InputError(
                f"switches.{name}: '{value}' is text, which counts as on.", "Write true or false."
            )


def check_names(recipe: Recipe, tools: Collection[str], checks: Collection[str]) -> None:
    """Refuse a recipe that names a tool or check that this installation lacks, or leaves a model open."""
    for tool in recipe.tools:
        _require(tool, tools, f"{recipe.name}: tools", "tool")
    for name, stage in recipe.used.items():
        for tool in stage.tools:
            _require(tool, tools, f"{recipe.name}: stages.{name}.tools", "tool")
        if stage.model == "?":
            raise InputError(
                f"{recipe.name}: stages.{name}.model: the {name} needs a model of its own.",
                f"Name it with --set {name}.model=NAME, or as {recipe.name}:{name}.model=NAME.",
            )
        if stage.check is not None:
            _require(stage.check, checks, f"{recipe.name}: stages.{name}.check", "check")


def _check_stage(name: str, stage: Stage, switches: set[str]) -> set[str]:
    """Return the switches, conditions and variables that the stage mentions."""
    key = f"stages.{name}"
    if (stage.prompt is None) == (stage.check is None):
        raise InputError(f"{key}: a stage needs one of `prompt` and `check`.", "Give it exactly one.")
    if stage.reply in OF_ONE_CLAIM and stage.for_each != "assertion":
        raise InputError(
            f"{key}.for_each: a {stage.reply} is of one claim at a time.", 'Set it to "assertion".'
        )
    conditions = {term.removeprefix("not ") for term in stage.when}
    for condition in conditions:
        _require(condition, {*CONDITIONS, *switches}, f"{key}.when", "condition or switch")
    try:
        variables = variables_in(stage.prompt or "")
    except InputError as error:
        raise InputError(f"{key}.prompt: {error.cause}", error.hint) from error
    for variable in variables:
        _require(variable, {*VARIABLES, *CONDITIONS, *switches}, f"{key}.prompt", "variable")
    return conditions | variables


def _require(name: str, known: Collection[str], key: str, kind: str) -> None:
    if name not in known:
        raise InputError(f"{key}: there is no {kind} named '{name}'.", suggest(name, known))
