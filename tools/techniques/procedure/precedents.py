"""Carrying a reading over to a sentence that differs only in names and numbers."""

import ast
from collections.abc import Collection
from contextlib import suppress
from fractions import Fraction

from core.text.numbers import number_text
from tools.techniques.procedure.updates import UpdateError, Values, changes, names_in, parse, written
from tools.techniques.shared.words import Words, is_number, mentioned, name_words, sentence_words

_IMPLIED = {"0", "1", "2"}
"""Words such as "empty", "another" and "half" give these, so they may match a sentence's number by chance."""


def wording(sentence: str, values: Values, locale: str) -> str:
    """The sentence without its names and numbers. Those that share this may share a reading."""
    slots = {word for name in (*values, *_holders(values)) for word in name_words(name)}
    words = sentence_words(sentence, locale)
    return " ".join("#" if is_number(word) else "_" if word in slots else word for word in words)


def carried(update: str, old: str, new: str, values: Values, locale: str) -> str | None:
    """One sentence's update as it reads for another of the same wording, if that is sure and can be done."""
    before, after = sentence_words(old, locale), sentence_words(new, locale)
    if len(before) != len(after):
        return None
    for names in filter(None, (values, _holders(values))):
        with suppress(UpdateError):
            if found := _carried_over(update, before, after, names):
                changes(found, values)
                return found
    return None


def likeness(one: str, other: str) -> float:
    """Of two wordings."""
    first, second = ({word for word in text.split() if word.isalpha()} for text in (one, other))
    return len(first & second) / (len(first | second) or 1)


def _holders(values: Values) -> list[str]:
    """Where the state is kept by thing, as in `hat = 'Kim'`, a swap names the values."""
    return [value.replace(" ", "_") for value in values.values() if isinstance(value, str)]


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
