"""Today's recipe in place of a stored one that names parts which the lab once had, and has no more.

`released.json.gz` holds the names of those releases' parts, and their built-in recipes as they were stored.
What differs from those is the user's own, and is carried over. Whoever removes a part that a later
release had adds that release's names and recipes to the file.
"""

import functools
import gzip
import json
from collections.abc import Iterator
from contextlib import suppress
from importlib import resources
from typing import Any, NamedTuple

from core.basics.errors import InputError
from core.engine.state import Progress, RunState
from core.memory.changes import Earlier, diff
from core.plugins.parts import Kind
from core.plugins.registry import Registry
from core.recipes.loader import DEFAULT_RECIPE, load_recipe, override
from core.recipes.overrides import Table, nested
from core.recipes.schema import Recipe
from core.recipes.validation import check_names, undeclared

Key = tuple[str, ...]


class Renewal(NamedTuple):
    recipe: Recipe
    dropped: tuple[str, ...] = ()
    """The user's settings that apply no more."""

    @property
    def note(self) -> str:
        dropped = f" These settings no longer apply: {', '.join(self.dropped)}." * bool(self.dropped)
        return f"The recipe {self.recipe.name} has changed since it was stored.{dropped}"


def is_outdated(recipe: Recipe, registry: Registry) -> bool:
    """A part that no release had is a plug-in's, which the user can bring."""
    missing = set(_missing(recipe, registry))
    return bool(missing) and all(name in _released()["parts"][kind] for kind, name in missing)


def renewal(recipe: Recipe, registry: Registry) -> Renewal | None:
    return _renewed(recipe, registry) if is_outdated(recipe, registry) else None


def runnable(recipe: Recipe, registry: Registry) -> Renewal:
    """The recipe itself, or else today's in its place. Raises if a part that it needs is not installed."""
    try:
        check_names(recipe, registry)
    except InputError:
        if not (renewed := renewal(recipe, registry)):
            raise
        check_names(renewed.recipe, registry)
        return renewed
    return Renewal(recipe)


def restart(state: RunState, renewed: Renewal, documents: int) -> RunState:
    """Begin the turn again, as a step. What a person put in the Tattoo stays."""
    setup, before, old = state.setup.replace(recipe=renewed.recipe), state.progress, state.tattoo
    kept = tuple(assertion for assertion in old.assertions if assertion.kept)
    start = RunState.start(setup).tattoo
    given = tuple(one for one in start.assertions if all(one.id != other.id for other in kept))
    tattoo = start.replace(memory=old.memory, notes=old.notes, assertions=(*given, *kept))
    recipe = state.setup.recipe.model_dump(mode="json")
    changes = diff(old, tattoo).replace(
        restart=Earlier(documents=documents, model=setup.model, recipe=recipe)
    )
    summary = f"This turn starts again under today's recipe. {renewed.note}"
    progress = Progress(follow_ups=before.follow_ups, earlier_usage=before.total_usage)
    return RunState(setup, tattoo, state.edit_step(tattoo, changes, summary, progress))


@functools.cache
def _released() -> Table:
    packed = (resources.files("core.store") / "released.json.gz").read_bytes()
    return dict(json.loads(gzip.decompress(packed)))


def _missing(recipe: Recipe, registry: Registry) -> Iterator[tuple[Kind, str]]:
    for _, stage, owner in recipe.walk():
        if stage.check and stage.check not in registry.checks:
            yield "check", stage.check
        yield from ((kind, name) for _, kind, name in undeclared(owner, stage, registry))


def _renewed(recipe: Recipe, registry: Registry) -> Renewal:
    origin = _origin(recipe)
    # A recipe that the user put into a stage of their own is renewed by itself.
    ours = origin.stages if origin and is_outdated(origin, registry) else {}
    stages, dropped = dict(recipe.stages), list[str]()
    for name, stage in stages.items():
        if name not in ours and stage.recipe and (inner := renewal(stage.recipe, registry)):
            stages[name] = stage.replace(recipe=inner.recipe)
            dropped += (f"{name}.{key}" for key in inner.dropped)
    recipe = recipe.replace(stages=stages)
    if not any(_missing(recipe, registry)):
        return Renewal(recipe, tuple(dropped))
    name = origin.name if origin and origin.name in registry.recipes else DEFAULT_RECIPE
    then = (origin or Recipe()).model_dump(mode="json")
    today = load_recipe(name, registry)
    # Stages before the lists that name them, and switches after the stages that use them.
    changes = sorted(_changes(recipe.model_dump(mode="json"), then), key=lambda one: one[0][0] != "stages")
    for key, value in changes:
        with suppress(InputError, LookupError):
            changed = override(today, registry, [_setting(key, value, then, today.model_dump(mode="json"))])
            if not any(_missing(changed, registry)):
                today = changed
                continue
        dropped.append(".".join(part for part in key if part not in ("stages", "recipe")))
    return Renewal(today.replace(name=recipe.name), tuple(dropped))


def _origin(recipe: Recipe) -> Recipe | None:
    """The released recipe that it was made from: the nearest of those whose stages it mostly has."""
    table, stages = recipe.model_dump(mode="json"), recipe.stages.keys()
    alike = (
        Recipe.model_validate(one)
        for one in _released()["recipes"]
        if 2 * len(stages & one["stages"]) > len(one["stages"])
    )

    def distance(one: Recipe) -> tuple[int, int, bool]:
        changes = sum(1 for _ in _changes(table, one.model_dump(mode="json")))
        return len(stages ^ one.stages.keys()), changes, one.name != recipe.name

    return min(alike, key=distance, default=None)


def _changes(table: Table, base: Table, path: Key = ()) -> Iterator[tuple[Key, Any]]:
    for key, value in table.items():
        if key in ("name", "plugins") or value == base.get(key):
            continue
        if isinstance(value, dict) and isinstance(base.get(key), dict) and key != "answer":
            yield from _changes(value, base[key], (*path, key))
        else:
            yield (*path, key), value


def _setting(key: Key, value: Any, then: Table, today: Table) -> Table:
    """The change as a table to lay over today's recipe. A `LookupError` if its place is gone."""
    *tables, last = key
    for name in tables:
        then, today = then[name], today[name] or {}
    if not today or (last == "prompt" and then["reply"] != today["reply"]):
        raise LookupError(last)
    if isinstance(value, list) and then.get(last) != today.get(last):  # Only what the user added to it.
        added = [one for one in value if one not in then[last]]
        if not added:
            raise LookupError(last)
        value = [*today[last], *added]
    return nested(key, value)
