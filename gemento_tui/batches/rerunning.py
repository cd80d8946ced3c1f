"""Trying other recipes on some of a batch's tasks, and then on the rest. They join that batch."""

import itertools
import shlex
from collections.abc import Collection, Sequence
from typing import NamedTuple

from core.basics.errors import InputError
from core.batch.plan import Slot, check_plan, in_order, partner_of
from core.batch.results import BatchResults, Condition
from core.batch.store import Batches
from core.recipes.schema import Recipe
from core.report.failures import matching, rows_of
from core.text.strings import counted, storable


class Rerun(NamedTuple):
    conditions: tuple[Condition, ...]
    tasks: int
    new: int
    reused: int
    """Trials that had a score already."""

    @property
    def keys(self) -> set[int]:
        return {condition.key for condition in self.conditions}

    def __str__(self) -> str:
        names = ", ".join(dict.fromkeys(condition.name for condition in self.conditions))
        reused = f", {self.reused:,} reused" if self.reused else ""
        return f"{names} on {counted(self.tasks, 'task')}: {counted(self.new, 'trial')} to run{reused}."


def picked_tasks(results: BatchResults, only: str) -> list[str]:
    """The tasks of the trials that a filter finds."""
    if not (rows := matching(rows_of(results), only)):
        raise InputError(
            f"No trial of batch {results.id} " + (f"matches '{only}'." if only else "has failed."),
            f"See what a filter finds with: gemento report {results.id} --only FILTER",
        )
    return list(dict.fromkeys(row.task for row in rows))


def add_rerun(
    store: Batches, batch: str, recipes: Sequence[Recipe], tasks: Collection[str], flags: Sequence[str] = ()
) -> Rerun:
    """Plan trials of these recipes on each of the batch's models. `flags` would add them to its command."""
    key = store.find(batch).id
    with store.claim(key), store.db.write():
        info, results = store.find(key), store.results(key)
        if info.plan.tuning:
            raise InputError("A race takes no other recipe.", "Rerun its confirmation batch instead.")
        conditions, chosen = list(results.conditions), []
        for model in dict.fromkeys(condition.model for condition in results.conditions):
            chosen += [_condition(conditions, recipe, model) for recipe in recipes]
        check_plan(info.plan, conditions, len(results.tasks))
        added = conditions[len(results.conditions) :]
        for condition in added:
            store.add_condition(key, condition)
        plan = info.plan.replace(picked=(*info.plan.picked, *(condition.key for condition in added)))
        if added and flags and plan.command.startswith("gemento batch "):
            plan = plan.replace(command=storable(f"{plan.command} {shlex.join(flags)}"))
        store.update_plan(key, plan)
        store.rename(key, ", ".join((info.title, *dict.fromkeys(condition.name for condition in added))))
        return _plan_trials(store, results, conditions, chosen, set(tasks))


def add_rest(store: Batches, batch: str, names: Collection[str] = ()) -> Rerun:
    """Plan the trials that the recipes of a rerun still lack: those named, or else the latest one's."""
    key = store.find(batch).id
    with store.claim(key), store.db.write():
        results = store.results(key)
        partial = [condition for condition in results.conditions if condition.key in results.partial]
        if not partial:
            raise InputError(f"Every recipe of batch {key} has all the tasks, so there is no rest to run.")
        known = list(dict.fromkeys(condition.name for condition in partial))
        wanted = {_named(name, known) for name in names} or {known[-1]}
        chosen = [condition for condition in partial if condition.name in wanted]
        return _plan_trials(store, results, results.conditions, chosen, {task.id for task in results.tasks})


def _named(name: str, known: list[str]) -> str:
    for spelling in (name, name.replace("\\", "/").rpartition("/")[2].removesuffix(".toml")):
        if spelling in known:
            return spelling
    raise InputError(f"'{name}' has no tasks left in this batch.", f"Choose from: {', '.join(known)}.")


def same_recipe(one: Recipe, other: Recipe) -> bool:
    """Whether they would run alike, whatever they are called."""
    passed_over = {"name", "description", "plugins"}
    return one.model_dump(exclude=passed_over) == other.model_dump(exclude=passed_over)


def _condition(conditions: list[Condition], recipe: Recipe, model: str) -> Condition:
    """The condition that runs this very recipe. One is appended if there is none."""
    own = [condition for condition in conditions if condition.model == model]
    if same := next((condition for condition in own if same_recipe(condition.recipe, recipe)), None):
        return same
    names = itertools.chain([recipe.name], (f"{recipe.name}#{n}" for n in itertools.count(2)))
    name = next(name for name in names if all(name != condition.name for condition in own))
    conditions.append(Condition(key=len(conditions), name=name, model=model, recipe=recipe))
    return conditions[-1]


def _plan_trials(
    store: Batches,
    results: BatchResults,
    conditions: Sequence[Condition],
    chosen: Sequence[Condition],
    tasks: set[str],
) -> Rerun:
    partners = filter(None, (partner_of(condition, conditions) for condition in chosen))
    running = list({condition.key: condition for condition in (*chosen, *partners)}.values())
    slots = list(in_order([task.id for task in results.tasks if task.id in tasks], running, results.repeats))
    store.add_trials(results.id, store.find(results.id).plan, slots)
    scored = {Slot(t.task, t.condition, t.repeat) for t in results.trials if t.state == "scored"}
    reused = len(scored.intersection(slots))
    return Rerun(tuple(running), len(tasks), len(slots) - reused, reused)
