"""A linear program, and the questions that the HiGHS solver answers about it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from core.basics.errors import ToolError
from tools.maths.equations import Relation
from tools.maths.linear import Linear

_SOLVER_SECONDS = 10.0
_OPEN_SIDES = ((-math.inf, "<="), (math.inf, ">="))


@dataclass(frozen=True)
class Program:
    """Minimise `cost` under `relations`."""

    names: Sequence[str]
    cost: Linear
    relations: Sequence[Relation]
    integers: frozenset[str] = frozenset()
    free: frozenset[str] = frozenset()
    """The unknowns that may be negative."""

    def optimum(self, reach: float = math.inf) -> dict[str, Fraction] | None:
        """The best point within `reach` of 0 in each unknown, or None if there is no best."""
        status, values = self._solve(reach)
        if status == "kTimeLimit":
            raise ToolError("The solver ran out of time.", "Use fewer integer unknowns, or bound them.")
        if status != "kOptimal":
            return None
        return {
            name: Fraction(round(value)) if name in self.integers else _tidy(value)
            for name, value in zip(self.names, values, strict=True)
        }

    def feasible(self) -> bool:
        return replace(self, cost=Linear()).optimum() is not None

    def conflict(self) -> list[Relation]:
        """Of an infeasible program: relations that cannot all hold, none of which is spare."""
        needed = list(self.relations)
        for relation in self.relations:
            others = [other for other in needed if other is not relation]
            if not replace(self, relations=others).feasible():
                needed = others
        return needed

    def runaways(self) -> list[str]:
        """Of an unbounded program: the unknowns that move along a direction of endless gain."""
        cone = [replace(r, difference=Linear(terms=r.difference.terms)) for r in self.relations]
        direction = replace(self, relations=cone, integers=frozenset()).optimum(reach=1) or {}
        return [name for name, step in direction.items() if step]

    def _solve(self, reach: float) -> tuple[str, list[float]]:
        import highspy

        solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for option in (("output_flag", False), ("time_limit", _SOLVER_SECONDS), ("mip_rel_gap", 0.0)):
            solver.setOptionValue(*option)
        for column, (name, cost) in enumerate(zip(self.names, self._row(self.cost), strict=True)):
            solver.addCol(cost, -reach if name in self.free else 0, reach, 0, [], [])
            if name in self.integers:
                solver.changeColIntegrality(column, highspy.HighsVarType.kInteger)
        columns = list(range(len(self.names)))
        for relation in self.relations:
            bound = -_float(relation.difference.constant)
            low, high = (side if relation.sign == sign else bound for side, sign in _OPEN_SIDES)
            solver.addRow(low, high, len(columns), columns, self._row(relation.difference))
        solver.run()
        return solver.getModelStatus().name, solver.getSolution().col_value

    def _row(self, form: Linear) -> list[float]:
        return [_float(form.terms.get(name, Fraction(0))) for name in self.names]


def _float(value: Fraction) -> float:
    # HiGHS would silently take a smaller number for 0, and fail on a larger one.
    if value and not 1e-8 <= abs(value) <= 1e14:
        raise ToolError("A number is outside the solver's range of 1e-8 to 1e14.", "Use other units.")
    return float(value)


def _tidy(value: float) -> Fraction:
    """The simple fraction that a float stands for, where there is one: 10/3 for 3.3333333333333335."""
    simple = Fraction(value).limit_denominator(10_000)
    return simple if math.isclose(simple, value, rel_tol=1e-12, abs_tol=1e-11) else Fraction(value)
