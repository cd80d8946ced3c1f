"""The built-in task sets: seeded generators with computed gold answers."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING

from core.basics.errors import InputError
from tasksets.builtin.long import LONG_SETS, generate_long

if TYPE_CHECKING:
    from tasksets.case import Case

SETS: Mapping[str, str] = {
    "quick": "Ten short mixed tasks for a first look",
    "arithmetic": "Word problems with several steps, large numbers and distractors",
    "stability": "Everyday tasks with checkable constraints, in six categories",
    "longdoc": "Needle, 2-hop and 3-hop questions on documents of 3,000 to 20,000 words",
    "planted": "Lists of claims with one planted error, each beside its sound twin",
    "logic": "Puzzles with exactly one solution",
    "optimisation": "Linear systems and small integer programs",
    "planning": "Schedules with dependencies and a tight deadline",
    "synthesis": "Questions on sources that disagree",
    "reasoning": "Optimisation, logic, synthesis and planning in turn",
    **{name: one.description for name, one in LONG_SETS.items()},
}
_MAX_COUNT = 10_000

_COUNTS = {"quick": 10, "stability": 36, "longdoc": 36, "planted": 36}
_USUAL_COUNT = 30
# A 20,000-word document is over 100 kB, so this set reaches its limit sooner.
_MAX_COUNTS = {"longdoc": 900}
_PACKAGES = {"dev": "dev", "test": "held_out"}
_LEVELS = {"easy": 1, "medium": 2, "hard": 3, "1": 1, "2": 2, "3": 3}


def generate(
    name: str,
    *,
    split: str = "test",
    difficulty: str | int | None = None,
    count: int | None = None,
    seed: int = 0,
    length: str | None = None,
) -> "list[Case]":
    """The tasks of a set. The same arguments always give the same tasks, and a larger count adds to them."""
    from tasksets.builtin.parts.template import Maker, Slot

    if name not in SETS:
        raise InputError(f"There is no built-in set named {name!r}.", f"Choose from {', '.join(SETS)}.")
    if split not in _PACKAGES:
        raise InputError(f"There is no split named {split!r}.", "Use dev or test.")
    level = _LEVELS.get("medium" if difficulty is None else str(difficulty).strip().lower())
    if level is None:
        raise InputError(
            f"There is no difficulty {difficulty!r}.", "Use easy, medium or hard (or 1, 2 or 3)."
        )
    count, most = (
        _COUNTS.get(name, _USUAL_COUNT) if count is None else count,
        _MAX_COUNTS.get(name, _MAX_COUNT),
    )
    if not 1 <= count <= most:
        raise InputError(f"Cannot draw {count} tasks from {name}.", f"Use a count from 1 to {most:,}.")
    if name in LONG_SETS:
        return generate_long(name, split, level, seed, length, count)
    if length is not None:
        raise InputError(f"The tasks of {name} have no length.", f"--length is for {', '.join(LONG_SETS)}.")
    make: Maker
    if name in ("quick", "reasoning"):
        make = import_module(f"{__name__}.{name}").MAKERS[split]
    elif name == "longdoc":
        make = import_module(f"{__name__}.parts.chain").long_documents(f"{__name__}.{_PACKAGES[split]}")
    else:
        make = import_module(f"{__name__}.{_PACKAGES[split]}.{name}").make
    key = f"{name}/{split}/{level}/{seed}"
    return [make(Slot(key, position, level)).replace(id=str(position + 1)) for position in range(count)]
