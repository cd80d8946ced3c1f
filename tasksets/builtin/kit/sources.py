"""Sources that disagree, set out in a prompt."""

from collections.abc import Iterable

from tasksets.builtin.kit.dice import Dice
from tasksets.builtin.kit.names import MONTHS


def bulleted(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def months_in_order(dice: Dice, count: int) -> list[str]:
    return [MONTHS[month] for month in sorted(dice.distinct(0, 11, count))]
