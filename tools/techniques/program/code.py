"""A program in a model's reply, and its output as an answer."""

import ast
import re
from decimal import Decimal

from core.text.numbers import decimal_mark

_FENCED = re.compile(r"```[ \t]*(?:python3?|py)?[ \t]*\n(.*?)(?:```|\Z)", re.DOTALL | re.IGNORECASE)
_FLOAT = re.compile(r"(?<![\w.])\d+(?:\.\d+(?:e[-+]\d{1,3})?|e[-+]\d{1,3})(?![\w.])")
_WORK = (
    ast.BinOp,
    ast.BoolOp,
    ast.Compare,
    ast.For,
    ast.While,
    ast.Subscript,
    ast.AugAssign,
    ast.Not,
    ast.Call,
)


def code_in(reply: str) -> str:
    """The first fenced block, or a reply that is all code. Later blocks hold the output that it imagines."""
    if fenced := _FENCED.search(reply):
        return fenced[1].strip("\n")
    return reply if "print(" in reply and _nodes(reply) else ""


def computes(code: str) -> bool:
    """A program that only prints what the model already believed is no second route."""
    return any(
        isinstance(node, _WORK) and not (isinstance(node, ast.Call) and ast.unparse(node.func) == "print")
        for node in _nodes(code)
    )


def as_answer(output: str, locale: str) -> str:
    """All that was printed, as a person would write it."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    text = (" " if all(line.isalpha() for line in lines) else "\n").join(lines)
    try:
        if isinstance(items := ast.literal_eval(text), list) and all(isinstance(i, str) for i in items):
            text = ", ".join(items) or text
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        pass
    # Fifteen digits are all that a float holds, so 0.1 + 0.2 comes out as 0.3.
    return _FLOAT.sub(
        lambda m: f"{Decimal(f'{float(m[0]):.15g}'):f}".replace(".", decimal_mark(locale)), text
    )


def _nodes(code: str) -> list[ast.AST]:
    """Parsed only: nothing here runs it."""
    try:
        return list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
