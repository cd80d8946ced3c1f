"""Deciding "this if it is over 20, otherwise that" in Python. A small model cannot compare two numbers."""

import operator
import re
from collections.abc import Callable
from fractions import Fraction

from core.engine.context import Outcome, StepContext
from core.plugins.declare import check
from core.text.answers import numbers_in
from tools.maths.expression import format_number
from tools.retrieval.words import content_terms

_ABOVE = "over|above|exceeds?|(?:more|greater|higher|longer|larger|older) than"
_BELOW = "under|below|(?:less|fewer|lower|shorter|smaller|younger) than"
_TESTS: dict[str, Callable[[Fraction, Fraction], bool]] = {
    rf"at most|up to|no more than|not (?:{_ABOVE})|or (?:less|fewer|below|under)": operator.le,
    rf"at least|reaches|no less than|not (?:{_BELOW})|or (?:more|above|over)": operator.ge,
    _ABOVE: operator.gt,
    _BELOW: operator.lt,
}
_CLAUSE = r"(?:[^,;:.]|[,.](?=\d)){1,120}?"
_ELSE = r"[,;.]? (?:and |or )?(?:otherwise|else|if not),?"
_START = r"(?:^|(?<=[:.;,] ))"
_END = r"(?=[.;](?!\d)|$)"
_CHOICES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_START}if (?P<test>{_CLAUSE}), (?:then )?(?P<yes>{_CLAUSE}){_ELSE} (?P<no>{_CLAUSE}){_END}",
        rf"{_START}(?P<yes>{_CLAUSE}) (?:if|when) (?P<test>{_CLAUSE}){_ELSE} (?P<no>{_CLAUSE}){_END}",
        rf"{_START}(?P<yes>{_CLAUSE}) (?:if|when) (?P<test>{_CLAUSE}),? (?:and|or) (?P<no>{_CLAUSE}) "
        r"(?:otherwise|if not)",
    )
]
_FIELD = re.compile(r"([^\W\d][\w ]{0,30})\"? ?[:=] ?\"?[$€£]?(-?\d[\d,]*(?:\.\d+)?)")
_LONGEST_TASK = 2_000


@check
async def apply_thresholds(ctx: StepContext) -> Outcome:
    """Where the answer took the wrong branch, put the right one into the goal and ask again."""
    tattoo, answer = ctx.tattoo, ctx.tattoo.answer or ""
    goal = ctx.goal
    for choice in (match for pattern in _CHOICES for match in pattern.finditer(goal[:_LONGEST_TASK])):
        if not (decided := _decide(choice, answer)):
            continue
        holds, reason = decided
        right, wrong = (choice["yes"], _otherwise(choice))[:: 1 if holds else -1]
        said, own, other = content_terms(answer), content_terms(right), content_terms(wrong)
        if own - other <= said and not (other - own) & said:
            continue
        tattoo = tattoo.retire(tattoo.working, "it took the wrong branch").replace(
            goal=goal.replace(choice[0], right, 1)
        )
        return Outcome(tattoo, f"{reason}, so: {right}.", verdict="fail", rank=0.45)
    return Outcome(tattoo, "No threshold is misapplied, as far as a rule can tell.")


def _decide(choice: re.Match[str], answer: str) -> tuple[bool, str] | None:
    test = choice["test"]
    found = ((re.search(rf"(?i)\b(?:{words})\b", test), compare) for words, compare in _TESTS.items())
    relation, compare = next((pair for pair in found if pair[0]), (None, operator.eq))
    limits, quantities = numbers_in(test), _quantities(choice, answer)
    if not relation or len(limits) != 1 or len(quantities) != 1:
        return None
    if re.search(r"(?i)\b(?:and|or|not|no)\b|n't", test.replace(relation[0], "")):
        return None
    holds = compare(quantities[0], limits[0])
    return holds, f'With {format_number(quantities[0])}, "{test}" is {str(holds).lower()}'


def _quantities(choice: re.Match[str], answer: str) -> list[Fraction]:
    """What the test may be about: a number of the same unit, or else a field of the answer that it names."""
    units = content_terms(" ".join(re.findall(r"\d (\w+)", choice["test"])))
    stated = re.findall(r"(\d[\d,]*(?:\.\d+)?) (\w+)", choice.string[: choice.start()])
    alike = numbers_in(" ; ".join(value for value, unit in stated if content_terms(unit) & units))
    if len(alike) == 1:
        return alike
    terms, fields = content_terms(choice["test"]), _FIELD.findall(answer[:_LONGEST_TASK])
    if named := [value for label, value in fields if content_terms(label.replace("_", " ")) & terms]:
        return numbers_in(" ; ".join(named))
    if re.match(r"(?i)(?:it|that|this)\b", choice["test"]):
        return numbers_in(" ; ".join(value for _, value in fields))
    return []


def _otherwise(choice: re.Match[str]) -> str:
    """The second branch in full: in "postage is $0 if ..., otherwise $4" it borrows the first one's start."""
    lead = re.match(r"(.* (?:is|are|to|as|costs?|gets?) )\S", choice["yes"])
    return lead[1] + choice["no"] if lead and len(choice["no"].split()) <= 2 else choice["no"]
