"""Comparing sentences and names word by word, in any script and with no word list."""

import functools
import unicodedata
from collections import Counter
from collections.abc import Collection

import regex

from core.text.numbers import in_digits, spelt_numbers

Words = tuple[str, ...]

# Each sign counts, since +5 is not -5, and so does each character of a script that has no spaces.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}"
_WORD = regex.compile(rf"(?V1)\d+(?:\.\d+)?|[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+|[^\s_]")
_LONGEST_ENDING = 2
_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")


@functools.lru_cache(maxsize=50_000)
def name_words(name: str) -> Words:
    """The same for `north_bin`, `NorthBin` and `north bin`."""
    return tuple(_WORD.findall(_HUMP.sub(" ", unicodedata.normalize("NFKC", name)).casefold()))


@functools.lru_cache(maxsize=50_000)
def sentence_words(sentence: str, locale: str) -> Words:
    return name_words(in_digits(sentence, spelt_numbers(sentence, locale)))


def is_number(word: str) -> bool:
    return word[0].isdecimal()


def mentioned(names: Collection[str], words: Words) -> list[str]:
    """The names that are there in full, or of which more is there than of any like them."""
    present = {name: frozenset(name_words(name)).intersection(words) for name in names}
    shares = Counter(present.values())
    found = [
        name
        for name, share in present.items()
        if share == set(name_words(name))
        or (share and shares[share] == 1 and not any(share < other for other in shares))
    ]
    # "6 cars left level 3" has the words of `level_6`, but `level_3` has them in a row.
    in_a_row = [name for name in found if f" {' '.join(name_words(name))} " in f" {' '.join(words)} "]
    taken = {word for name in in_a_row for word in name_words(name)}
    return [name for name in found if name in in_a_row or not taken & present[name]]


def known_as(written: str, names: Collection[str]) -> str | None:
    """The name that is meant: the same words, or else the only name that holds them all."""
    if written in names:
        return written
    words = set(name_words(written))
    holding = [name for name in names if words <= set(name_words(name))]
    same = [name for name in holding if name_words(name) == name_words(written)]
    return same[0] if same else holding[0] if len(holding) == 1 else None


def meant_by(written: str, names: Collection[str], words: Words, common: Collection[str] = ()) -> str:
    """The name as the state or else the sentence spells it. A model drops endings, and adds words.

    `common` words go with every name, as "silo" may, and so tell none apart.
    """
    if name := known_as(written, names):
        return name
    spelt = "_".join(_with_ending(part, words) for part in written.split("_"))
    telling = set(name_words(spelt)).difference(common)
    own = telling.intersection(words) or telling
    within = [name for name in names if own and set(name_words(name)).difference(common) == own]
    return known_as(spelt, names) or (within[0] if len(within) == 1 else spelt)


def _with_ending(part: str, words: Words) -> str:
    stem = part.casefold()
    longer = {word for word in words if word.startswith(stem) and len(word) - len(stem) <= _LONGEST_ENDING}
    return part + longer.pop()[len(stem) :] if len(longer) == 1 and len(stem) > _LONGEST_ENDING else part
