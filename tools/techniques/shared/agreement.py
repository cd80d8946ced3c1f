"""Whether a reply ends on a given short answer.

This reads prose, so it is a guess. A wrong "no" costs a call, and a wrong "yes" keeps the reply as it is.
"""

import functools
import re
from fractions import Fraction
from itertools import pairwise

from core.protocols.task import Task
from core.text.answers import answer_key, plain, same_answer, stated_answer
from core.text.numbers import read_numbers
from core.text.terms import tokenize

SHORT_CHARS = 300
_OPTION = re.compile(r"^ {0,3}\(?([A-Z])[).] +(\S.*)$", re.MULTILINE)
_LIST_NUMBER = re.compile(r"^\W{0,4}\d{1,3}[.)]\s", re.MULTILINE)
_IN_A_LIST = re.compile(r"[,;]\s*|\s*\n[-*•\s]*|,? [^\W\dx]{1,4} (?:[^\W\d] ?= ?)?")
_LONGEST_TASK = 4_000


def marked_answer(reply: str) -> str:
    """What a reply marks as its answer at its end. Further up, a mark is only part of an essay."""
    stated = stated_answer(reply) or ""
    return (
        stated if len(reply) - reply.rfind(stated) <= 2 * SHORT_CHARS and len(stated) <= SHORT_CHARS else ""
    )


def short_answer(reply: str) -> str:
    """The marked answer, or a reply that is short in itself. Empty for free text."""
    return marked_answer(reply) or (reply if len(reply) <= SHORT_CHARS else "")


def options_of(task: Task) -> dict[str, str]:
    """The task's lettered options, by letter."""
    options = dict(_OPTION.findall(task.prompt))
    return options if "A" in options and "B" in options else {}


def option_in(text: str, options: dict[str, str]) -> str | None:
    """The one option that a text names, by its letter or else by its words."""
    if (letter := answer_key(text).upper()) in options:
        return letter
    said = _terms(text)
    named = {letter: _terms(words) for letter, words in options.items() if _holds(said, _terms(words))}
    # "Left winger" names neither "left" nor "winger".
    whole = [
        key for key, own in named.items() if not any(own != t and _holds(t, own) for t in named.values())
    ]
    return whole[0] if len(whole) == 1 else None


def agree(one: str, other: str, task: Task) -> bool:
    return _agree(one, other, task.prompt, task.locale)


@functools.lru_cache(maxsize=256)  # A flow compares the same votes again at each step.
def _agree(one: str, other: str, prompt: str, locale: str) -> bool:
    task = Task(prompt=prompt, locale=locale)
    pairs = ((one, short_answer(other)), (other, short_answer(one)))
    return one == other or any(short and ends_on(reply, short, task) for reply, short in pairs)


def ends_on(reply: str, short: str, task: Task) -> bool:
    """Whether the whole of each answer is the same. The last of a list is not the list."""
    paragraphs = _conclusion(reply)
    options = options_of(task)
    if options and (letter := option_in(short, options)):
        return letter == option_in(paragraphs[-1], options)
    if sole_number(short, task.locale) is not None:
        # With no locale set, 70.000 may be either, and agreement with another route tells which.
        locales = [task.locale] if task.locale else ["", "de"]
        same = any(same_answer(reply, short, locale, other_locale=task.locale) for locale in locales)
        return same and not is_part_of(short, reply, task)
    if values := _values(short, task):
        if any(_gives(part, short, task) for part in paragraphs[-2:]):
            return True
        # A program may print its working too.
        if "\n" in short and set(values) <= set(_values(reply, task)):
            return ends_on(reply, short.rpartition("\n")[2], task)
        # A list of the reply that has these numbers has others too.
        if not any(map(str.isalpha, short)) and len(_closing_list(reply, task)) > len(values):
            return False
    if same_answer(reply, short, task.locale):
        return True
    wanted = _terms(short)
    # A list is often followed by a closing remark.
    return any(_holds(_terms(part), wanted) for part in paragraphs[-2 if len(wanted) > 2 else -1 :])


def is_part_of(short: str, reply: str, task: Task) -> bool:
    """Whether it is one number of the several that the reply ends on."""
    listed = _closing_list(reply, task)
    return len(listed) > 1 and sole_number(short, task.locale) in listed


def ends_on_a_number(reply: str, task: Task) -> bool:
    return not options_of(task) and bool(_values(_conclusion(reply)[-1], task))


def _conclusion(reply: str) -> list[str]:
    return [marked] if (marked := marked_answer(reply)) else re.split(r"\n\s*\n", reply.strip())


def _values(text: str, task: Task) -> list[Fraction]:
    return [number.value for number in read_numbers(_bare(text), task.locale)]


def _closing_list(reply: str, task: Task) -> list[Fraction]:
    """The last numbers, as far as only a comma, a line break or one short word parts them."""
    text = _bare(_conclusion(reply)[-1])
    numbers = read_numbers(text, task.locale)
    listed = [number.value for number in numbers[-1:]]
    for one, following in reversed(list(pairwise(numbers))):
        if not _IN_A_LIST.fullmatch(text, one.end, following.start):
            break
        listed.append(one.value)
    return listed[::-1]


def _gives(conclusion: str, short: str, task: Task) -> bool:
    """Whether it has these numbers in a row, no other but the task's, and any shared words in their order."""
    stated, wanted = _values(conclusion, task), _values(short, task)
    given, said = set(_values(task.prompt[-_LONGEST_TASK:], task)), _terms(conclusion)
    rest = iter(said)
    return all(term in rest for term in _terms(short) if term in said) and any(
        stated[at : at + len(wanted)] == wanted and given.issuperset(stated[:at] + stated[at + len(wanted) :])
        for at in range(len(stated))
    )


def _bare(text: str) -> str:
    return "\n".join(plain(line, exact=True) for line in _LIST_NUMBER.sub("", text).splitlines())


def sole_number(short: str, locale: str) -> Fraction | None:
    numbers = read_numbers(plain(short, exact=True), locale)
    return numbers[0].value if len(numbers) == 1 else None


def _terms(text: str) -> list[str]:
    return tokenize(_LIST_NUMBER.sub("", plain(text)))


def _holds(terms: list[str], part: list[str]) -> bool:
    return bool(part) and any(terms[at : at + len(part)] == part for at in range(len(terms) - len(part) + 1))
