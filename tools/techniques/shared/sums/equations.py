"""Redoing the equations in a model's prose exactly.

Models write `2,374 bolts/day × 346 days = 85,024 bolts`. The reader works out the left side, mends a slip,
and carries the corrected result into every later line that uses the wrong one.
"""

import functools
import itertools
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, Self

from core.basics import limits
from core.text.answers import numbers_in
from core.text.numbers import unsigned_numbers, with_english_marks
from core.text.sentences import is_negated
from tools.techniques.shared.sums.slips import Result, is_right_otherwise, is_slip, shows
from tools.techniques.shared.sums.sum_reader import (
    Sum,
    Term,
    Token,
    continues,
    tokens_in,
    trailing_sum,
    value_of,
    without_latex,
)

_EQUALS = re.compile(r"((?<![<>!=])[=≈](?!=))")
_BEFORE_A_RESULT = re.compile(r"[\s*]*[$€£¥]?([-−]?)[$€£¥]?")
# What makes a number only the start of a result, as in 1A, 24π, 2³, 1:30 and 3 R 2.
_MORE_OF_IT = re.compile(r"[^\s.,;:!?)\]*\"”$€£¥%/]|:\d| ?(?:[^\W\d]{1,12} )?\d")
_PERCENT_CHANGE = re.compile(r"([\d.]{1,30}) ([-+] [\d.]{1,30}%)")
_ROUNDS = re.compile(r"(?i)\b(?:round(?:ed|ing| to| up| down| off)|nearest|estimat|approx|roughly)")
_OTHER_ARITHMETIC = re.compile(
    r"(?i)\b(?:binary|ternary|octal|hex(?:adecimal)?|base[ -]\d+|mod(?:ulo)?|xor)\b"
)
_LONGEST_TASK = 4_000


@dataclass(frozen=True)
class Equation:
    expression: str
    value: Fraction
    claimed: Fraction
    verdict: Literal["right", "wrong", "unclear"]
    operands: tuple[Fraction, ...]

    @property
    def right(self) -> bool:
        return self.verdict == "right"


