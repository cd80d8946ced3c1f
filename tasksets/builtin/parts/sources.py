"""Sources that disagree, set out in a prompt."""

from collections.abc import Iterable

from tasksets.builtin.parts.names import MONTHS
from tasksets.builtin.parts.seeded_random import SeededRandom


def bulleted(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def months_in_order(rng: SeededRandom, count: int) -> list[str]:
    return [MONTHS[month] for month in sorted(rng.distinct(0, 11, count))]
