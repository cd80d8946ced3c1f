"""Reading linear equations and inequalities as they are written."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core.basics import limits
from core.basics.errors import ToolError
from core.text.strings import shorten
from tools.maths.linear import Linear
from tools.maths.parser import Parser

MOST_RELATIONS = 200
MOST_UNKNOWNS = 100

_SEPARATOR = re.compile(r"[;\n]|\band\b")
_LABEL = re.compile(r"\s*(?:[^:=<>]{1,40}:|subject to|s\.t\.|\d\d?[.)] )", re.IGNORECASE)
_UNIT = re.compile(r"[=<>≤≥] ?[$€£]?[\d,.]+ \(?([^\W\d_]{2,})\)?\.?$")


@dataclass(frozen=True)
class Relation:
    """`difference` is the left side minus the right, and `sign` compares it with 0."""

    difference: Linear
    sign: str
    text: str


def split_lines(texts: Iterable[str]) -> list[str]:
    """One statement each, without a label such as `wood:`."""
    parts = (part for text in texts for part in _SEPARATOR.split(text))
    lines = [part[label.end() :] if (label := _LABEL.match(part)) else part for part in parts]
    lines = [line for line in (line.strip(" \r,") for line in lines) if line]
    if len(lines) > MOST_RELATIONS or any(len(line) > limits.EXPRESSION_CHARS for line in lines):
        raise ToolError(
            f"The limit is {MOST_RELATIONS} equations of {limits.EXPRESSION_CHARS:,} characters.",
            "Send a smaller problem.",
        )
    return lines


def read_relations(lines: Sequence[str]) -> list[Relation]:
    relations = []
    for line in lines:
        try:
            relations += _read_line(line)
        except ToolError as error:
            raise ToolError(f"In '{shorten(line, 60)}': {error.cause}", error.hint) from None
        if len(relations) > MOST_RELATIONS:
            raise ToolError(f"There are more than {MOST_RELATIONS} equations.", "Send a smaller problem.")
    return relations


def unknowns_of(forms: Iterable[Linear], lines: Sequence[str]) -> list[str]:
    """The names, in order of appearance. Refuses one that is plainly a unit or a product."""
    names = list(dict.fromkeys(name for form in forms for name in form.terms))
    if not 0 < len(names) <= MOST_UNKNOWNS:
        raise ToolError(
            f"There must be 1 to {MOST_UNKNOWNS} unknowns, not {len(names)}.",
            "Name each with a letter, as in 2x + 3y = 12. For plain arithmetic use calculator.",
        )
    elsewhere = set(re.findall(r"[^\W\d]\w*", " ".join(_UNIT.sub("", line) for line in lines)))
    for unit in (match[1] for line in lines if (match := _UNIT.search(line))):
        if unit in names and unit not in elsewhere:
            raise ToolError(f"'{unit}' looks like a unit.", f"Leave out '{unit}' and end with the number.")
    for name in names:
        if len(name) == 2 and name[0] in names and name[1] in names:
            raise ToolError(
                f"'{name}' multiplies two unknowns, which is not linear.",
                "Multiply an unknown only by a number, as in 2x + 3y.",
            )
    return names


def _read_line(line: str) -> list[Relation]:
    """Also `x, y >= 0`, `0 <= x <= 5` and `x + y = 3, x - y = 1`."""
    parser = Parser(line, unknowns=True)
    relations: list[Relation] = []
    while not relations or parser.take(","):
        lefts = [parser.expression()]
        while parser.take(","):
            lefts.append(parser.expression())
        if len(lefts) > 1 and not all(left.terms and not left.constant for left in lefts):
            raise ToolError("A comma stands inside a sum.", "Write decimals with a point, as in 3.5")
        before = len(relations)
        while sign := parser.take("=", "<=", ">=", "<", ">"):
            right = parser.expression()
            relations += (Relation(left - right, sign, line) for left in lefts)
            lefts = [right]
        if len(relations) == before:
            parser.finish()
            raise ToolError("There is no =, <= or >=.", "Write both sides, as in 2x + 3y = 12")
    parser.finish()
    return relations