@dataclass
class Worksheet:
    """Reads a piece of working line by line, remembering its corrections."""

    given: Collection[Fraction] = ()
    """The sizes of the task's own numbers, which are never taken for a wrong result."""
    locale: str = ""
    rough: bool = False
    mends: bool = True
    corrections: dict[Fraction, Fraction] = field(default_factory=dict)
    equations: list[Equation] = field(default_factory=list)

    @classmethod
    def for_task(cls, text: str, locale: str) -> Self:
        """Nothing is mended if the task shows a false equation: it has an arithmetic of its own."""
        text = text[-_LONGEST_TASK:]
        shown = cls(locale=locale, mends=False)
        for line in text.splitlines():
            shown.redo(line)
        usual = all(one.right for one in shown.equations) and not _OTHER_ARITHMETIC.search(text)
        return cls({abs(n) for n in numbers_in(text, locale)}, locale, bool(_ROUNDS.search(text)), usual)

    def redo(self, line: str) -> str:
        """The line with its slips, and any earlier wrong results in it, put right."""
        if len(line) > limits.EXPRESSION_CHARS or not _EQUALS.search(plain := without_latex(line)):
            return self.carry(line)
        parts = _EQUALS.split(plain)
        pending: Sum | None = None
        for at in range(0, len(parts), 2):
            rough = self.rough or parts[at - 1] == "≈" or bool(_ROUNDS.search(line))
            parts[at], pending = self._read_side(parts[at], pending, rough=rough, denied=is_negated(line))
        redone = "".join(parts)
        return line if redone == plain else redone

    def carry(self, text: str) -> str:
        """The text with each wrong result replaced by the right one."""
        for number in reversed(unsigned_numbers(text, self.locale) if self.corrections else ()):
            start, value = number.start, number.value
            if (
                re.search(r"(?<![\d)])(?<![\d)] )-$", text[max(start - 3, 0) : start])
                and -value in self.corrections
            ):
                start, value = start - 1, -value
            if value in self.corrections and value not in self.given:
                right = self._written(self.corrections[value], like=text[number.start : number.end])
                text = text[:start] + right + text[number.end :]
        return text

    def _read_side(
        self, side: str, pending: Sum | None, *, rough: bool, denied: bool
    ) -> tuple[str, Sum | None]:
        """Take one side of a chain of equals signs. `pending` is the sum that waits for its result."""
        tokens = tokens_in(side, self.locale) if pending else []
        at = next((at for at, token in enumerate(tokens) if token.kind == "number"), None)
        if pending and at is not None and (lead := _BEFORE_A_RESULT.fullmatch(side, 0, tokens[at].start)):
            number, after = tokens[at], tokens[at + 1 :]
            if not continues(after):
                end, result = number.start + len(number.text), _result(side, number, after, lead[1], rough)
                sure = self.mends and not denied and not _MORE_OF_IT.match(side, number.end)
                equation, head = self._settle(pending, result, may_mend=sure), side[:end]
                if equation.verdict == "wrong":
                    before = re.sub("[-−]", "", lead[0])
                    head = re.sub(r"(?=[$€£¥]?$)", "-" * (equation.value < 0), before, count=1)
                    head += self._written(abs(equation.value), like=number.text)
                side = head + self.carry(side[end:])
                return side, trailing_sum(side, self.locale)
            # In `2 + 3 = 5 * 2 = 10` the model ran on; in `2 * 3 + 4 = 6 + 4 = 10` it is halfway.
            if number.value != pending.value and not any(token.kind == "other" for token in tokens):
                halfway = trailing_sum(self.carry(side), self.locale)
                return side, pending if halfway is None or self._goes_on(pending, halfway) else None
        side = self.carry(side)
        return side, trailing_sum(side, self.locale) or (pending if not re.search(r"\d", side) else None)

    def _goes_on(self, pending: Sum, halfway: Sum) -> bool:
        """Whether a step on the way is the same sum with fewer terms, and not one restated in other units."""
        return halfway.value == pending.value or len(halfway.terms) < len(pending.terms)

    def _settle(self, total: Sum, result: Result, *, may_mend: bool) -> Equation:
        """Compare a sum with its claimed result, and keep the equation."""
        value, expression, claimed = total.value, total.expression, result.value
        if value < 0 < claimed and len(total.parts) == 3 and "-" in total.parts:
            # It meant the difference, and wrote the smaller number first.
            value, expression = -value, " - ".join(reversed(expression.split(" - ")))
        percent = result.term.number.percent
        if percent and abs(value) <= 10 and abs(value * 100 - claimed) < abs(value - claimed):
            value *= 100
        if (change := _PERCENT_CHANGE.fullmatch(expression)) and claimed != value and not percent:
            # `80 + 25%` means a quarter more, and not 80.25.
            expression = f"{change[1]} * (1 {change[2]})"
            value = value_of(expression) or Fraction(0)
        elif len(total.terms) > 2 and re.search(r"[-+] [\d.]+%(?! \*)", expression):
            may_mend = False  # A share of which of the others?
        total = Sum(total.parts, value, total.text, total.whole)
        # A sum with a mended term in it was worked out from the wrong one.
        stale = total.whole and not set(total.operands).isdisjoint(self.corrections.values())
        equation = Equation(expression, value, claimed, "right", total.operands)
        if shows(result, value, self.locale):
            self.corrections.pop(claimed, None)
        elif may_mend and self._is_wrong(total, result, stale=stale):
            equation = Equation(expression, value, claimed, "wrong", total.operands)
            self.corrections[claimed] = value
        else:
            equation = Equation(expression, claimed, claimed, "unclear", total.operands)
        self.equations.append(equation)
        return equation

    def _is_wrong(self, total: Sum, result: Result, *, stale: bool) -> bool:
        slip = is_slip(total, result, self.locale, stale=stale)
        return slip and not is_right_otherwise(total, result, self.given, self.locale)

    def _written(self, value: Fraction, like: str) -> str:
        like = with_english_marks(like, self.locale)
        grouping = "," if "," in like or len(like) < 4 else ""
        whole, decimals = divmod(round(abs(value) * 10**6), 10**6)
        digits = f"{'-' if value < 0 else ''}{whole:{grouping}}.{decimals:06}".rstrip("0").rstrip(".")
        return with_english_marks(digits, self.locale)


def _result(side: str, number: Token, after: list[Token], minus: str, rough: bool) -> Result:
    words = list(itertools.takewhile(lambda token: token.kind == "word", after))
    text = side[: words[:3][-1].end] if words else side[: number.end + 2]
    term = Term(number, tuple(word.text for word in words))
    return Result(term, -number.value if minus else number.value, text, rough)


@functools.lru_cache(maxsize=64)  # A flow asks again at each step.
def has_slip(working: str, task: str, locale: str) -> bool:
    """Whether one of its equations is plainly false."""
    sheet = Worksheet.for_task(task, locale)
    for line in working.splitlines():
        sheet.redo(line)
    return sheet.mends and any(one.verdict == "wrong" for one in sheet.equations)
