"""Templates, and the order in which a set takes its tasks from them."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.case import Case

Level = int
"""1 is easy, 2 medium and 3 hard."""

Build = Callable[[SeededRandom, Level], Case]


class Slot(NamedTuple):
    """All that decides one task. The count is no part of it, so a larger set extends a smaller one."""

    key: str
    position: int
    level: Level


Maker = Callable[[Slot], Case]


class Template(NamedTuple):
    name: str
    build: Build


def templates(*builds: Build) -> list[Template]:
    return [Template(build.__name__, build) for build in builds]


def interleave(categories: Mapping[str, Sequence[Template]]) -> Maker:
    """Take the categories in turn, and the templates of each, so that any first part is a fair mix."""

    def make(slot: Slot) -> Case:
        lap, turn = divmod(slot.position, len(categories))
        category = list(categories)[turn]
        choices = categories[category]
        template = choices[(lap + turn) % len(choices)]
        case = template.build(SeededRandom(slot.key, slot.position), slot.level)
        return case.replace(category=category, template=template.name)

    return make
