"""What a batch is to do, and in which order."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import Field, JsonValue

from core.basics.errors import InputError
from core.basics.frozen import Frozen
from core.basics.limits import LARGEST_SEED
from core.batch.proposals import Learning
from core.batch.results import Condition, ExperimentNotes
from core.text.strings import suggest

MOST_TRIALS = 1_000_000
_TASKS_PER_SWAP = 8


class Tuning(Frozen):
    """Marks a batch as the race of `gemento tune`."""

    minutes: float
    raced: tuple[str, ...]
    """The tasks that the race may use, in order. The rest are kept for the confirmation."""
    alive: tuple[int, ...]
    """The keys of the conditions that are still in the race, besides `raw`."""
    rounds: int = 0
    """How many are over."""
    out: str
    written: str = ""
    """The text last written to `out`. A file that differs from it is the user's."""
    confirmation: str | None = None
    """The batch that tests the winner, once there is one."""
    learning: Learning | None = None
    seconds: float | None = None
    """The time spent so far. Version 0.1 did not keep it."""


class Plan(Frozen):
    """Most fields are described in `BatchResults`."""

    set_name: str
    draw: dict[str, str | int | bool] = Field(default_factory=dict)
    seed: int = 0
    repeats: int = 1
    hosts: tuple[str, ...] = ()
    model_hosts: dict[str, str] = Field(default_factory=dict)
    """The models that have a host of their own, in place of `hosts`."""
    jobs: int | None = None
    """As last asked for. None is one for each host."""
    command: str = ""
    version: str = ""
    baseline: str | None = None
    experiment: ExperimentNotes | None = None
    tuning: Tuning | None = None
    fill: dict[str, JsonValue] | None = None
    """The job of `gemento fill`. Its trials are the rows that a model is asked about."""
    picked: tuple[int, ...] = ()
    shared: dict[str, JsonValue] = Field(default_factory=dict)
    """The flags that applied to every recipe, for those that a rerun adds."""

    def seed_of(self, repeat: int) -> int:
        return (self.seed + repeat) % (LARGEST_SEED + 1)


class Slot(NamedTuple):
    """Names one trial of a batch."""

    task: str
    condition: int
    repeat: int


def check_plan(plan: Plan, conditions: Sequence[Condition], tasks: int) -> None:
    seen = set()
    for condition in conditions:
        if (condition.name, condition.model) in seen:
            raise InputError(
                f"{condition.name} on {condition.model} is given twice.",
                "Drop one, or rename one of two recipe files. To run it again, use --repeats.",
            )
        seen.add((condition.name, condition.model))
        partner_of(condition, conditions)
    names = {condition.name for condition in conditions}
    if plan.baseline is not None and plan.baseline not in names:
        raise InputError(
            f"The baseline '{plan.baseline}' is not in this batch.", suggest(plan.baseline, names)
        )
    check_size(tasks * len(conditions) * plan.repeats)


def check_size(trials: int) -> None:
    if trials > MOST_TRIALS:
        raise InputError(
            f"That would be {trials:,} trials or more, and a batch holds {MOST_TRIALS:,}.",
            "Lower --repeats or --limit.",
        )


def partner_of(condition: Condition, conditions: Sequence[Condition]) -> Condition | None:
    """The condition whose token spend is this one's budget."""
    if not (wanted := condition.recipe.switches.match):
        return None
    for other in conditions:
        named = wanted in (other.name, other.recipe.name)
        if named and other.model == condition.model and not other.recipe.switches.match:
            return other
    raise InputError(
        f"{condition.name} is to match the spend of '{wanted}', which does not run freely in this batch.",
        f"Add --recipe {wanted}, with no `match` of its own.",
    )


def in_order(tasks: Sequence[str], conditions: Sequence[Condition], repeats: int) -> Iterator[Slot]:
    """Task by task, so that a stopped batch has whole pairs, but a few tasks at a time for each model."""
    models = list(dict.fromkeys(condition.model for condition in conditions))
    for repeat in range(repeats):
        for start in range(0, len(tasks), _TASKS_PER_SWAP):
            for model in models:
                own = [condition for condition in conditions if condition.model == model]
                for position, task in enumerate(tasks[start : start + _TASKS_PER_SWAP], start):
                    yield from (Slot(task, one.key, repeat) for one in _turns(own, position + repeat))
            models.reverse()  # The model that is loaded goes on.


def _turns(conditions: list[Condition], shift: int) -> list[Condition]:
    """Recipes take turns at going first, since later ones find the task in the server's cache."""
    shift %= len(conditions)
    return sorted(conditions[shift:] + conditions[:shift], key=lambda one: bool(one.recipe.switches.match))
