"""The `calculator` tool."""

from core.protocols.tool import ToolContext, ToolResult
from tools.base import Arguments, FunctionTool
from tools.maths.expression import evaluate, format_number, json_number


class Calculation(Arguments):
    expression: str


def _calculate(arguments: Calculation, context: ToolContext) -> ToolResult:
    value = evaluate(arguments.expression)
    return ToolResult(json_number(value), format_number(value))


CALCULATOR = FunctionTool(
    "calculator",
    "Work out one arithmetic expression exactly.",
    Calculation,
    _calculate,
    {"expression": "(1250 - 80) * 0.15"},
)
