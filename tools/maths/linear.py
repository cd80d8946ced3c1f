"""A sum of multiples of unknowns and a constant. A plain number is one with no unknowns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from core.basics.errors import ToolError
from tools.maths.functions import bounded


@dataclass(frozen=True)
class Linear:
    constant: Fraction = Fraction(0)
    terms: Mapping[str, Fraction] = field(default_factory=dict)

    @property
    def number(self) -> Fraction:
        """The value, for an operation that is linear only on plain numbers."""
        if self.terms:
            raise ToolError(
                f"This is not linear in {next(iter(self.terms))}.",
                "Multiply an unknown only by a number, as in 2x + 3y. Never divide by an unknown.",
            )
        return self.constant

    def scaled(self, factor: Fraction | int) -> "Linear":
        terms = {name: bounded(weight * factor) for name, weight in self.terms.items()}
        return Linear(bounded(self.constant * factor), terms)

    def __add__(self, other: "Linear") -> "Linear":
        summed = {name: bounded(self.terms.get(name, 0) + weight) for name, weight in other.terms.items()}
        return Linear(bounded(self.constant + other.constant), {**self.terms, **summed})

    def __sub__(self, other: "Linear") -> "Linear":
        return self + other.scaled(-1)

    def __mul__(self, other: "Linear") -> "Linear":
        return self.scaled(other.number) if self.terms else other.scaled(self.constant)
