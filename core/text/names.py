"""The one reader of names, which it finds by their shape and with no model."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

_LETTER = r"[\p{Ll}\p{Lu}\p{M}]"
_CAPITALISED = rf"\p{{Lu}}(?:{_LETTER}|\d|-(?=[\p{{Lu}}\d])|['’](?=\p{{Lu}}))*+"
_PHRASE = rf"(?<!{_LETTER}|\d){_CAPITALISED}(?:\s(?:(?:van|von|de|da|del) )?{_CAPITALISED})*+"
_NAME = regex.compile(rf"{_PHRASE}|[\p{{Katakana}}ー]{{3,}}")
_NAME_OR_CODE = regex.compile(
    rf"{_PHRASE}(?: \d{{1,3}}\b(?![.,]\d))?|(?<!{_LETTER}|\d)[a-z]++[-_]?\d[a-z\d]*+|[\p{{Katakana}}ー]{{3,}}"
)
_LOWER_CASE = regex.compile(r"\b\p{Ll}+\b")
_OPENING = regex.compile(r"(?<=(?:^|[.!?:]\s|\n)\W{0,2})")
_NO_NAME = regex.compile(
    "(?i)the|an?|i|it|its|he|she|we|you|they|his|her|our|their|this|that|these|those|there|in|on|at|by|for"
    "|from|to|of|with|as|and|but|if|when|while|after|before|since|each|every|all|no|some|however|then|who"
    "|one|both|most|only|half|source"
    "|according|what|which|where|how|is|was|mrs?|ms|dr|prof|der|die|das|eine?|os?|el|la|le"
)


class Name(NamedTuple):
    text: str
    opens: bool
    """It is one word at the start of a sentence, where any word has a capital."""


def find_names(text: str, *, codes: bool = False) -> Iterator[Name]:
    """Every capitalised phrase, without a leading "The" or the like. `codes` adds Gate 7 and srv-12."""
    for match in (_NAME_OR_CODE if codes else _NAME).finditer(text):
        words = match[0].split()
        alone = len(words) == 1
        while words and _NO_NAME.fullmatch(words[0]):
            del words[0]
        name = " ".join(words)
        if len(name) > 1 and not name.isdigit():
            yield Name(name, alone and _OPENING.match(text, match.start()) is not None)


def names_in(text: str) -> list[str]:
    """The sure names. A lone word that opens a sentence counts only if it has its capital elsewhere."""
    found = list(find_names(text))
    inside = {word for name in found if not name.opens for word in name.text.split()[:1]}
    return [name.text for name in found if not name.opens or name.text in inside]


def opening_names(text: str) -> list[str]:
    """Words that may be names, as they open a sentence and are nowhere in lower case. Plurals are none."""
    common = lower_case_words(text)
    found = (name.text for name in find_names(text) if name.opens)
    return [word for word in found if word.lower() not in common and len(word) > 2 and word[-1] != "s"]


def lower_case_words(text: str) -> set[str]:
    return set(_LOWER_CASE.findall(text))
