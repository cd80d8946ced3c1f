"""Exact arithmetic on text, and numbers as text and as JSON."""

import sys
from decimal import Context
from fractions import Fraction

from tools.maths.functions import to_decimal
from tools.maths.parser import Parser

_EXACT_DIGITS = 30
_SHOWN_DIGITS = 12


def evaluate(expression: str) -> Fraction:
    """The value of an expression as a model writes it. Raises `ToolError`, with a hint."""
    # "2 + 2 = ?" asks for the same as "2 + 2".
    parser = Parser(expression.rstrip("=? \n"), unknowns=False)
    value = parser.expression()
    parser.finish()
    return value.number


def format_number(value: Fraction) -> str:
    """Integers and short decimals in full; others to 12 significant digits, and at least 4 places."""
    if value.denominator == 1:
        return str(value.numerator)
    decimal = to_decimal(value, Context(prec=_EXACT_DIGITS))
    if Fraction(decimal) != value:
        decimal = to_decimal(value, Context(prec=max(_SHOWN_DIGITS, decimal.adjusted() + 5)))
    if decimal.adjusted() < -_SHOWN_DIGITS:
        return f"{decimal.normalize(Context(prec=_EXACT_DIGITS)):e}"
    return f"{decimal:f}".rstrip("0").rstrip(".")


def json_number(value: Fraction) -> int | float | str:
    """An integer, or else the nearest float, or else (beyond the range of floats) text."""
    if value.denominator == 1:
        return value.numerator
    return float(value) if sys.float_info.min < abs(value) < sys.float_info.max else format_number(value)
