"""Earlier readings: reused for a sentence that differs only in names and numbers, or shown as examples."""

import ast
from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import Protocol

from core.text.numbers import number_text
from tools.techniques.procedure.updates import names_in, parse, written
from tools.techniques.shared.words import Words, is_number, mentioned, name_words, sentence_words

_IMPLIED = {"0", "1", "2"}
"""Words such as "empty", "another" and "half" give these, so they may match a sentence's number by chance."""
_MOST_EXAMPLES = 2
_LEAST_LIKENESS = 0.3


class Reading(Protocol):
    @property
    def sentence(self) -> str: ...

    @property
    def update(self) -> str: ...


def reused(sentence: str, kept: Sequence[Reading], names: Collection[str], locale: str) -> str | None:
    """The update of the last reading that fits the sentence, as it reads there."""
    words = sentence_words(sentence, locale)
    slots = {word for name in names for word in name_words(name)}
    for event in reversed(kept):
        old = sentence_words(event.sentence, locale)
        if _same_but_for(slots, old, words) and (update := _carried_over(event.update, old, words, names)):
            return update
    return None


def examples(sentence: str, kept: Sequence[Reading], names: Collection[str], locale: str) -> list[Reading]:
    """The few resolved doubts whose wording is most like the sentence's, the likest last."""
    slots = {word for name in names for word in name_words(name)}

    def wording(text: str) -> set[str]:
        return {word for word in sentence_words(text, locale) if word.isalpha()} - slots

    def likeness(event: Reading) -> float:
        other = wording(event.sentence)
        return len(own & other) / (len(own | other) or 1)

    own = wording(sentence)
    alike = [event for event in kept if likeness(event) >= _LEAST_LIKENESS]
    return sorted(alike, key=likeness)[-_MOST_EXAMPLES:]


def _same_but_for(slots: set[str], old: Words, new: Words) -> bool:
    return len(old) == len(new) and all(
        a == b or (is_number(a) and is_number(b)) or (a in slots and b in slots)
        for a, b in zip(old, new, strict=True)
    )


def _carried_over(update: str, old: Words, new: Words, names: Collection[str]) -> str | None:
    """The update with the new sentence's names and numbers, or None wherever that would be a guess."""
    tree = parse(update)
    named = names_in(tree, names)
    numbers = [
        (node, number_text(Fraction(repr(node.value))))
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and type(node.value) in (int, float)
    ]
    if not named:
        return update
    # A name that the sentence does not give came from its context, as for "she".
    if len(names) > 1 and not {node.id for node in named} <= set(mentioned(names, old)):
        return None
    in_names = {word for node in named for word in name_words(node.id)}
    amounts = {amount for _, amount in numbers}
    pairs = set(zip(map(_plain, old), map(_plain, new), strict=True))
    used = {(a, b) for a, b in pairs if a in in_names | amounts}
    swaps = dict(used)
    unused = {a for a, b in pairs - used if a != b and is_number(a)}
    if (
        len(swaps) < len(used)  # One word stood for two things.
        or any(a != b and a in amounts and a in in_names | _IMPLIED for a, b in used)
        or (unused and amounts - swaps.keys() - {"0"})  # The model may have worked an amount out of them.
    ):
        return None
    by_words = {name_words(name): name for name in names}
    for node in named:
        if not (name := by_words.get(tuple(swaps.get(word, word) for word in name_words(node.id)))):
            return None
        node.id = name
    for constant, amount in numbers:
        text = swaps.get(amount, amount)
        constant.value = float(text) if "." in text else int(text)
    return written(tree)


def _plain(word: str) -> str:
    """12.50 as 12.5, which is how an update has it."""
    return word.rstrip("0").rstrip(".") if is_number(word) and "." in word else word
