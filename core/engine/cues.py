"""What kind of work a task asks for, as far as its wording and attachments show."""

import re

from core.constraints.amounts import NUMBER_WORDS
from core.constraints.grammar import string_pattern
from core.protocols.task import Task
from core.text.answers import numbers_in

_LONGEST_READ = 4_000
_LARGE = 100
_FEW_WORDS = 6
_NUMBER = re.compile(rf"(?i)\d[\d,.]*|\b(?:{'|'.join(NUMBER_WORDS)}|half|twice)\b")
_ASKS_A_QUANTITY = re.compile(
    r"(?i)\bhow (?:many|much|long|far|old|fast|tall|high|heavy)\b|\b(?:calculate|compute|work out)\b"
    r"|\b(?:what|find)\b[^.?]{0,40}\b(?:total|sum|cost|price|number|amount|average|difference|profit|balance"
    r"|salary|age|weight|speed|distance|area|percent)"
)
_ASKS_FOR_STEPS = re.compile(
    r"(?i)\b(?:work out|calculate|compute|add|subtract|multiply|sort|convert|step 1)\b"
)
_ASKS_FOR_ORDER = re.compile(r"(?i)\b(?:sort|arrange|rank|alphabetical|in (?:\w+ )?order|order (?:the|from))")
_ASKS_FOR_PROSE = re.compile(r"(?i)\W*(?:please )?(?:write|describe|summari[sz]e|suggest|invent|compose)\b")
_BRANCHES = re.compile(r"(?i)\b(?:otherwise|(?<!thing )(?<!body )else|if not)\b")
_ABOUT_CLAIMS = re.compile(r"(?i)\b(?:claim|assertion|statement)s?\b")


def is_word_problem(task: Task) -> bool:
    """A story with numbers in it that asks for another, and leaves the form of the reply open."""
    if task.constraints or task.documents or task.search_results or task.assertions or task.functions:
        return False
    text = task.prompt[-_LONGEST_READ:]
    return "```" not in text and bool(_ASKS_A_QUANTITY.search(text[-400:])) and len(_NUMBER.findall(text)) > 1


def has_large_numbers(task: Task) -> bool:
    """Numbers that a small model cannot compute with. Round ones it can."""
    return any(abs(number) > _LARGE and number % 5 for number in numbers_in(task.prompt[-_LONGEST_READ:]))


def needs_working(task: Task) -> bool:
    """Rules of form on a task that has something to work out."""
    text = task.without_rules(task.prompt[-_LONGEST_READ:])
    asks = _ASKS_FOR_STEPS.search(text) or _ASKS_A_QUANTITY.search(text)
    return bool(task.constraints and asks) and len(re.findall(r"\d+", text)) > 1


def has_fixed_form(task: Task) -> bool:
    """The reply is one of some options, or one line of a set pattern."""
    return any(
        rule.kind == "one_of" or (rule.kind == "pattern" and string_pattern(rule.text))
        for rule in task.constraints
    )


def is_terse(task: Task) -> bool:
    """Rules that leave no room to think in the reply. A slogan is short too, but needs no thinking out."""
    short = any(rule.kind == "words" and 0 < (rule.max or 0) <= _FEW_WORDS for rule in task.constraints)
    return has_fixed_form(task) or (short and not _ASKS_FOR_PROSE.match(task.prompt))


def asks_for_order(task: Task) -> bool:
    return bool(task.constraints and _ASKS_FOR_ORDER.search(task.without_rules(task.prompt[:_LONGEST_READ])))


def has_branches(task: Task) -> bool:
    return bool(_BRANCHES.search(task.prompt[:_LONGEST_READ]))


def reviews_claims(task: Task) -> bool:
    return bool(task.assertions and _ABOUT_CLAIMS.search(task.prompt))
