"""Sorting a list in Python. Asked to sort, a small model copies the list as it stands."""

import re
from fractions import Fraction

from core.engine.context import Outcome, StepContext
from core.plugins.declare import check

_LONGEST_TASK = 2_000
_SMALL, _LARGE = "(?:smallest|lowest|least)", "(?:largest|biggest|highest|greatest)"
_ALPHABETICAL = re.compile(r"(?i)\b(reverse )?alphabetical(?:ly| order)\b|\bfrom (?:A to Z|(Z to A))\b")
_NUMERICAL = re.compile(
    rf"(?i)\b(?:ascending|increasing|rising) order\b|\b{_SMALL} (?:to (?:the )?{_LARGE}|first)\b"
    rf"|\b((?:descending|decreasing|falling) order|{_LARGE} (?:to (?:the )?{_SMALL}|first))\b"
)
_NUMBER = r"-?\d{1,15}(?:\.\d{1,9})?"
_SEPARATOR = r"(?:,? and|[,;]) "
_NUMBERS = re.compile(rf"(?<![\w.,/:$€£-]){_NUMBER}(?:{_SEPARATOR}{_NUMBER}){{2,}}(?![\w/:%]|[,.]\d)")
# Only a colon and a full stop show that the first and last items are single words too.
_WORDS = re.compile(rf"(?m)(?<=: )[^\W\d]+(?:{_SEPARATOR}[^\W\d]+){{2,}}(?=\.|$)")
_DOES_MORE = re.compile(
    r"(?i)\?|\b(?:then|only|even|odd|first \w+|last|top|except|without|duplicates?|by|add|remove|drop)\b"
)


@check
async def put_in_order(ctx: StepContext) -> Outcome:
    """Sort the task's one list, where sorting it is all that the task asks."""
    goal = ctx.goal
    if not (found := sorted_list(ctx.task.without_rules(goal))):
        return Outcome(ctx.tattoo, "There is no plain list to sort.")
    listed, ordered = found
    tattoo = ctx.tattoo.replace(goal=goal.replace(listed, ordered, 1))
    return Outcome(tattoo.propose(ordered, ctx.name, status="supported"), f"In order: {ordered}")


def sorted_list(text: str) -> tuple[str, str] | None:
    """The list as the text has it, and in the order that the text asks for. None, if in any doubt."""
    if len(text) > _LONGEST_TASK:
        return None
    for asking, listing, key in ((_ALPHABETICAL, _WORDS, str.casefold), (_NUMERICAL, _NUMBERS, Fraction)):
        orders, lists = list(asking.finditer(text)), listing.findall(text)
        if len(orders) == len(lists) == 1 and not _DOES_MORE.search(text.replace(lists[0], "")):
            items = sorted(re.split(_SEPARATOR, lists[0]), key=key, reverse=any(orders[0].groups()))
            return lists[0], ", ".join(items)
    return None
