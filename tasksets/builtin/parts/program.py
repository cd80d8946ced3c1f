"""Small integer programs, solved by trying every plan."""

from collections.abc import Sequence
from itertools import product
from operator import mul

from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level

Options = list[tuple[int, int, int]]
"""Each has an amount of two resources, and a value."""
Bounds = tuple[int, int]


def dot(left: Sequence[int], right: Sequence[int]) -> int:
    return sum(map(mul, left, right))


def packing(rng: SeededRandom, level: Level) -> tuple[Options, Bounds, int]:
    """With the greatest value that stays within both bounds."""
    options, (x, y) = _draw(rng, level)
    totals = _totals(options, [min(x // a, y // b) for a, b, _ in options])
    return options, (x, y), max(value for a, b, value in totals if a <= x and b <= y)


def covering(rng: SeededRandom, level: Level) -> tuple[Options, Bounds, int]:
    """With the least value that reaches both bounds."""
    options, (x, y) = _draw(rng, level)
    totals = _totals(options, [max(x // a, y // b) + 1 for a, b, _ in options])
    return options, (x, y), min(value for a, b, value in totals if a >= x and b >= y)


def _totals(options: Options, most: list[int]) -> list[list[int]]:
    """The resources and the value of every plan that takes at most so many of each option."""
    columns = list(zip(*options, strict=True))
    return [[dot(plan, column) for column in columns] for plan in product(*(range(n + 1) for n in most))]


def _draw(rng: SeededRandom, level: Level) -> tuple[Options, Bounds]:
    # The options lean opposite ways and both bounds bind at a mixed plan, so no single option is best.
    uses = [rng.numbers((2, 4), (5, 8)), rng.numbers((5, 8), (2, 4))]
    plan = rng.distinct(*((2, 5) if level == 1 else (5, 14)), 2)
    bounds = (dot(plan, [use[0] for use in uses]), dot(plan, [use[1] for use in uses]))
    worth = rng.distinct(3, 9, 2)
    options = [(a, b, dot((a, b), worth)) for a, b in uses]
    if level == 3:
        a, b = rng.distinct(9, 13, 2)
        options.append((a, b, dot((a, b), worth) + rng.pick((-4, -3, -2, 2, 3, 4))))
    return options, bounds


def unknowns(rng: SeededRandom, level: Level, count: int) -> list[int]:
    """The solution of a linear system, largest first."""
    return sorted(rng.distinct(*((3, 19), (21, 95), (110, 480))[level - 1], count), reverse=True)
