"""Finding the arithmetic in a line of a model's prose, among its units, LaTeX and words."""

import re
from dataclasses import dataclass
from fractions import Fraction

from core.basics import limits
from core.basics.errors import ToolError
from tools.maths.expression import evaluate

# Models misplace commas, as in 42,3970.
NUMBER = r"(?<![\w.])\d+(?:,\d{3,})*(?:\.\d+)?"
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
    rf"(?P<number>{NUMBER})(?P<percent> ?%)?"
    r"|(?P<skip>[$€£¥]|\([^\W\d][^()\d]{1,80}\)|(?<=[^\W\d]) ?/ ?[^\W\d]{2,}|(?<=\d)/[^\W\d]{2,})"
    r"|(?P<operator>[-+*/×÷·−–^]|\b(?:x|times|plus|minus|divided by|multiplied by)\b(?= ?[$€£¥(]?\d))"
    r"|(?P<bracket>[()])|(?P<word>[^\W\d]+(?:['’-][^\W\d]+)*)|(?P<other>\S)"
)
_UNIT_WORDS = 6
UNITS = re.compile(
    r"(?i)\b(cent|dollar|second|minute|hour|day|week|month|year|inch|f[oe]{2}t|gram|kg|dozen)e?s?\b"
)


@dataclass(frozen=True)
class Sum:
    expression: str
    value: Fraction
    operands: tuple[Fraction, ...]
    source: str


def ends_unfinished(line: str) -> bool:
    """Whether a line sets a sum up and leaves its result unsaid, as in `left = 900 - 111`."""
    _, equals, last = without_latex(line[: limits.EXPRESSION_CHARS]).rpartition("=")
    return bool(equals and trailing_sum(last.rstrip(". ")))


def without_latex(line: str) -> str:
    for pattern, replacement in _LATEX:
        line = re.sub(pattern, replacement, line)
    return line


def value_of(digits: str) -> Fraction:
    return Fraction(digits.replace(",", "")[:200])


def _tokens(text: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(text) if not token["skip"]]


def continues(side: str) -> bool:
    """Whether the number that opens this side is only the first term of a longer sum."""
    tokens = _tokens(side)
    first = next(position for position, token in enumerate(tokens) if token["number"])
    following = next(
        (token for token in tokens[first + 1 : first + 2 + _UNIT_WORDS] if not token["word"]), None
    )
    return bool(following and following["operator"])


def starts_anew(side: str) -> bool:
    """Whether the side holds a new clause, as in `5 + 1, and then 2 * 3`."""
    return any(token["other"] for token in _tokens(side))


def trailing_sum(side: str) -> Sum | None:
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
            operands.append(value_of(token["number"]))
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
            operands.append(value_of(token["number"]))
        elif token[0] == ":" and re.search(r"\d:\d", side[max(0, token.start() - 1) : token.end() + 1]):
            return None  # A time of day, or a ratio.
        else:
            break
        words = []
    if wants_number or depth or len(operands) < 2 or _mixes_units(side, terms):
        return None
    expression = " ".join(reversed(terms)).replace("( ", "(").replace(" )", ")")
    try:
        return Sum(expression, evaluate(expression), tuple(reversed(operands)), side)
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
        and len({unit.lower() for unit in re.findall(rf"\d {UNITS.pattern.removeprefix('(?i)')}", side)}) > 1
    )
