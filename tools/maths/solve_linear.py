"""The `solve_linear` tool. It eliminates in fractions, so "no solution" never rests on a tolerance."""

from collections.abc import Mapping
from fractions import Fraction

from pydantic import JsonValue

from core.basics.errors import ToolError
from core.protocols.tool import ToolContext, ToolResult
from core.text.strings import shorten
from tools.base import Arguments, FunctionTool, Strings
from tools.maths.equations import read_relations, split_lines, unknowns_of
from tools.maths.expression import format_number, json_number
from tools.maths.linear import Linear


class System(Arguments):
    equations: Strings


def values_text(values: Mapping[str, Fraction]) -> str:
    return ", ".join(f"{name} = {format_number(value)}" for name, value in values.items())


def values_json(values: Mapping[str, Fraction]) -> JsonValue:
    return {name: json_number(value) for name, value in values.items()}


def _solve(arguments: System, context: ToolContext) -> ToolResult:
    lines = split_lines(arguments.equations)
    relations = read_relations(lines)
    names = unknowns_of((relation.difference for relation in relations), lines)
    if any(relation.sign != "=" for relation in relations):
        raise ToolError("solve_linear takes no inequalities.", "Write each with =, or use linprog.")
    pivots: dict[str, Linear] = {}
    for relation in relations:
        if context.cancelled.is_set():
            raise ToolError("The call was cancelled.")
        if not _add_row(pivots, relation.difference):
            text = f"No solution: '{shorten(relation.text, 80)}' cannot hold with the equations before it."
            return ToolResult({"status": "inconsistent", "values": {}, "explanation": text}, text)
    values = {name: -pivots[name].constant for name in names if _is_fixed(pivots.get(name))}
    if len(values) == len(names):
        return ToolResult({"status": "solved", "values": values_json(values)}, values_text(values))
    loose = ", ".join(name for name in names if name not in values)
    text = f"Many solutions: {len(names) - len(pivots)} more equation(s) needed to fix {loose}."
    text = f"{values_text(values)}. {text}" if values else text
    return ToolResult({"status": "underdetermined", "values": values_json(values), "explanation": text}, text)


def _add_row(pivots: dict[str, Linear], row: Linear) -> bool:
    """One step of Gauss-Jordan elimination. False if the row contradicts the others."""
    for name, pivot in pivots.items():
        row = _eliminate(row, name, pivot)
    lead = next((name for name, weight in row.terms.items() if weight), None)
    if lead is None:
        return not row.constant
    row = row.scaled(1 / row.terms[lead])
    pivots.update({name: _eliminate(pivot, lead, row) for name, pivot in pivots.items()} | {lead: row})
    return True


def _eliminate(row: Linear, name: str, pivot: Linear) -> Linear:
    return row + pivot.scaled(-row.terms[name]) if row.terms.get(name) else row


def _is_fixed(pivot: Linear | None) -> bool:
    return pivot is not None and sum(map(bool, pivot.terms.values())) == 1


SOLVE_LINEAR = FunctionTool(
    "solve_linear",
    "Solve linear equations, each written like 2x + 3y = 12.",
    System,
    _solve,
    {"equations": ["2x + 3y = 12", "x - y = 1"]},
)
