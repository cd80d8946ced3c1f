"""Finding the arithmetic in a line of a model's prose, among its units, LaTeX and words."""

import re
from dataclasses import dataclass
from fractions import Fraction

from core.basics.errors import ToolError
from core.text.numbers import number_text, unsigned_numbers
from tools.maths.expression import evaluate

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
_SPOKEN = dict.fromkeys(("x", "×", "·", "times", "multiplied by"), "*") | dict.fromkeys(
    ("−", "–", "minus"), "-"
)
_SPOKEN |= {"÷": "/", "divided by": "/", "plus": "+"}
# It reads a text in which each number has been turned into zeros.
_TOKEN = re.compile(
    r"(?P<number>0+)(?P<percent> ?%)?"
    r"|(?P<skip>[$€£¥]|\*\*(?! ?0)|(?<![0)])(?<![0)] )\*\*|\([^\W\d][^()\d]{1,80}\)"
    r"|(?<=[^\W\d]) ?/ ?[^\W\d]+|(?<=\d)/[^\W\d]{2,})"
    r"|(?P<operator>[-+*/×÷·−–^]|\b(?:x|times|plus|minus|divided by|multiplied by)\b(?= ?[$€£¥(]?\d))"
    r"|(?P<bracket>[()])|(?P<word>[^\W\d]+(?:['’-][^\W\d]+)*)|(?P<other>\S)"
)
_UNIT_WORDS = 6
_PART = re.compile(r"(?i).*(?:half|third|quarter|[^g]th|cent|root|square|cube|log|logarithm|sine|value)s?")
_BEFORE_A_SUM = re.compile(r"[:,;.!?(\[\"“#>•&→*_`-]|\*\*")


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    start: int
    end: int
    value: Fraction = Fraction(0)
    percent: bool = False


@dataclass(frozen=True)
class Term:
    """A number of a sum, as it is written and with the words after it."""

    number: Token
    words: tuple[str, ...]


@dataclass(frozen=True)
class Sum:
    parts: tuple[str | Term, ...]
    """Its terms, operators and brackets. The sign of a negative term is ±."""
    value: Fraction
    text: str
    whole: bool
    """Nothing before it looks like a part of it, as in `√16 + 9` or `20 mod 6 + 1`."""

    @property
    def terms(self) -> list[Term]:
        return [part for part in self.parts if isinstance(part, Term)]

    @property
    def operands(self) -> tuple[Fraction, ...]:
        return tuple(term.number.value for term in self.terms)

    @property
    def expression(self) -> str:
        return _expression(self.parts, self.operands)

    def value_with(self, operands: tuple[Fraction, ...]) -> Fraction | None:
        return value_of(_expression(self.parts, operands))


def _expression(parts: tuple[str | Term, ...], operands: tuple[Fraction, ...]) -> str:
    values = (f"({text})" if "/" in text else text for text in map(number_text, operands))
    written = (part if isinstance(part, str) else next(values) + "%" * part.number.percent for part in parts)
    return " ".join(written).replace("( ", "(").replace(" )", ")").replace("± ", "-")


def value_of(expression: str) -> Fraction | None:
    """A percentage is a plain hundredth here. The worksheet knows where it is a share of another term."""
    try:
        return evaluate(re.sub(r"([\d.]+)%", r"(\1 / 100)", expression))
    except ToolError:
        return None


def without_latex(line: str) -> str:
    for pattern, replacement in _LATEX:
        line = re.sub(pattern, replacement, line)
    return line


def tokens_in(text: str, locale: str) -> list[Token]:
    numbers = {number.start: number for number in unsigned_numbers(text, locale)}
    masked = list(re.sub(r"\d", "_", text))  # A digit of no number, as in x2, is part of a word.
    for number in numbers.values():
        masked[number.start : number.end] = "0" * (number.end - number.start)
    tokens = []
    for match in _TOKEN.finditer("".join(masked)):
        if match["number"]:
            number = numbers[match.start()]
            written = text[number.start : number.end]
            tokens.append(Token("number", written, *match.span(), number.value, bool(match["percent"])))
        elif not match["skip"]:
            tokens.append(Token(match.lastgroup or "", text[match.start() : match.end()], *match.span()))
    return tokens


