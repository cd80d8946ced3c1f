"""The sets that are drawn at chosen lengths. A task's category is its length, which reports plot."""

import re
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from core.basics.errors import InputError

if TYPE_CHECKING:
    from tasksets.case import Case


class LongSet(NamedTuple):
    description: str
    unit: str
    usual: tuple[int, ...]
    allowed: range
    """The lengths that can be drawn."""


LONG_SETS: Mapping[str, LongSet] = {
    "procedures": LongSet(
        "Ledgers, swaps and instructions in plain prose", "steps", (10, 40, 160), range(1, 9001)
    ),
    "traps": LongSet(
        "Procedures with cancelled, partial and planned steps", "steps", (10, 40, 160), range(1, 9001)
    ),
    "records": LongSet(
        "Counting and ranking in logs and tables", "lines", (20, 200, 2000), range(10, 1_000_001)
    ),
    "listing": LongSet('"List all" over prose', "words", (1000, 3000, 10_000), range(500, 1_000_001)),
}
_MOST_IN_ALL = 2_000_000
"""Steps or lines over all tasks, and ten times as many words."""


def generate_long(
    name: str, split: str, level: int, seed: int, length: str | None, count: int
) -> "list[Case]":
    """The lengths take turns, and each gets the same stories in the same order."""
    from tasksets.builtin.parts.seeded_random import SeededRandom

    unit, lengths = LONG_SETS[name].unit, lengths_of(name, length)
    if count * sum(lengths) > len(lengths) * _MOST_IN_ALL * (10 if unit == "words" else 1):
        raise InputError(f"{count:,} tasks of that length are too many.", "Lower --count or --length.")
    module = import_module(f"{__name__}.{'procedures' if name == 'traps' else name}")
    make = partial(module.make, traps=True) if name == "traps" else module.make
    cases = []
    for position in range(count):
        lap, turn = divmod(position, len(lengths))
        rng = SeededRandom(name, split, level, seed, lengths[turn], lap)
        case = make(rng, split, lap, level, lengths[turn])
        cases.append(case.replace(id=str(position + 1), category=f"{lengths[turn]} {unit}"))
    return cases


def lengths_of(name: str, length: str | None) -> tuple[int, ...]:
    _, unit, usual, allowed = LONG_SETS[name]
    if length is None:
        return usual
    parts = [part.strip() for part in length.split(",")]
    if not all(re.fullmatch(r"[1-9][0-9]{0,8}", part) and int(part) in allowed for part in parts):
        raise InputError(
            f"{name} cannot be drawn at the length {length[:40]!r}.",
            f"Give {unit} from {allowed[0]} to {allowed[-1]}, with commas between several: "
            f"--length {','.join(map(str, usual))}",
        )
    return tuple(dict.fromkeys(map(int, parts)))
