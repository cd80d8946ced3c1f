"""From text in any script to the terms that are indexed."""

import functools
import unicodedata

import regex

# Scripts that have no spaces between words, and Korean, which joins particles to them.
_JOINED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_TERM = regex.compile(
    rf"(?V1)([{_JOINED}]+)|(\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+\.\d+|[[\p{{L}}\p{{N}}\p{{M}}]--[{_JOINED}]]+)(?:['’]s\b)?"
)
_ACCENT = regex.compile(r"[\u0300-\u036f]")
_WORD_BY_ITSELF = regex.compile(r"\p{Han}|^\p{Hangul}")


def tokenize(text: str) -> list[str]:
    """Words without case, accents or English endings; pairs of characters in Chinese, Japanese and Korean."""
    terms: list[str] = []
    for joined, word in _TERM.findall(unicodedata.normalize("NFKC", text).casefold()):
        if word:
            terms.append(_stem(word))
        elif len(joined) == 1:
            terms.append(joined)
        else:
            terms += (joined[at : at + 2] for at in range(len(joined) - 1))
            terms += _WORD_BY_ITSELF.findall(joined)
    return terms


@functools.lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    if not word.isascii():
        word = _ACCENT.sub("", unicodedata.normalize("NFD", word)).replace("đ", "d") or word
    if not word.isalpha():
        return word.replace(",", "")
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    for ending in ("ing", "ed", "e"):
        stem = word.removesuffix(ending)
        if stem != word and len(stem) >= 3:
            doubled = ending != "e" and len(stem) > 3 and stem[-1] == stem[-2] and stem[-1] in "bdgmnprt"
            return stem[:-1] if doubled else stem
    return word
