"""Whether a task is a word problem, as far as its wording and attachments show."""

import re

from core.plugins.declare import condition
from core.protocols.task import Task
from core.text.answers import numbers_in
from core.text.numbers import read_numbers

_LONGEST_READ = 4_000
_LARGE = 100
_MULTIPLE = re.compile(r"(?i)\b(?:half|twice)\b")
ASKS_A_QUANTITY = re.compile(
    r"(?i)\bhow (?:many|much|long|far|old|fast|tall|high|heavy)\b|\b(?:calculate|compute|work out)\b"
    r"|\b(?:what|find)\b[^.?]{0,40}\b(?:total|sum|cost|price|number|amount|average|difference|profit|balance"
    r"|salary|age|weight|speed|distance|area|percent)"
)


@condition(name="word_problem")
def is_word_problem(task: Task) -> bool:
    """A story with numbers in it that asks for another, and leaves the form of the reply open."""
    if task.constraints or task.documents or task.search_results or task.assertions or task.functions:
        return False
    text = task.prompt[-_LONGEST_READ:]
    if "```" in text or not ASKS_A_QUANTITY.search(text[-400:]):
        return False
    numbers = read_numbers(text.replace("/", "|"), task.locale, prose=True)
    return len(numbers) + len(_MULTIPLE.findall(text)) > 1


@condition(name="large_numbers")
def has_large_numbers(task: Task) -> bool:
    """Numbers that a small model cannot compute with. Round ones it can."""
    return any(abs(n) > _LARGE and n % 5 for n in numbers_in(task.prompt[-_LONGEST_READ:], task.locale))
