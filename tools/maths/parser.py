"""A recursive-descent reader that works out the value as it goes. Nothing is ever executed."""

import re
from fractions import Fraction

from core.basics import limits
from core.basics.errors import ToolError
from core.text.strings import shorten
from tools.maths.functions import CONSTANTS, FUNCTIONS, MOST_DIGITS, apply, bounded, too_large
from tools.maths.linear import Linear
from tools.maths.notation import Token, tokenize

_PRODUCTS = ("*", "/", "//", "%", "mod", "of")
_TIMES = re.compile(r"(?:(?<=[1-9)%\s])|(?<=[\d.]0))[xX](?=\s*[\d($€£.])")
"""The letter in 3 x 4, but not in 0x10."""
_TWO_GROUPS = ("frac", "binom", "root")
"""LaTeX writes their arguments as {a}{b}."""


class Parser:
    """With `unknowns`, a name is a variable. Without, it is a constant or a mistake."""

    def __init__(self, text: str, *, unknowns: bool) -> None:
        self._tokens = tokenize(text if unknowns else _TIMES.sub("*", text))
        self._position = 0
        self._depth = 0
        self._unknowns = unknowns
        self._example = "2x + 3y = 12" if unknowns else "(1250 - 80) * 0.15"

    def expression(self) -> Linear:
        try:
            return self._sum()
        except ZeroDivisionError:
            raise ToolError("Division by zero.", "Check the divisor: it comes to 0.") from None

    def take(self, *texts: str) -> str:
        """Consume the next token if it is one of these, and return it."""
        if (text := self._peek().text) in texts:
            self._position += 1
            return text
        return ""

    def finish(self) -> None:
        if self._peek().kind != "end":
            raise self._unexpected()

    def _peek(self, ahead: int = 0) -> Token:
        return self._tokens[min(self._position + ahead, len(self._tokens) - 1)]

    def _sum(self) -> Linear:
        value, is_share = self._term()
        is_share = is_share or value == Linear(Fraction(1))  # As in 1 + 15%, where both meanings agree.
        while sign := self.take("+", "-"):
            term, is_percentage = self._term()
            if is_percentage and not is_share:
                raise ToolError(
                    "A percentage that is added or taken away must say what it is of.",
                    f"Write it as in 200 * (1 {sign} 15%), or 200 {sign} 15% of 200.",
                )
            value = value + term if sign == "+" else value - term
        return value

    def _term(self) -> tuple[Linear, bool]:
        """A product, and whether it is a bare percentage."""
        start, percent = self._position, self._peek(1).text == "%"
        return self._product(), percent and self._position == start + 2

    def _product(self) -> Linear:
        value = self._signed()
        while sign := self.take(*_PRODUCTS) or self._unwritten_product():
            right = self._signed()
            if sign == "/":
                value = value.scaled(1 / right.number)
            elif sign == "//":
                value = Linear(bounded(Fraction(value.number // right.number)))
            elif sign in ("%", "mod"):
                value = Linear(bounded(value.number % right.number))
            else:
                value *= right
        return value

    def _unwritten_product(self) -> str:
        """As in 2x and 2(3 + 4)."""
        return "*" if self._peek().kind == "name" or self._peek().text == "(" else ""

    def _signed(self) -> Linear:
        negative = False
        while sign := self.take("+", "-"):
            negative ^= sign == "-"
        value = self._power()
        return value.scaled(-1) if negative else value

    def _power(self) -> Linear:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise ToolError(f"The expression nests deeper than {limits.NESTING}.", "Use fewer brackets.")
        value = self._suffixed(self._atom())
        if self.take("^"):
            value = Linear(apply("pow", [value.number, self._signed().number]))
        self._depth -= 1
        return value

    def _suffixed(self, value: Linear) -> Linear:
        if self.take("!"):
            return Linear(apply("factorial", [value.number]))
        # 15% is a percentage, and 17 % 5 a remainder.
        if self._peek(1).kind != "number" and self._peek(1).text != "(" and self.take("%"):
            return value.scaled(Fraction(1, 100))
        return value

    def _atom(self) -> Linear:
        token = self._peek()
        if self.take("("):
            value = self._sum()
            self._close()
            return value
        if token.kind not in ("number", "name"):
            raise self._unexpected()
        self._position += 1
        return Linear(_number(token.text)) if token.kind == "number" else self._named(token.text)

    def _named(self, name: str) -> Linear:
        known = name.lower()
        if known in FUNCTIONS and (self._peek().text == "(" or not self._unknowns):
            values = self._arguments(known)
            if known == "frac" and len(values) == 2:
                return values[0].scaled(1 / values[1].number)
            return Linear(apply(known, [value.number for value in values]))
        if self._unknowns:
            return Linear(terms={name: Fraction(1)})
        if known in CONSTANTS:
            return Linear(CONSTANTS[known])
        if self._peek().text == "(":
            raise ToolError(
                f"There is no function '{shorten(name, 30)}'.",
                "Use sqrt, abs, round, floor, ceil, min, max, log, exp, sin, cos, gcd or factorial.",
            )
        raise ToolError(
            f"'{shorten(name, 30)}' is not a number.",
            f"Leave out words and units, and put numbers in place of names, as in {self._example}",
        )

    def _arguments(self, function: str) -> list[Linear]:
        if not self.take("("):
            return [self._power()]
        listed = self._is_list() and self.take("(")
        values = [self._sum()]
        while self.take(","):
            values.append(self._sum())
        if listed:
            self._close()
        self._close()
        if function in _TWO_GROUPS and len(values) == 1 and self.take("("):
            values.append(self._sum())
            self._close()
        return values

    def _is_list(self) -> bool:
        """Whether a bracket opens here that has a comma of its own, as in max([1, 2])."""
        depth = 0
        for token in self._tokens[self._position :]:
            depth += (token.text == "(") - (token.text == ")")
            if depth < 1 or (depth == 1 and token.text == ","):
                return depth == 1
        return False

    def _close(self) -> None:
        if self._peek().kind == "end":
            raise ToolError("A bracket is not closed.", "Add the missing ).")
        if not self.take(")"):
            raise self._unexpected()

    def _unexpected(self) -> ToolError:
        token = self._peek()
        if token.kind == "end":
            return ToolError("The expression is incomplete.", f"Write all of it, as in {self._example}")
        hint = f"Use only numbers, + - * / ^ and brackets, as in {self._example}"
        if token.kind == "number":
            hint = "Put + - * or / between numbers, and no spaces inside a number."
        elif token.text == ",":
            hint = "Write one expression, with a point for decimals, as in 3.5"
        elif token.text == "=" and not self._unknowns:
            hint = "Send only the side to work out, with no = sign."
        return ToolError(f"Unexpected '{shorten(token.text, 30)}'.", hint)


def _number(text: str) -> Fraction:
    exponent = text.lower().partition("e")[2]
    if exponent and abs(int(exponent)) > MOST_DIGITS:
        raise too_large()
    return bounded(Fraction(text))
