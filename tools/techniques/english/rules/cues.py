"""What kind of reply a task with rules asks for, as far as its wording shows."""

import re

from core.plugins.declare import condition
from core.protocols.task import Task
from core.text.numbers import unsigned_numbers
from tools.techniques.english.sums.cues import ASKS_A_QUANTITY
from tools.techniques.shared.grammar import string_pattern

_LONGEST_READ = 4_000
_FEW_WORDS = 6
_ASKS_FOR_STEPS = re.compile(
    r"(?i)\b(?:work out|calculate|compute|add|subtract|multiply|sort|convert|step 1)\b"
)
_ASKS_FOR_ORDER = re.compile(r"(?i)\b(?:sort|arrange|rank|alphabetical|in (?:\w+ )?order|order (?:the|from))")
_ASKS_FOR_PROSE = re.compile(r"(?i)\W*(?:please )?(?:write|describe|summari[sz]e|suggest|invent|compose)\b")
_BRANCHES = re.compile(r"(?i)\b(?:otherwise|(?<!thing )(?<!body )else|if not)\b")


@condition
def needs_working(task: Task) -> bool:
    """Rules of form on a task that has something to work out."""
    text = task.without_rules(task.prompt[-_LONGEST_READ:])
    asks = _ASKS_FOR_STEPS.search(text) or ASKS_A_QUANTITY.search(text)
    return bool(task.constraints and asks) and len(unsigned_numbers(text, task.locale)) > 1


@condition(name="fixed_form")
def has_fixed_form(task: Task) -> bool:
    """The reply is one of some options, or one line of a set pattern."""
    return any(
        rule.kind == "one_of" or (rule.kind == "pattern" and string_pattern(rule.text))
        for rule in task.constraints
    )


@condition(name="terse")
def is_terse(task: Task) -> bool:
    """Rules that leave no room to think in the reply. A slogan is short too, but needs no thinking out."""
    short = any(rule.kind == "words" and 0 < (rule.max or 0) <= _FEW_WORDS for rule in task.constraints)
    return has_fixed_form(task) or (short and not _ASKS_FOR_PROSE.match(task.prompt))


@condition
def asks_for_order(task: Task) -> bool:
    return bool(task.constraints and _ASKS_FOR_ORDER.search(task.without_rules(task.prompt[:_LONGEST_READ])))


@condition
def has_branches(task: Task) -> bool:
    return bool(_BRANCHES.search(task.prompt[:_LONGEST_READ]))
