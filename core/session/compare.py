"""Two runs side by side: where they part, and how their set-ups differ."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from core.engine.state import Setup, Step
from core.session.session import Session


@dataclass(frozen=True)
class Difference:
    name: str
    left: str
    right: str


@dataclass(frozen=True)
class Comparison:
    shared: int
    """How many steps the two have in common, from the start."""
    left: tuple[Step, ...]
    right: tuple[Step, ...]
    """These two hold each run's steps after the shared ones."""
    differences: tuple[Difference, ...]


def compare(left: Session, right: Session) -> Comparison:
    pairs = zip(left.steps, right.steps, strict=False)
    shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    return Comparison(
        shared, tuple(left.steps[shared:]), tuple(right.steps[shared:]), _differences(left.setup, right.setup)
    )


def departure(parent: Session, child: Session) -> list[str]:
    """What a fork changed, in a few words each."""
    first = child.steps[child.info.forked_at or 0 :][:1]
    edits = [step.summary.partition("\n")[0] for step in first if step.kind == "edit"]
    return [*edits, *(f"{change.name} {change.right}" for change in _differences(parent.setup, child.setup))]


def _differences(left: Setup, right: Setup) -> tuple[Difference, ...]:
    """The settings of a recipe are listed only where both use the same one."""
    ours, theirs = (_facts(setup, left.recipe.name == right.recipe.name) for setup in (left, right))
    return tuple(
        Difference(name, str(ours.get(name, "none")), str(theirs.get(name, "none")))
        for name in ours | theirs
        if ours.get(name) != theirs.get(name)
    )


def _facts(setup: Setup, with_settings: bool) -> dict[str, object]:
    facts: dict[str, object] = {
        "task": setup.task.prompt,
        "documents": ", ".join(document.name for document in setup.task.documents) or "none",
        "recipe": setup.recipe.name,
        "model": setup.model,
        "seed": setup.seed,
    }
    if with_settings:
        facts |= _flatten(setup.recipe.model_dump(mode="json", exclude_none=True))
    return facts


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, (", ".join(map(str, value)) or "none") if isinstance(value, list) else value
