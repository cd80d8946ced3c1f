"""A recipe with another wording of one role's prompt."""

import re

from core.basics.errors import InputError
from core.plugins.registry import Registry
from core.recipes.loader import override
from core.recipes.overrides import nested
from core.recipes.schema import Recipe
from core.text.strings import shorten, storable, suggest

_WORDING = re.compile(r"(?:([\w.-]+)\.)?([\w-]+)=(.*)", re.S)


def roles_of(recipe: Recipe) -> list[str]:
    return [name for name, stage in recipe.used.items() if stage.prompt is not None]


def stage_keys(stage: str) -> tuple[str, ...]:
    """Where a recipe file holds a stage, given its full name."""
    return tuple(key for name in stage.split(".") for key in ("recipe", "stages", name))[1:]


def reworded(recipe: Recipe, wording: str, registry: Registry) -> Recipe:
    """`wording` is `NAME=PROMPT`, or `ROLE.NAME=PROMPT` where the recipe has several roles."""
    if not (parts := _WORDING.fullmatch(wording)):
        raise InputError(
            f"The wording '{shorten(wording, 40)}' has no name.", 'Write it as "terse=Reply with one word."'
        )
    (role, name, prompt), roles = parts.groups(), roles_of(recipe)
    if role is None and len(roles) != 1:
        raise InputError(
            f"The wording '{name}' does not say which role of {recipe.name} it is for.",
            f"Write it as ROLE.{name}=…, with one of: {', '.join(roles)}.",
        )
    if role and role not in roles:
        raise InputError(f"{recipe.name} has no role '{role}'.", suggest(role, roles))
    table = nested(stage_keys(role or roles[0]), {"prompt": storable(prompt)})
    return override(recipe, registry, [table]).replace(name=f"{recipe.name}/{name}")
