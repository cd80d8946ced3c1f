"""Templates, and the order in which a set takes its tasks from them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.case import Case

Level = int
"""1 is easy, 2 medium and 3 hard."""

Build = Callable[[SeededRandom, Level], Case]
"""A template. Its tasks are marked with its name."""


class Slot(NamedTuple):
    """All that decides one task. The count is no part of it, so a larger set extends a smaller one."""

    key: str
    position: int
    level: Level


Maker = Callable[[Slot], Case]


def interleave(**categories: Sequence[Build]) -> Maker:
    """Take the categories in turn, and the templates of each, so that any first part is a fair mix."""

    def make(slot: Slot) -> Case:
        lap, turn = divmod(slot.position, len(categories))
        category, templates = list(categories.items())[turn]
        build = templates[(lap + turn) % len(templates)]
        case = build(SeededRandom(slot.key, slot.position), slot.level)
        return case.replace(category=category, template=build.__name__)

    return make
