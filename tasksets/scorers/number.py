"""A number, compared exactly or within a tolerance."""

from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal

from pydantic import Field, field_validator

from core.protocols.task import Score, Task
from core.text.answers import final_numbers, numbers_in
from tasksets.scorers.base import BaseGold, right, wrong
from tasksets.scorers.units import UNITS, in_unit

# A fraction such as 1/3 has no exact decimal form, so four correct places are enough.
_ROUNDING = Fraction(1, 20_000)
_MOST_SHOWN = 4


def number_text(number: Fraction) -> str:
    decimal = Decimal(number.numerator) / number.denominator
    return f"{decimal:f}" if Fraction(decimal) == number else str(number)


class NumberGold(BaseGold):
    kind: Literal["number"] = "number"
    value: str | int | float | Fraction
    """Kept as exact text, whichever way it is given."""
    tolerance: float = Field(default=0, ge=0)
    """The largest absolute difference that passes."""
    unit: str = ""
    """A key of `UNITS`. An answer in another unit is converted, and one with no unit is taken as it is."""

    @field_validator("value", mode="before")
    @classmethod
    def _exact(cls, value: Any) -> str:
        numbers = [value] if isinstance(value, Fraction) else numbers_in(str(value))
        if len(numbers) != 1:
            raise ValueError(f"{str(value)[:40]!r} is not one number")
        return number_text(numbers[0])

    @field_validator("unit")
    @classmethod
    def _known(cls, unit: str) -> str:
        if unit and unit not in UNITS:
            raise ValueError(f"{unit!r} is not a known unit")
        return unit

    @property
    def number(self) -> Fraction:
        return Fraction(self.value)

    def accepts(self, number: Fraction) -> bool:
        slack = Fraction(str(self.tolerance)) or (_ROUNDING if "/" in str(self.value) else 0)
        return abs(number - self.number) <= slack

    def grade(self, answer: str, task: Task) -> Score:
        numbers = final_numbers(answer)
        expected = f"{self.value} {self.unit}".strip()
        if not numbers:
            return wrong(f"The answer gives no number; expected {expected}.")
        if self.unit:
            converted = [in_unit(number, answer, self.unit) for number in numbers[:_MOST_SHOWN]]
            if None in converted:
                return wrong(f"The answer's unit is of another kind; expected {expected}.")
            numbers = [number for number in converted if number is not None]
        given = f"{', '.join(map(number_text, numbers[:_MOST_SHOWN]))} {self.unit}".strip()
        if all(map(self.accepts, numbers)):
            return right(f"The final number is {given}, as expected.")
        if len(numbers) > 1:
            return wrong(f"The answer offers several numbers ({given}); expected only {expected}.")
        return wrong(f"The final number is {given}; expected {expected}.")

    def example(self) -> str:
        return str(self.value)

    def near_misses(self) -> list[str]:
        off = number_text(self.number + 1 + 2 * Fraction(str(self.tolerance)))
        return [off, f"{self.value} or {off}", f"First I get {self.value}. The answer is {off}."]