def continues(after: list[Token]) -> bool:
    """Whether the number before these tokens is only the first term of a longer sum."""
    following = next((token for token in after[: _UNIT_WORDS + 1] if token.kind != "word"), None)
    return following is not None and following.kind == "operator"


def trailing_sum(side: str, locale: str) -> Sum | None:
    """The arithmetic that ends this text, if it has no unknown in it."""
    tokens = tokens_in(side, locale)
    parts: list[str | Term] = []  # Right to left.
    words: list[str] = []
    wants_number, depth, first = True, 0, len(tokens)
    for at, token in reversed(list(enumerate(tokens))):
        if token.kind == "word":
            words.insert(0, token.text)
            if len(words) > _UNIT_WORDS:
                break
            continue
        if not wants_number and words in (["of"], ["of", "the"]) and (token.percent or token.text == ")"):
            parts.append("*")
            wants_number, words = True, []
        if wants_number and token.kind == "number":
            if _is_algebra(token, words, side):
                return None
            parts.append(Term(token, tuple(words)))
            wants_number = False
        elif wants_number and token.text == ")":
            parts.append(")")
            depth += 1
        elif not wants_number and token.kind == "operator":
            if words:
                return None  # As in `total - the cost 5 * 2`: part of it is only named.
            if at == 0 and side[token.end : token.end + 1] == " ":
                break  # A list mark.
            sign = _SPOKEN.get(token.text, token.text)
            wants_number = not (sign in "+-" and _is_a_sign(tokens, at, side))
            parts += [sign] if wants_number else ["±"] if sign == "-" else []
        elif not wants_number and token.text == "(" and depth and not words:
            parts.append("(")
            depth -= 1
        elif not wants_number and token.kind == "number" and not words:
            if parts[-1] != "(":
                return None  # A mixed number, or digits in groups.
            parts += ["*", Term(token, ())]
        elif token.text == ":" and re.search(r"\d:\d", side[max(0, token.start - 1) : token.end + 1]):
            return None  # A time of day, or a ratio.
        else:
            break
        words, first = [], at
    found = tuple(reversed(parts))
    operands = tuple(part.number.value for part in found if isinstance(part, Term))
    if (
        wants_number
        or depth
        or len(operands) < 2
        or (value := value_of(_expression(found, operands))) is None
    ):
        return None
    return Sum(found, value, side[max(tokens[first].start - 1, 0) :], _starts_cleanly(tokens, first))


def _is_a_sign(tokens: list[Token], at: int, side: str) -> bool:
    """As in `-22 + 15` and `3 * -4`, where nothing stands before it to subtract from."""
    if side[tokens[at].end : tokens[at].end + 1] == " ":
        return False
    before = [token for token in tokens[:at] if token.kind != "word"]
    return not before or (before[-1].kind != "number" and before[-1].text != ")")


def _starts_cleanly(tokens: list[Token], first: int) -> bool:
    if not first:
        return True
    before = tokens[first - 1]
    if before.kind != "word":
        return bool(_BEFORE_A_SUM.fullmatch(before.text))
    earlier = tokens[first - 2] if first > 1 else before
    after_a_number = earlier.kind == "number" and before.text not in ("because", "since", "so", "and", "or")
    part_of = before.text == "of" and _PART.fullmatch(earlier.text)
    return before.end < tokens[first].start and not after_a_number and not part_of


def _is_algebra(number: Token, words_after: list[str], side: str) -> bool:
    """`2x + 3` and `2 y + 3` hold an unknown, and `2 m + 3 m` a unit."""
    nearest = words_after[0] if words_after else ""
    return len(nearest) == 1 and (nearest not in "aghmsL" or side[number.end] == nearest)
