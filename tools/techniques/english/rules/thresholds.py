"""Doubting a decision such as "this if it is over 20, otherwise that". A small model compares badly."""

import operator
import re
from collections.abc import Callable
from fractions import Fraction

from core.engine.context import Outcome, StepContext
from core.plugins.declare import check
from core.text.numbers import Number, read_numbers, with_english_marks
from core.text.sentences import is_negated
from core.text.units import Unit, unit_after, unit_of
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
_FIELD = re.compile(r"([^\W\d][\w ]{0,30})\"? ?[:=] ?\"?[$€£]?$")
_LONGEST_TASK = 2_000
_DOUBT = "threshold"

Quantity = tuple[Fraction, Unit | None]


@check
async def apply_thresholds(ctx: StepContext) -> Outcome:
    """Where the answer seems to take the wrong branch, ask once more with the two numbers compared."""
    tattoo, answer = ctx.tattoo, ctx.answer
    if any(assertion.kind == _DOUBT for assertion in tattoo.assertions):
        return Outcome(tattoo, "The model has looked at the threshold again, and its decision stands.")
    for choice in (match for pattern in _CHOICES for match in pattern.finditer(ctx.goal[:_LONGEST_TASK])):
        if not (decided := _decide(choice, answer, ctx.task.locale)):
            continue
        holds, comparison = decided
        said, yes, no = (content_terms(text) for text in (answer, choice["yes"], choice["no"]))
        # The second branch is often the first cut short, so its own words tell which was taken.
        took_no = bool(no - yes) and no - yes <= said
        if took_no != holds:
            continue
        # Only the comparison is sure. Whether it is the one that the task means is for the model to say.
        critique = f'Check again whether "{choice["test"]}" holds. {comparison}'
        tattoo = tattoo.retire(tattoo.working, "it may take the wrong branch").replace(critique=critique)
        tattoo = tattoo.add(critique, ctx.name, status="retired", kind=_DOUBT)
        return Outcome(tattoo, critique, verdict="fail", rank=0.45)
    return Outcome(tattoo, "No threshold is misapplied, as far as a rule can tell.")


def _decide(choice: re.Match[str], answer: str, locale: str) -> tuple[bool, str] | None:
    test = choice["test"]
    found = ((re.search(rf"(?i)\b(?:{words})\b", test), compare) for words, compare in _TESTS.items())
    relation, compare = next((pair for pair in found if pair[0]), (None, operator.eq))
    if not relation or len(limits := read_numbers(test, locale)) != 1:
        return None
    rest = test.replace(relation[0], "")
    if is_negated(rest) or re.search(r"(?i)\b(?:and|or|unless)\b", rest):
        return None
    limit, unit = _quantity(limits[0], test)
    if len(quantities := _quantities(choice, limits[0], answer[:_LONGEST_TASK], locale)) != 1:
        return None
    value, own_unit = quantities[0]
    if (compared := own_unit.convert(value, unit) if unit and own_unit else value) is None:
        return None
    words = "more than" if compared > limit else "less than" if compared < limit else "equal to"
    comparison = f"{format_number(compared)} is {words} {format_number(limit)}."
    return compare(compared, limit), with_english_marks(comparison, locale)


def _quantity(number: Number, text: str) -> Quantity:
    return number.value, unit_of(text, number.start, number.end)


def _counted(number: Number, text: str) -> str | set[str]:
    """What a number measures or counts, going by the word after it."""
    if unit := unit_after(text, number.end):
        return unit[0].kind
    return content_terms("".join(re.findall(r"^ \w+", text[number.end : number.end + 40])))


def _quantities(choice: re.Match[str], limit: Number, answer: str, locale: str) -> list[Quantity]:
    """What the test may be about: a number of the same kind, or else a field of the answer that it names."""
    test, story = choice["test"], choice.string[: choice.start()]
    kind = _counted(limit, test)
    alike = [_quantity(n, story) for n in read_numbers(story, locale) if kind and _counted(n, story) == kind]
    if len(alike) == 1:
        return alike
    # JSON has a decimal point in every locale.
    numbers = read_numbers(answer, "" if answer.lstrip().startswith(("{", "```")) else locale)
    labels = ((_FIELD.search(answer[max(n.start - 40, 0) : n.start]), _quantity(n, answer)) for n in numbers)
    fields = [(content_terms(label[1].replace("_", " ")), value) for label, value in labels if label]
    if named := [value for label, value in fields if label & content_terms(test)]:
        return named
    return [value for _, value in fields] if re.match(r"(?i)(?:it|that|this)\b", test) else []
