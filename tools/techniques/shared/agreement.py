"""Whether a reply ends on a given short answer.

This reads prose, so it is a guess. A wrong "no" costs a call, and a wrong "yes" keeps the reply as it is.
"""

import re
from fractions import Fraction

from core.protocols.task import Task
from core.text.answers import answer_key, plain, same_answer, stated_answer
from core.text.numbers import read_numbers
from core.text.terms import tokenize

SHORT_CHARS = 300
_OPTION = re.compile(r"^ {0,3}\(?([A-Z])[).] +(\S.*)$", re.MULTILINE)
_LIST_NUMBER = re.compile(r"^\W{0,4}\d{1,3}[.)]\s", re.MULTILINE)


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


def ends_on(reply: str, short: str, task: Task) -> bool:
    paragraphs = [marked] if (marked := marked_answer(reply)) else re.split(r"\n\s*\n", reply.strip())
    options = options_of(task)
    if options and (letter := option_in(short, options)):
        return letter == option_in(paragraphs[-1], options)
    if sole_number(short, task.locale) is not None:
        # With no locale set, 70.000 may be either, and agreement with another route tells which.
        locales = [task.locale] if task.locale else ["", "de"]
        return any(same_answer(reply, short, locale, other_locale=task.locale) for locale in locales)
    if same_answer(reply, short, task.locale):
        return True
    wanted = _terms(short)
    # A list is often followed by a closing remark.
    return any(_holds(_terms(part), wanted) for part in paragraphs[-2 if len(wanted) > 2 else -1 :])


def sole_number(short: str, locale: str) -> Fraction | None:
    numbers = read_numbers(plain(short, exact=True), locale)
    return numbers[0].value if len(numbers) == 1 else None


def _terms(text: str) -> list[str]:
    return tokenize(_LIST_NUMBER.sub("", plain(text)))


def _holds(terms: list[str], part: list[str]) -> bool:
    return bool(part) and any(terms[at : at + len(part)] == part for at in range(len(terms) - len(part) + 1))
