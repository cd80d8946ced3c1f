"""Random draws that are the same on every machine and Python version."""

import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


class SeededRandom:
    """Python promises a stable sequence for `random()` alone, so every draw is built on that."""

    def __init__(self, *key: object) -> None:
        source = random.Random()
        source.seed("/".join(map(str, key)), version=2)
        self._random = source.random

    def between(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        return low + int(self._random() * (high - low + 1))

    def numbers(self, *bounds: tuple[int, int]) -> list[int]:
        return [self.between(low, high) for low, high in bounds]

    def chance(self, probability: float) -> bool:
        return self._random() < probability

    def pick(self, items: Sequence[T]) -> T:
        return items[self.between(0, len(items) - 1)]

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        pool = list(items)
        return [pool.pop(self.between(0, len(pool) - 1)) for _ in range(count)]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())

    def distinct(self, low: int, high: int, count: int) -> list[int]:
        """Different whole numbers from `low` to `high`."""
        return self.sample(range(low, high + 1), count)
