"""Sorting a list in Python. Asked to sort, a small model copies the list as it stands."""

import re
from itertools import pairwise

from core.engine.context import Outcome, StepContext
from core.plugins.declare import check
from core.text.numbers import read_numbers
from core.text.sentences import is_negated

_LONGEST_TASK = 2_000
_SMALL, _LARGE = "(?:smallest|lowest|least)", "(?:largest|biggest|highest|greatest)"
_ALPHABETICAL = re.compile(r"(?i)\b(reverse )?alphabetical(?:ly| order)\b|\bfrom (?:A to Z|(Z to A))\b")
_NUMERICAL = re.compile(
    rf"(?i)\b(?:ascending|increasing|rising) order\b|\b{_SMALL} (?:to (?:the )?{_LARGE}|first)\b"
    rf"|\b((?:descending|decreasing|falling) order|{_LARGE} (?:to (?:the )?{_SMALL}|first))\b"
)
_SEPARATOR = r"(?:,? and|[,;]) "
# Only a colon and a full stop show that the first and last items are single words too.
_WORDS = re.compile(rf"(?m)(?<=: )[^\W\d]+(?:{_SEPARATOR}[^\W\d]+){{2,}}(?=\.|$)")
_DOES_MORE = re.compile(
    r"(?i)\?|\b(?:then|only|even|odd|first \w+|last|top|except|without|duplicates?|by|of|add|remove|drop)\b"
)
HINT = "hint"
"""The kind of an assertion that a rule offers to the model, and that is never itself the answer."""


@check
async def put_in_order(ctx: StepContext) -> Outcome:
    """Note the task's one list in sorted order, where sorting it seems to be all that the task asks."""
    if not (ordered := sorted_list(ctx.task.without_rules(ctx.goal), ctx.task.locale)):
        return Outcome(ctx.tattoo, "There is no plain list to sort.")
    tattoo = ctx.tattoo.propose(ordered, ctx.name, status="supported", kind=HINT)
    return Outcome(tattoo, f"In order: {ordered}")


def sorted_list(text: str, locale: str = "") -> str:
    """The list in the order that the text asks for. Nothing, if in any doubt."""
    if len(text) > _LONGEST_TASK:
        return ""
    for asking, lists in ((_ALPHABETICAL, _word_lists(text)), (_NUMERICAL, _number_lists(text, locale))):
        orders = list(asking.finditer(text))
        if len(orders) == len(lists) == 1:
            listed, items = lists[0]
            rest = text.replace(listed, "")
            if not (_DOES_MORE.search(rest) or is_negated(rest)):
                return ", ".join(items[::-1] if any(orders[0].groups()) else items)
    return ""


def _word_lists(text: str) -> list[tuple[str, list[str]]]:
    """Each list as it is written, and its items in rising order."""
    return [(found, sorted(re.split(_SEPARATOR, found), key=str.casefold)) for found in _WORDS.findall(text)]


def _number_lists(text: str, locale: str) -> list[tuple[str, list[str]]]:
    """The text's numbers, if all of them stand in one list."""
    numbers = read_numbers(text, locale)
    gaps = (text[one.end : other.start] for one, other in pairwise(numbers))
    if len(numbers) < 3 or not all(re.fullmatch(_SEPARATOR, gap) for gap in gaps):
        return []
    if re.match(r"[\w/:%]", text[numbers[-1].end :]):
        return []
    items = [text[number.start : number.end] for number in sorted(numbers, key=lambda number: number.value)]
    return [(text[numbers[0].start : numbers[-1].end], items)]
