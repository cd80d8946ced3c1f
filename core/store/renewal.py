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
from core.engine.state import Progress, RunState, Step
from core.memory.changes import Earlier, diff
from core.plugins.parts import Kind
from core.plugins.registry import Registry
from core.recipes.loader import DEFAULT_RECIPE, load_recipe, override
from core.recipes.schema import Recipe
from core.recipes.templates import VARIABLES, variables_in
from core.recipes.validation import check_names

Table = dict[str, Any]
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
    former = Earlier(
        documents=documents, model=setup.model, recipe=state.setup.recipe.model_dump(mode="json")
    )
    record = Step(
        number=state.steps + 1,
        role="edit",
        kind="edit",
        loop=0,
        summary=f"This turn starts again under today's recipe. {renewed.note}",
        changes=diff(old, tattoo).replace(restart=former),
        progress=Progress(follow_ups=before.follow_ups, earlier_usage=before.earlier_usage + before.usage),
    )
    return RunState(setup, tattoo, record)


def noted(state: RunState, renewed: Renewal) -> RunState:
    """With a step that only says what has changed."""
    said = {"summary": renewed.note, "answer": state.tattoo.answer, "progress": state.progress}
    record = Step(number=state.steps + 1, role="edit", kind="edit", loop=0, **said)
    return RunState(state.setup, state.tattoo, record)


@functools.cache
def _released() -> Table:
    return dict(
        json.loads(gzip.decompress((resources.files("core.store") / "released.json.gz").read_bytes()))
    )


def _missing(recipe: Recipe, registry: Registry) -> Iterator[tuple[Kind, str]]:
    for _, stage, owner in recipe.walk():
        named: list[tuple[Kind, str | None]] = [
            ("check", stage.check), ("reply kind", stage.reply), ("item source", stage.for_each)
        ]  # fmt: skip
        terms = {term.removeprefix("not ") for term in stage.when} | set(variables_in(stage.prompt or ""))
        terms -= {*VARIABLES, *registry.switches, *dict(owner.switches)}
        named += [("condition", term) for term in terms]
        yield from ((kind, part) for kind, part in named if part and part not in registry.of(kind))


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
    for name in reversed(key):
        value = {name: value}
    return dict(value)
