"""Reading the equations in a model's prose, and redoing them exactly.

Models write `2,374 bolts/day × 346 days = 85,024 bolts`. The reader drops the units, works out the
left side, and carries a corrected result into every later line that uses the wrong one.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from fractions import Fraction

from core import limits
from core.errors import ToolError
from tools.maths.expression import evaluate

# Models misplace commas, as in 42,3970.
_NUMBER = r"(?<![\w.])\d+(?:,\d{3,})*(?:\.\d+)?"
_LATEX = (
    (r"\\[dt]?frac ?\{([^{}]{1,80})\} ?\{([^{}]{1,80})\}", r"((\1) / (\2))"),
    (r"\\(?:text|textbf|mathrm|boxed) ?\{([^{}]{0,200})\}", r"\1"),
    (r"\(\(([\d.,$]{1,40})\) / \(([\d.,$]{1,40})\)\)", r"(\1 / \2)"),
    (r"\\(?:times|cdot)", "×"),
    (r"\\div", "÷"),
    (r"\\approx", "≈"),
    (r"\\([$%])", r"\1"),
    (r"\{,\}|,\\!", ","),
    (r"\\(?:left|right|[,;!()\[\]])|\$\$", ""),
)
_SPOKEN = {
    "x": "*",
    "×": "*",
    "·": "*",
    "÷": "/",
    "−": "-",
    "–": "-",
    "times": "*",
    "plus": "+",
    "minus": "-",
}
_SPOKEN |= {"divided by": "/", "multiplied by": "*"}
_TOKEN = re.compile(
    rf"(?P<number>{_NUMBER})(?P<percent> ?%)?"
    r"|(?P<skip>[$€£¥]|\([^\W\d][^()\d]{1,80}\)|(?<=[^\W\d]) ?/ ?[^\W\d]{2,}|(?<=\d)/[^\W\d]{2,})"
    r"|(?P<operator>[-+*/×÷·−–^]|\b(?:x|times|plus|minus|divided by|multiplied by)\b(?= ?[$€£¥(]?\d))"
    r"|(?P<bracket>[()])|(?P<word>[^\W\d]+(?:['’-][^\W\d]+)*)|(?P<other>\S)"
)
_UNIT_WORDS = 6
_UNITS = re.compile(
    r"(?i)\b(cent|dollar|second|minute|hour|day|week|month|year|inch|f[oe]{2}t|gram|kg|dozen)e?s?\b"
)
_CONVERSIONS = (7, 12, 24, 60, 100, 1000)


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
        plain = _without_latex(line)
        parts = re.split(r"((?<![<>!=])[=≈](?!=))", plain)
        pending: _Sum | None = None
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
            value = _value(digits)
            if sign and -value in self.corrections:
                return _written(self.corrections[-value], like=digits)
            if value not in self.corrections or value in self.given:
                return match[0]
            return sign + _written(self.corrections[value], like=digits)

        return re.sub(rf"((?<![\d)])(?<![\d)] )-)?({_NUMBER})", replace, text) if self.corrections else text

    def _read_side(self, side: str, pending: "_Sum | None", *, last: bool) -> tuple[str, "_Sum | None"]:
        """Take one side of a chain of equals signs. `pending` is the sum that waits for its result."""
        claim = re.match(rf"(\s*[$€£¥]?)(-?)([$€£¥]?)({_NUMBER})( ?%)?", side) if pending else None
        if pending and claim:
            rest = side[claim.end() :]
            if not _continues(side):
                number = self._settle(pending, claim, side)
                side = claim[1] + number[0] + claim[3] + number[1] + (claim[5] or "") + self.carry(rest)
                return side, None if last else _trailing_sum(side)
            # In `2 + 3 = 5 * 2 = 10` the model ran on; in `2 * 3 + 4 = 6 + 4 = 10` it is halfway.
            if _value(claim[4]) != pending.value and not _starts_anew(side):
                return side, pending
        side = self.carry(side)
        return side, _trailing_sum(side) or (pending if not re.search(r"\d", side) else None)

    def _settle(self, pending: "_Sum", claim: re.Match[str], side: str) -> tuple[str, str]:
        """Compare a sum with its claimed result, and return the sign and digits that should stand."""
        claimed = _value(claim[4]) * (-1 if claim[2] else 1)
        value, expression = pending.value, pending.expression
        if value < 0 < claimed and len(pending.operands) == 2 and " - " in expression:
            # It meant the difference, and wrote the smaller number first.
            value, expression = -value, " - ".join(reversed(expression.split(" - ")))
        if claim[5] and abs(value) <= 10 and abs(value * 100 - claimed) < abs(value - claimed):
            value *= 100
        decimals = len(claim[4].partition(".")[2])
        rounded = value.denominator != 1 and abs(value - claimed) < Fraction(1, 10**decimals)
        units = {unit.lower() for unit in _UNITS.findall(pending.source + side)} | set(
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


@dataclass(frozen=True)
class _Sum:
    expression: str
    value: Fraction
    operands: tuple[Fraction, ...]
    source: str


def ends_unfinished(line: str) -> bool:
    """Whether a line sets a sum up and leaves its result unsaid, as in `left = 900 - 111`."""
    _, equals, last = _without_latex(line[: limits.EXPRESSION_CHARS]).rpartition("=")
    return bool(equals and _trailing_sum(last.rstrip(". ")))


def _without_latex(line: str) -> str:
    for pattern, replacement in _LATEX:
        line = re.sub(pattern, replacement, line)
    return line


def _value(digits: str) -> Fraction:
    return Fraction(digits.replace(",", "")[:200])


def _written(value: Fraction, like: str) -> str:
    grouping = "," if "," in like or len(like) < 4 else ""
    if value.denominator == 1:
        return f"{value.numerator:{grouping}}"
    whole, decimals = divmod(round(abs(value) * 10**6), 10**6)
    return f"{'-' if value < 0 else ''}{whole:{grouping}}.{decimals:06}".rstrip("0").rstrip(".")


def _tokens(text: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(text) if not token["skip"]]


def _continues(side: str) -> bool:
    """Whether the number that opens this side is only the first term of a longer sum."""
    tokens = _tokens(side)
    first = next(position for position, token in enumerate(tokens) if token["number"])
    following = next(
        (token for token in tokens[first + 1 : first + 2 + _UNIT_WORDS] if not token["word"]), None
    )
    return bool(following and following["operator"])


def _starts_anew(side: str) -> bool:
    """Whether the side holds a new clause, as in `5 + 1, and then 2 * 3`."""
    return any(token["other"] for token in _tokens(side))


def _trailing_sum(side: str) -> _Sum | None:
    """The arithmetic that ends this text, if it is whole and has no unknown in it."""
    tokens = _tokens(side)
    terms: list[str] = []  # Right to left.
    operands: list[Fraction] = []
    words: list[str] = []
    wants_number, depth = True, 0
    for token in reversed(tokens):
        if token["word"]:
            words.append(token[0])
            if len(words) > _UNIT_WORDS:
                break
            continue
        if (
            not wants_number
            and words in (["of"], ["of", "the"], ["the", "of"])
            and (token["percent"] or token[0] == ")")
        ):
            terms.append("*")
            wants_number = True
        if wants_number and token["number"]:
            if _is_algebra(token, words, side):
                return None
            terms.append(token["number"].replace(",", "") + ("%" if token["percent"] else ""))
            operands.append(_value(token["number"]))
            wants_number = False
        elif wants_number and token[0] == ")":
            terms.append(")")
            depth += 1
        elif not wants_number and token["operator"]:
            if words:
                return None  # As in `total - the cost 5 * 2`: part of it is only named.
            if token.start() == len(side) - len(side.lstrip()) and side[token.end() : token.end() + 1] == " ":
                break  # A list mark.
            terms.append(_SPOKEN.get(token[0], token[0]))
            wants_number = True
        elif not wants_number and token[0] == "(" and depth and not words:
            terms.append("(")
            depth -= 1
        elif not wants_number and token["number"] and not words:
            if terms[-1] != "(":
                return None  # A mixed number, or digits in groups.
            terms += ["*", token["number"].replace(",", "")]
            operands.append(_value(token["number"]))
        elif token[0] == ":" and re.search(r"\d:\d", side[max(0, token.start() - 1) : token.end() + 1]):
            return None  # A time of day, or a ratio.
        else:
            break
        words = []
    if wants_number or depth or len(operands) < 2 or _mixes_units(side, terms):
        return None
    expression = " ".join(reversed(terms)).replace("( ", "(").replace(" )", ")")
    try:
        return _Sum(expression, evaluate(expression), tuple(reversed(operands)), side)
    except ToolError:
        return None


def _is_algebra(number: re.Match[str], words_after: list[str], side: str) -> bool:
    """`2x + 3` and `2 y + 3` hold an unknown; `5 kg + 3 kg` and `5m + 3m` are taken on trust of the unit."""
    if not words_after:
        return False
    nearest = words_after[-1]
    return (len(nearest) == 1 and nearest not in ("a", "g", "m", "L")) or (
        len(nearest) == 1 and side[number.end() : number.end() + 1] == nearest
    )


def _mixes_units(side: str, terms: list[str]) -> bool:
    """`2 hours + 30 minutes` is not 32 of anything."""
    only_adds = not {"*", "/"} & set(terms)
    return (
        only_adds
        and len({unit.lower() for unit in re.findall(rf"\d {_UNITS.pattern.removeprefix('(?i)')}", side)}) > 1
    )
