"""An expression, equation, set, interval or matrix."""

from typing import Literal

from pydantic import Field

from core.protocols.task import Score, Task
from core.text.answers import stated_answer
from tasksets.scorers.base import BaseGold, right, shown, unclear, wrong
from tasksets.scorers.equivalence import equivalent


class MathGold(BaseGold):
    kind: Literal["math"] = "math"
    value: str = Field(min_length=1)

    def grade(self, answer: str, task: Task) -> Score:
        given = (stated_answer(answer) or answer).strip("$. \n")
        equal = equivalent(self.value, given)
        if equal is None:
            return unclear(f"{shown(given)} cannot be compared with {shown(self.value)}.")
        return (right if equal else wrong)(f"The answer is {shown(given)}; expected {shown(self.value)}.")

    def example(self) -> str:
        return f"\\boxed{{{self.value}}}"
