"""Logic puzzles, proved to have one solution by trying every possibility."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from tasksets.builtin.parts.seeded_random import SeededRandom

World = TypeVar("World")


class Clue(NamedTuple, Generic[World]):
    text: str
    holds: Callable[[World], bool]


def solutions(worlds: Iterable[World], clues: Sequence[Clue[World]]) -> list[World]:
    return [world for world in worlds if all(clue.holds(world) for clue in clues)]


def pin_down(
    rng: SeededRandom,
    possible: Iterable[World],
    about: Callable[..., Iterable[Clue[World]]],
    subjects: Iterable[tuple[object, ...]],
) -> tuple[World, str]:
    """A secret world, and clues `about` some subjects that fit it alone. None of the clues can be spared."""
    worlds, pool = list(possible), [clue for subject in subjects for clue in about(*subject)]
    for secret in rng.shuffled(worlds):
        clues: list[Clue[World]] = []
        left = list(worlds)
        for clue in rng.shuffled(clue for clue in pool if clue.holds(secret)):
            if len(fewer := solutions(left, [clue])) < len(left):
                clues.append(clue)
                left = fewer
        if left == [secret]:
            return secret, " ".join(clue.text for clue in _needed(worlds, clues))
    raise ValueError("The candidate clues single out no world.")


def _needed(worlds: Sequence[World], clues: list[Clue[World]]) -> list[Clue[World]]:
    for clue in tuple(clues):
        rest = [other for other in clues if other is not clue]
        if len(solutions(worlds, rest)) == 1:
            clues = rest
    return clues
