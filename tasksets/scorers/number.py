"""A number, compared exactly or within a tolerance."""

from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal

from pydantic import Field, field_validator

from core.answers import final_numbers, numbers_in
from core.task import Score, Task
from tasksets.scorers.base import BaseGold, right, wrong

# A fraction such as 1/3 has no exact decimal form, so four correct places are enough.
_ROUNDING = Fraction(1, 20_000)


def number_text(number: Fraction) -> str:
    decimal = Decimal(number.numerator) / number.denominator
    return f"{decimal:f}" if Fraction(decimal) == number else str(number)


class NumberGold(BaseGold):
    kind: Literal["number"] = "number"
    value: str | int | float | Fraction
    """Kept as exact text, whichever way it is given."""
    tolerance: float = Field(default=0, ge=0)
    """The largest absolute difference that passes."""

    @field_validator("value", mode="before")
    @classmethod
    def _exact(cls, value: Any) -> str:
        numbers = [value] if isinstance(value, Fraction) else numbers_in(str(value))
        if len(numbers) != 1:
            raise ValueError(f"{str(value)[:40]!r} is not one number")
        return number_text(numbers[0])

    @property
    def number(self) -> Fraction:
        return Fraction(self.value)

    def accepts(self, number: Fraction) -> bool:
        slack = Fraction(str(self.tolerance)) or (_ROUNDING if "/" in str(self.value) else 0)
        return abs(number - self.number) <= slack

    def grade(self, answer: str, task: Task) -> Score:
        numbers = final_numbers(answer)
        if not numbers:
            return wrong(f"The answer gives no number; expected {self.value}.")
        if all(map(self.accepts, numbers)):
            return right(f"The final number is {number_text(numbers[0])}, as expected.")
        given = ", ".join(map(number_text, numbers[:4]))
        if len(numbers) > 1:
            return wrong(f"The answer offers several numbers ({given}); expected only {self.value}.")
        return wrong(f"The final number is {given}; expected {self.value}.")

    def example(self) -> str:
        return str(self.value)

    def near_misses(self) -> list[str]:
        off = number_text(self.number + 1 + 2 * Fraction(str(self.tolerance)))
        return [off, f"{self.value} or {off}", f"First I get {self.value}. The answer is {off}."]
