"""The `linprog` tool: reading a linear program as written, and explaining the outcome."""

import re
from collections import defaultdict
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from core.basics.errors import ToolError
from core.protocols.tool import ToolContext, ToolResult
from core.text.strings import shorten, suggest
from tools.base import Arguments, FunctionTool, Strings
from tools.maths.equations import Relation, read_relations, split_lines, unknowns_of
from tools.maths.expression import format_number, json_number
from tools.maths.linear import Linear
from tools.maths.parser import Parser
from tools.maths.program import Program
from tools.maths.solve_linear import values_json, values_text

_GOAL = re.compile(r"\s*(max|min)(?:imi[sz]e|imum)?\b:?", re.IGNORECASE)
_OBJECTIVE_NAME = re.compile(r"\s*[^\W\d][\w ]{0,40}(?:\([\w, ]{1,40}\) ?)?[=:]")
_DECLARATION = re.compile(
    r"(\w+(?:, ?\w+)*) (?:is |are )?(?:an? )?(int|binary|free)(?:egers?)?", re.IGNORECASE
)


def _spelled_our_way(goal: object) -> object:
    match = _GOAL.fullmatch(goal) if isinstance(goal, str) else None
    return f"{match[1].lower()}imize" if match else goal


class Problem(Arguments):
    goal: Annotated[Literal["maximize", "minimize"], BeforeValidator(_spelled_our_way)]
    objective: str
    constraints: Strings
    integer: bool = Field(default=False, description="true if every unknown is a whole number")


def _optimise(problem: Problem, context: ToolContext) -> ToolResult:
    objective = _read_objective(problem)
    program = _read_program(problem, objective)
    if (values := program.optimum()) is not None:
        best = sum((weight * values[name] for name, weight in objective.terms.items()), objective.constant)
        return ToolResult(
            {"status": "optimal", "objective": json_number(best), "values": values_json(values)},
            f"{problem.goal[:3]}imum {format_number(best)} at {values_text(values)}",
        )
    if program.feasible():
        status = "unbounded"
        text = f"Unbounded: nothing limits {', '.join(program.runaways())}. Add the missing constraint."
    else:
        status = "infeasible"
        conflict = "; ".join(dict.fromkeys(shorten(relation.text, 80) for relation in program.conflict()))
        kind = "whole values" if program.integers else "values"
        floor = "" if program.free else " of 0 or more"
        text = f"Infeasible: no {kind}{floor} satisfy {conflict}. Check each <= and >=."
    return ToolResult({"status": status, "objective": None, "values": {}, "explanation": text}, text)


def _read_objective(problem: Problem) -> Linear:
    text = problem.objective
    if goal := _GOAL.match(text):
        if not problem.goal.startswith(goal[1].lower()):
            raise ToolError(
                f"The goal is to {problem.goal}, but the objective says '{goal[0].strip()}'.",
                "Set goal to the one you mean, and write the objective like 3x + 5y",
            )
        text = text[goal.end() :]
    parser = Parser(text[name.end() :] if (name := _OBJECTIVE_NAME.match(text)) else text, unknowns=True)
    try:
        objective = parser.expression()
        parser.finish()
    except ToolError as error:
        raise ToolError(f"In the objective: {error.cause}", "Write it as one sum, like 3x + 5y") from None
    return objective


def _read_program(problem: Problem, objective: Linear) -> Program:
    declared: dict[str, set[str]] = defaultdict(set)
    lines = []
    # "x and y are integers" is one statement, though "and" otherwise parts two.
    texts = (re.sub(r"^(\w+(?:, \w+)*),? and ", r"\1, ", text) for text in problem.constraints)
    for line in split_lines(texts):
        if match := _DECLARATION.fullmatch(line):
            declared[match[2].lower()].update(re.findall(r"\w+", match[1]))
        else:
            lines.append(line)
    relations = read_relations([*lines, *(f"{name} <= 1" for name in sorted(declared["binary"]))])
    if strict := next((relation for relation in relations if relation.sign in ("<", ">")), None):
        raise ToolError(
            f"'{shorten(strict.text, 60)}' has a strict {strict.sign}.",
            f"Write {strict.sign}= instead. For whole numbers, x < 5 is x <= 4.",
        )
    names = unknowns_of([objective, *(r.difference for r in relations)], [problem.objective, *lines])
    for name in sorted(set().union(*declared.values()) - set(names)):
        raise ToolError(f"'{name}' is in neither the objective nor a constraint.", suggest(name, names))
    return Program(
        names,
        objective.scaled(-1 if problem.goal == "maximize" else 1),
        relations,
        integers=frozenset(names if problem.integer else declared["int"] | declared["binary"]),
        free=frozenset(declared["free"].union(*map(_bounded_below_zero, relations)) - declared["binary"]),
    )


def _bounded_below_zero(relation: Relation) -> set[str]:
    """Whoever writes x >= -5 does not mean x to stay at 0 or more."""
    terms = {name: weight for name, weight in relation.difference.terms.items() if weight}
    return {name for name in terms if len(terms) == 1 and relation.difference.constant / terms[name] > 0}


LINPROG = FunctionTool(
    "linprog",
    "Maximize or minimize a sum like 3x + 5y under constraints like 2x + 3y <= 240.",
    Problem,
    _optimise,
    {"goal": "maximize", "objective": "3x + 5y", "constraints": ["2x + 3y <= 240", "y <= 40"]},
    seconds=60,
)
