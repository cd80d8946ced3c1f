"""A task whose right answer nobody has written down yet."""

from typing import Literal

from core.protocols.task import Score, Task
from tasksets.scorers.base import BaseGold, unclear


class NoGold(BaseGold):
    kind: Literal["no-gold"] = "no-gold"

    def grade(self, answer: str, task: Task) -> Score:
        return unclear("The task has no gold answer, so a person must decide.")

    def example(self) -> str | None:
        return None
