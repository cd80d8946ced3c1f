"""Settings written for an earlier recipe of the same name, which `formerly` points to."""

from collections.abc import Iterator, Sequence

from core.recipes.overrides import Table
from core.recipes.schema import SECTIONS
from core.recipes.templates import variables_in


def meant_for_former(settings: Sequence[str | Table], current: Table, former: Table) -> bool:
    """Whether they name a switch or stage that only the former recipe has."""
    named = {name for setting in settings for name in _names(setting)}
    return bool(named & (_own(former) - _own(current)))


def _own(recipe: Table) -> set[str]:
    return {*recipe.get("switches", ()), *recipe.get("stages", ())}


def _names(setting: str | Table) -> Iterator[str]:
    if isinstance(setting, str):
        key, _, value = (part.strip() for part in setting.partition("="))
        yield key.removeprefix("stages.").removeprefix("switches.").partition(".")[0]
        if key in SECTIONS:
            yield from (name.strip(" []\"'") for name in value.split(","))
        return
    for key in ("switches", "stages", *SECTIONS):
        yield from _strings(setting.get(key))
    stages = setting.get("stages")
    for stage in stages.values() if isinstance(stages, dict) else ():
        if isinstance(stage, dict):
            yield from (term.removeprefix("not ") for term in _strings(stage.get("when")))
            yield from variables_in(str(stage.get("prompt", "")))


def _strings(value: object) -> list[str]:
    """The table is not validated yet, so it may hold anything."""
    return [item for item in value if isinstance(item, str)] if isinstance(value, dict | list) else []
