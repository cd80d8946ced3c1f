"""Word problems: a story is told up to the point that suits the difficulty."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from tasksets.builtin.parts.cases import number_case
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Build, Level, Maker, interleave
from tasksets.case import Case

STEPS: dict[Level, range] = {1: range(1, 3), 2: range(2, 4), 3: range(4, 10)}


class Ask(NamedTuple):
    """What can be asked at this point of a story."""

    steps: int
    """Operations needed from the start of the story."""
    question: str
    answer: int


class Aside(str):
    """A sentence with a number that no answer needs."""


Story = Iterator[Aside | str | Ask]
"""An aside, and then facts in order, with each question after the facts that it needs."""


def word_problems(*stories: Callable[[SeededRandom], Story]) -> Maker:
    return interleave(arithmetic=[word_problem(story) for story in stories])


def word_problem(tell: Callable[[SeededRandom], Story], steps: range | None = None) -> Build:
    """`steps` fixes the length of the story, whatever the difficulty."""

    def build(rng: SeededRandom, level: Level) -> Case:
        aside, *told = tell(rng)
        wanted = steps or STEPS[level]
        last = rng.pick([ask for ask in told if isinstance(ask, Ask) and ask.steps in wanted])
        runs = groupby(told[: told.index(last)], key=lambda part: isinstance(part, Ask))
        facts = [" ".join(map(str, run)) for asks, run in runs if not asks]
        if level == 3 or (level == 2 and rng.chance(0.4)):
            facts.insert(rng.between(1, len(facts)), str(aside))
        text = " ".join([*facts, last.question])
        if rng.chance(0.5):
            text = re.sub(r"\d{4,}", lambda digits: f"{int(digits[0]):,}", text)
        return number_case(text, last.answer)

    build.__name__ = tell.__name__
    return build


def leaving_multiple(total: int, about: int, divisor: int) -> int:
    """An amount near `about` that, taken from `total`, leaves a multiple of `divisor`."""
    return about + (total - about) % divisor


def completing_multiple(total: int, about: int, divisor: int) -> int:
    """An amount near `about` that, added to `total`, makes a multiple of `divisor`."""
    return about + -(total + about) % divisor
