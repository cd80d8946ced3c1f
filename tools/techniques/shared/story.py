"""A task as a row of sentences to follow, and a question. Only punctuation and layout are read."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import regex

from core.protocols.task import Task
from core.text.numbers import in_digits, read_numbers
from core.text.sentences import sentences
from core.text.strings import QUESTION_MARKS
from tools.techniques.shared.words import is_number, name_words

_ASKS = regex.compile(rf"[{QUESTION_MARKS}]\W{{0,3}}$")
_ENDED = regex.compile(r"\p{Sentence_Terminal}\W{0,3}$")
_ITEM_MARK = regex.compile(r"^(?:[-*•]|\d{1,5}[.)])(?:\s+|$)")
_EDGE = 4
"""A question is looked for among this many sentences at each end."""
_WRAPPED_LINES = 3
"""A sentence on more lines than this is a list without full stops."""
MOST_EVENTS = 10_000
_FEWEST_EVENTS = 20  # A shorter story fits one program, which costs far less.
_SAMPLED = 60
_LONGEST_SOURCE = 2_000_000


class Story(NamedTuple):
    events: tuple[str, ...]
    question: str


def story_of(task: Task) -> Story:
    """With documents, they are the story and the prompt is the question."""
    return _story(task.prompt, tuple(document.text for document in task.documents), task.locale)


@functools.lru_cache(maxsize=16)
def _story(prompt: str, documents: tuple[str, ...], locale: str) -> Story:
    if documents:
        told, question = [one for text in documents for one in sentences(text)], prompt
    else:
        told, question = _without_question(sentences(prompt))
    events = (event for sentence in told for event in _events(sentence))
    return Story(tuple(in_digits(event, read_numbers(event, locale)) for event in events), question)


def _without_question(told: list[str]) -> tuple[list[str], str]:
    asking = [place for place, sentence in enumerate(told) if _ASKS.search(sentence)]
    end = next((place for place in asking if place >= max(len(told) - _EDGE, 1)), len(told))
    # A text of whole sentences that ends in an unfinished one leaves that for the reader to complete.
    if not asking and len(told) > _EDGE and _ENDED.search(told[-2]) and not _ENDED.search(told[-1]):
        end -= 1
    early = [place for place in asking if place < min(_EDGE, end)]
    question = " ".join((*(told[place] for place in early), *told[end:]))
    return [sentence for place, sentence in enumerate(told[:end]) if place not in early], question


def _events(sentence: str) -> Iterator[str]:
    lines = sentence.splitlines()
    for part in lines if len(lines) > _WRAPPED_LINES else [sentence]:
        event = _ITEM_MARK.sub("", " ".join(part.split()))
        if any(sign.isalnum() for sign in event):
            yield event


def many_events(task: Task) -> bool:
    """Many sentences, most with a number or largely in words already used. It is only a reason to ask."""
    # Several documents are rarely one row of events, and asking costs a call.
    if task.documents[1:] or any(len(document.text) > _LONGEST_SOURCE for document in task.documents):
        return False
    events = story_of(task).events
    return _FEWEST_EVENTS <= len(events) <= MOST_EVENTS and _repetitive(events[:_SAMPLED])


@functools.lru_cache(maxsize=16)
def _repetitive(events: tuple[str, ...]) -> bool:
    seen: set[str] = set()
    alike = 0
    for event in events:
        words = {word for word in name_words(event) if word[0].isalnum()}
        alike += any(map(is_number, words)) or 2 * len(words & seen) >= len(words)
        seen |= words
    return 2 * alike > len(events)
