"""A short text with aliases."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal

from pydantic import Field

from core.protocols.task import Score, Task
from core.text.answers import plain, stated_answer, undressed
from core.text.measure import folded, sentences
from tasksets.scorers.base import right, shown, wrong
from tasksets.scorers.reading import (
    HedgeError,
    ReadGold,
    UnclearError,
    as_one_list,
    conclusion,
    strays,
    verdict,
)
from tasksets.scorers.vocabulary import EMPTY_WORDS, content_words, new_words, question_of

# Scripts written without spaces have no word boundary to look for.
# The others are listed, since Python takes as long to compile a range as it has characters.
_LETTER = r"(?:(?-i:(?=[\x00-\u0dff\u10a0-\u137f\u1e00-\u1fff]))[^\W_])"
_STROKED = str.maketrans("øØłŁđĐıß’‐‑–", "oOlLdDis'---")
_DRESSING = " \n.!,;:\"'*_$"
_SEPARATOR = re.compile(r"[,/|;]|\b(?:or|and)\b")
_PROMPT_CHARS = 4_000
# Another name for the same thing: "nitrogen, or N2, is" and "nitrogen (or N2)".
_APPOSITION = re.compile(
    r", or ([^,]{1,40}),(?! (?:or|and)\b)|\(or ([^()]{1,40})\)|,? or ([^,]{1,40}?),? (?:as \w+|for short)"
)


def unaccented(text: str) -> str:
    """Only accents on Latin letters go, since marks in other scripts tell words apart."""
    split = unicodedata.normalize("NFKD", text.replace("ß", "ss").translate(_STROKED))
    return unicodedata.normalize("NFC", re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", split))


def any_of(names: Iterable[str], *, plural: bool = False) -> re.Pattern[str]:
    """Any of the names as whole words, the longest first, whatever their case, hyphens and spacing."""
    patterns = []
    for name in sorted(names, key=len, reverse=True):
        bare = unaccented(folded(plain(name, exact=True))).strip(_DRESSING)
        name = re.sub(r"^(?:the|an?) (?=\w)", "", bare) or name
        pieces = re.findall(r"-?\d+(?:[.,]\d+)*|, |[^\s\d,.'-]+", re.sub(r"(?<=\w)-", " ", name)) or [name]
        # A word may gain a hyphen but no space, or "I ran" would be Iran.
        spelt = ["-?".join(one) if one.isalpha() else re.escape(one) for one in pieces]
        body = spelt[0]
        for (before, piece), pattern in zip(pairwise(pieces), spelt[1:], strict=True):
            # Digits may not run together: 1 2 is not 12.
            least = int(before[-1].isdigit() and piece[0].isdigit())
            gap = rf"[\s,.'_-]{{{least},2}}"
            body += r"(?:[\s,_]{1,2}and|(?=\W|_))" if piece == ", " else gap + pattern
        body += "s?" * bool(plural and re.search("[a-z]{4}$", name))
        opening = f"(?<!{_LETTER})" if re.match(_LETTER, name[0]) else ""
        closing = rf"(?!{_LETTER}|[+#]|\.\d)" if re.match(_LETTER, name[-1]) else ""
        patterns.append(opening + body + closing)
    return re.compile("|".join(patterns) or "(?!)", re.I)


def _listed_with(gold: re.Pattern[str], prompt: str, *, proper: bool) -> list[str]:
    """Where the prompt names the gold, the words beside it, which a reply may choose instead."""
    found: list[str] = []
    for sentence in filter(gold.search, re.split(r"[.?!\n]\s*", as_one_list(prompt[-_PROMPT_CHARS:]))):
        pieces = [re.findall(r"[\w-]+", piece) for piece in _SEPARATOR.split(sentence)]
        pieces = [[word for word in piece if word.lower() not in EMPTY_WORDS] for piece in pieces]
        for before, after in pairwise(pieces):
            found += before[-1:] + after[:1]
    if proper and gold.search(prompt):
        names = re.findall(r"\b[A-Z]\w+", prompt[-_PROMPT_CHARS:])
        found += [name for name in names if name not in question_of(prompt)]
    return [word for word in dict.fromkeys(found) if not gold.fullmatch(word) and content_words(word)]


def _extended(clause: str, match: re.Match[str], prompt: str) -> bool:
    """Whether a word of the prompt makes the match a part of a longer name, as in South Sudan."""
    head, tail = clause[: match.start()], clause[match.end() :]
    before, after = re.search(rf"({_LETTER}+)[ -]$", head), re.match(rf"[ -]({_LETTER}+)", tail)
    if len(re.findall(r"[_ ]", match[0])) > 1:  # Beside a list, any word may be one item too many.
        beside = re.findall(r"\w+(?=,?[ _]$)", head) + re.findall(r"^,? (\w+)", tail)
        return bool(content_words(" ".join(beside)))
    if before and content_words(before[1]) and (before[1].istitle() or before[0] + match[0] in prompt):
        return True
    return bool(after and content_words(after[1]) and folded(match[0] + after[0]) in folded(prompt))


class TextGold(ReadGold):
    kind: Literal["text"] = "text"
    value: str = Field(min_length=1)
    aliases: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()
    """Wrong candidates. A conclusion that names one of them beside the gold is a hedge."""
    exact: bool = False
    """The answer must be the text and no more, apart from case and dressing."""

    def read(self, answer: str, task: Task) -> Score:
        names = [self.value, *self.aliases]
        given = stated_answer(answer) or answer
        passed = right(f"The answer is {shown(self.value)}, as expected.")
        failed = wrong(f"The answer is {shown(given)}; expected {shown(self.value)}.")
        if self.exact:
            forms = {undressed(text) or text.strip() for text in (given, answer)}
            return passed if forms & {undressed(name) or name for name in names} else failed
        answer, prompt = unaccented(answer), unaccented(task.prompt)
        gold = any_of(names, plural=self.value.islower())
        if len(items := self.value.split(", ")) > 1:
            answer = as_one_list(answer)
        if answer.strip() in names or gold.fullmatch(answer.strip(_DRESSING)):
            return passed
        if gold.search(plain(answer, exact=True)):
            return self._concluded(plain(answer, exact=True), prompt, gold)
        if len(items) > 1 and all(any_of([item]).search(answer) for item in items):
            if all(any_of([item]).search(prompt) for item in items) and not new_words(answer, prompt):
                return failed  # The items were given, so their order is the task.
            raise UnclearError("The reply has the items in another order or form.")
        named = answer if self.value.islower() else " ".join(re.findall(r"\b[A-Z]\w+", answer))
        said = set(content_words(" ".join(new_words(named, prompt))))
        if said and said <= set(content_words(self.value)):
            raise UnclearError("The reply has only a part of the answer, or another form of it.")
        return failed

    def _concluded(self, answer: str, prompt: str, gold: re.Pattern[str]) -> Score:
        rivals = [*self.rivals, *_listed_with(gold, prompt, proper=not self.value.islower())]
        known = any_of([self.value, *self.aliases, *rivals], plural=self.value.islower())

        # Where the answer is in the prompt, a reply may repeat what is said of it there without answering.
        asked = question_of(prompt) if gold.search(prompt) else prompt

        def find(clause: str) -> list[str]:
            """The names that we know of, or else the word by which the clause names something else."""
            others = new_words(clause, prompt)
            if names := known.findall(clause):
                return names
            if len(others) == 1 or (others and folded(clause).rstrip(_DRESSING).endswith(others[-1])):
                return re.findall(rf"(?i)\b{others[-1]}\b", clause)
            return []

        # A name becomes one word, so that "J. K. Rowling" ends no sentence and "Ask Not" denies nothing.
        answer = known.sub(lambda name: re.sub(r"[\s.,']+(?=\D)", "_", name[0]), answer)
        # An opening "Category: billing" is an answer, whatever is mentioned after it.
        label, colon, opening = sentences(answer)[0].rpartition(":")
        is_named = known.fullmatch(opening.strip(_DRESSING))
        if is_named and colon and not new_words(label, prompt) and len(label.split()) == 1:
            answer = "Answer:" + answer.partition(":")[2].replace("\n", "\n\n", 1)
        clause, doubt = conclusion(answer, prompt, find)
        clause = _APPOSITION.sub(lambda aside: aside[0] if known.search(aside[0]) else "", clause)
        matches, around = list(known.finditer(clause)), known.sub(" ", clause.partition(", which ")[0])
        if not matches:
            raise UnclearError("The reply names the answer, but seems to conclude otherwise.")
        if new_words(around, prompt) and re.search(r"\bor\b", around):
            raise HedgeError("The reply offers several answers.")
        if any(_extended(clause, match, prompt) for match in matches if gold.fullmatch(match[0])):
            doubt = "It may be a part of a longer name."
        short = is_named or (content_words(opening) and len(opening.split()) <= (3 if colon else 1))
        if short and not gold.search(opening) and gold.search(clause):
            doubt = f"The reply opens with {shown(opening.strip())}."
        given = [self.value if gold.fullmatch(match[0]) else match[0] for match in matches]
        matched: list[bool | None] = [one == self.value for one in given]
        return verdict(matched, given, self.value, clause, doubt or strays(around, asked))

    def example(self) -> str:
        return self.value

    def near_misses(self) -> list[str]:
        other = self.rivals[0] if self.rivals else "something else"
        return [other, f"{self.value} or {other}", f"It is not {self.value}."]
