"""Word problems: a story is told up to the point that suits the difficulty."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tasksets.builtin.parts.cases import number_case
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, Template
from tasksets.case import Case

STEPS: dict[Level, range] = {1: range(1, 3), 2: range(2, 4), 3: range(4, 10)}


class Beat(NamedTuple):
    """The next facts of a story, and what can be asked once they are told."""

    steps: int
    """Operations needed from the start of the story."""
    facts: str
    question: str
    answer: int


class Story(NamedTuple):
    aside: str
    """A sentence with a number that no answer needs."""
    beats: list[Beat]


def word_problem(tell: Callable[[SeededRandom], Story], steps: range | None = None) -> Template:
    """`steps` fixes the length of the story, whatever the difficulty."""

    def build(rng: SeededRandom, level: Level) -> Case:
        story = tell(rng)
        last = rng.pick([beat for beat in story.beats if beat.steps in (steps or STEPS[level])])
        facts = [beat.facts for beat in story.beats if beat.steps <= last.steps]
        if level == 3 or (level == 2 and rng.chance(0.4)):
            facts.insert(rng.between(1, len(facts)), story.aside)
        text = " ".join([*facts, last.question])
        if rng.chance(0.5):
            text = re.sub(r"\d{4,}", lambda digits: f"{int(digits[0]):,}", text)
        return number_case(text, last.answer)

    return Template(tell.__name__, build)


def leaving_multiple(total: int, about: int, divisor: int) -> int:
    """An amount near `about` that, taken from `total`, leaves a multiple of `divisor`."""
    return about + (total - about) % divisor


def completing_multiple(total: int, about: int, divisor: int) -> int:
    """An amount near `about` that, added to `total`, makes a multiple of `divisor`."""
    return about + -(total + about) % divisor
