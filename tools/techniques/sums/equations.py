"""Redoing the equations in a model's prose exactly.

Models write `2,374 bolts/day × 346 days = 85,024 bolts`. The reader drops the units, works out the
left side, and carries a corrected result into every later line that uses the wrong one.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from fractions import Fraction

from core.basics import limits
from tools.maths.expression import evaluate
from tools.techniques.sums.sum_reader import (
    NUMBER,
    UNITS,
    Sum,
    continues,
    starts_anew,
    trailing_sum,
    value_of,
    without_latex,
)

_CONVERSIONS = (7, 12, 24, 60, 100, 1000)
_PERCENT_CHANGE = re.compile(r"([\d.]{1,30}) ([-+] [\d.]{1,30}%)")


@dataclass(frozen=True)
class Equation:
    expression: str
    value: Fraction
    claimed: Fraction
    right: bool
    operands: tuple[Fraction, ...]


@dataclass
class Worksheet:
    """Reads a piece of working line by line, remembering its corrections."""

    given: Collection[Fraction] = ()
    """The task's own numbers, which are never taken for a wrong result."""
    corrections: dict[Fraction, Fraction] = field(default_factory=dict)
    equations: list[Equation] = field(default_factory=list)

    def redo(self, line: str) -> str:
        """The line with its results, and any earlier wrong results in it, put right."""
        if len(line) > limits.EXPRESSION_CHARS:
            return self.carry(line)
        plain = without_latex(line)
        parts = re.split(r"((?<![<>!=])[=≈](?!=))", plain)
        pending: Sum | None = None
        for position in range(0, len(parts), 2):
            parts[position], pending = self._read_side(
                parts[position], pending, last=position == len(parts) - 1
            )
        redone = "".join(parts)
        return line if redone == plain else redone

    def carry(self, text: str) -> str:
        """The text with each wrong result replaced by the right one."""

        def replace(match: re.Match[str]) -> str:
            sign, digits = match[1] or "", match[2]
            value = value_of(digits)
            if sign and -value in self.corrections:
                return _written(self.corrections[-value], like=digits)
            if value not in self.corrections or value in self.given:
                return match[0]
            return sign + _written(self.corrections[value], like=digits)

        return re.sub(rf"((?<![\d)])(?<![\d)] )-)?({NUMBER})", replace, text) if self.corrections else text

    def _read_side(self, side: str, pending: Sum | None, *, last: bool) -> tuple[str, Sum | None]:
        """Take one side of a chain of equals signs. `pending` is the sum that waits for its result."""
        claim = re.match(rf"(\s*[$€£¥]?)(-?)([$€£¥]?)({NUMBER})( ?%)?", side) if pending else None
        if pending and claim:
            rest = side[claim.end() :]
            if not continues(side):
                number = self._settle(pending, claim, side)
                side = claim[1] + number[0] + claim[3] + number[1] + (claim[5] or "") + self.carry(rest)
                return side, None if last else trailing_sum(side)
            # In `2 + 3 = 5 * 2 = 10` the model ran on; in `2 * 3 + 4 = 6 + 4 = 10` it is halfway.
            if value_of(claim[4]) != pending.value and not starts_anew(side):
                return side, pending
        side = self.carry(side)
        return side, trailing_sum(side) or (pending if not re.search(r"\d", side) else None)

    def _settle(self, pending: Sum, claim: re.Match[str], side: str) -> tuple[str, str]:
        """Compare a sum with its claimed result, and return the sign and digits that should stand."""
        claimed = value_of(claim[4]) * (-1 if claim[2] else 1)
        value, expression = pending.value, pending.expression
        if value < 0 < claimed and len(pending.operands) == 2 and " - " in expression:
            # It meant the difference, and wrote the smaller number first.
            value, expression = -value, " - ".join(reversed(expression.split(" - ")))
        if claim[5] and abs(value) <= 10 and abs(value * 100 - claimed) < abs(value - claimed):
            value *= 100
        if (change := _PERCENT_CHANGE.fullmatch(expression)) and claimed != value and not claim[5]:
            # `80 + 25%` means a quarter more, and not 80.25.
            expression = f"{change[1]} * (1 {change[2]})"
            value = evaluate(expression)
        decimals = len(claim[4].partition(".")[2])
        rounded = value.denominator != 1 and abs(value - claimed) < Fraction(1, 10**decimals)
        units = {unit.lower() for unit in UNITS.findall(pending.source + side)} | set(
            re.findall(r"\$", pending.source + side)
        )
        converted = len(units) > 1 and any(claimed in (value * k, value / k) for k in _CONVERSIONS)
        right = value == claimed or rounded or converted
        self.equations.append(
            Equation(expression, claimed if converted else value, claimed, right, pending.operands)
        )
        if right:
            self.corrections.pop(claimed, None)
            return claim[2], claim[4]
        self.corrections[claimed] = value
        return "-" if value < 0 else "", _written(abs(value), like=claim[4])


def _written(value: Fraction, like: str) -> str:
    grouping = "," if "," in like or len(like) < 4 else ""
    if value.denominator == 1:
        return f"{value.numerator:{grouping}}"
    whole, decimals = divmod(round(abs(value) * 10**6), 10**6)
    return f"{'-' if value < 0 else ''}{whole:{grouping}}.{decimals:06}".rstrip("0").rstrip(".")
