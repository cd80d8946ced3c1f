"""Small integer programs, solved by trying every plan."""

from collections.abc import Callable, Sequence
from itertools import product
from operator import mul
from typing import NamedTuple

from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level


class Program(NamedTuple):
    """Each option has an amount of two resources and a value; each resource has a bound."""

    options: list[tuple[int, int, int]]
    bounds: tuple[int, int]
    best: int


def dot(left: Sequence[int], right: Sequence[int]) -> int:
    return sum(map(mul, left, right))


def packing(rng: SeededRandom, level: Level) -> Program:
    """The greatest value that stays within both bounds."""
    return _draw(rng, level, most_value)


def covering(rng: SeededRandom, level: Level) -> Program:
    """The least value that reaches both bounds."""
    return _draw(rng, level, least_cost)


def most_value(options: Sequence[tuple[int, int, int]], bounds: tuple[int, int]) -> int:
    first, second, values = zip(*options, strict=True)
    plans = product(*(range(min(bounds[0] // a, bounds[1] // b) + 1) for a, b, _ in options))
    return max(dot(p, values) for p in plans if dot(p, first) <= bounds[0] and dot(p, second) <= bounds[1])


def least_cost(options: Sequence[tuple[int, int, int]], bounds: tuple[int, int]) -> int:
    first, second, values = zip(*options, strict=True)
    plans = product(*(range(max(bounds[0] // a, bounds[1] // b) + 2) for a, b, _ in options))
    return min(dot(p, values) for p in plans if dot(p, first) >= bounds[0] and dot(p, second) >= bounds[1])


def _draw(
    rng: SeededRandom, level: Level, solve: Callable[[Sequence[tuple[int, int, int]], tuple[int, int]], int]
) -> Program:
    # The options lean opposite ways and both bounds bind at a mixed plan, so no single option is best.
    uses = [rng.numbers((2, 4), (5, 8)), rng.numbers((5, 8), (2, 4))]
    plan = rng.distinct(*((2, 5) if level == 1 else (5, 14)), 2)
    bounds = (dot(plan, [use[0] for use in uses]), dot(plan, [use[1] for use in uses]))
    worth = rng.distinct(3, 9, 2)
    options = [(a, b, dot((a, b), worth)) for a, b in uses]
    if level == 3:
        a, b = rng.distinct(9, 13, 2)
        options.append((a, b, dot((a, b), worth) + rng.pick((-4, -3, -2, 2, 3, 4))))
    return Program(options, bounds, solve(options, bounds))


def unknowns(rng: SeededRandom, level: Level, count: int) -> list[int]:
    """The solution of a linear system, largest first."""
    return sorted(rng.distinct(*((3, 19), (21, 95), (110, 480))[level - 1], count), reverse=True)
