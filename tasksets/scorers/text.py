"""A short text with aliases."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal

from pydantic import Field

from core.protocols.task import Score, Task
from core.text.answers import plain, stated_answer, undressed
from core.text.measure import folded
from tasksets.scorers.base import right, shown, wrong
from tasksets.scorers.reading import EMPTY_WORDS, ReadGold, UnclearError, conclusion, content_words

# Scripts written without spaces have no word boundary to look for.
_LETTER = r"[^\W_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_STROKED = str.maketrans("øØłŁđĐıß’‐‑–", "oOlLdDis'---")
_DRESSING = " \n.!,;:\"'*_$"
_ARTICLE = r"(?:(?i:the|an?) )?"
_NAMES = re.compile(r"(?i)\b(?:is|was|are|were|be|it's)\b")
_PLACED = re.compile(rf"\b(?:in|on|of|at|by|near|from|than|for|with) {_ARTICLE}\w+(?: [A-Z]\w+)*")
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
        name = (
            re.sub(r"^(?:the|an?) (?=\w)", "", unaccented(folded(plain(name, exact=True))).strip(_DRESSING))
            or name
        )
        pieces = re.findall(r"-?\d+(?:[.,]\d+)*|, |[^\s\d,.'-]+", re.sub(r"(?<=\w)-", " ", name)) or [name]
        # A word may gain a hyphen but no space, or "I ran" would be Iran.
        spelt = [
            "-?".join(map(re.escape, piece)) if piece.isalpha() else re.escape(piece) for piece in pieces
        ]
        body = spelt[0]
        for (before, piece), pattern in zip(pairwise(pieces), spelt[1:], strict=True):
            # Digits may not run together: 1 2 is not 12.
            least = int(before[-1].isdigit() and piece[0].isdigit())
            gap = rf"[\s,.'_-]{{{least},2}}"
            body += r"(?:[\s,_]{1,2}and|(?=\W|_))" if piece == ", " else gap + pattern
        body += "s?" * bool(plural and re.search("[a-z]{4}$", name))
        edges = [re.match(_LETTER, end) for end in (name[0], name[-1])]
        patterns.append(
            f"(?<!{_LETTER})" * bool(edges[0]) + body + rf"(?!{_LETTER}|[+#]|\.\d)" * bool(edges[1])
        )
    return re.compile("|".join(patterns) or "(?!)", re.I)


def _extended(clause: str, match: re.Match[str], proper: bool, prompt: str) -> bool:
    """Whether a word beside the match makes it a part of a longer name, as in Papua New Guinea."""
    before = re.search(rf"({_LETTER}+)[ -]$", clause[: match.start()])
    after = re.match(rf"(?: of(?: the)?(?= [A-Z]))?[ -]({_LETTER}+)", clause[match.end() :])
    asked = set(content_words(prompt))
    for side in filter(None, (before, after)):
        word, whole = side[1], side[0] + match[0] if side is before else match[0] + side[0]
        if word.lower() in EMPTY_WORDS or (
            "-" not in side[0] and proper and word.islower() and not match[0].islower()
        ):
            continue
        is_verb = word.islower() and word.endswith(("s", "ed")) and "-" not in side[0]
        # A word of the question may follow a name, as in "the Nile River", but "South Sudan" is another name.
        repeats = set(content_words(word)) <= asked and not (proper and side is before and word[0].isupper())
        if whole.lower() in prompt.lower() or not (is_verb or repeats):
            return True
    return False


def _listed(clause: str, match: re.Match[str], gold: str) -> bool:
    """Whether the match is one item among others. One comma may add a place, as in "Paris, France"."""
    before, after = clause[: match.start()], clause[match.end() :]
    if re.search(rf"(?:\bor|\band|[/&]) ?{_ARTICLE}$", before) or re.match(r"\W{0,3}(?:or\b|[/&])", after):
        return True
    # Where the gold is itself a list, any neighbour is one item too many.
    is_list = gold.count(",") > 1 or (gold.islower() and ("," in gold or gold.count(" ") > 2))
    if is_list and (re.search(r"\w, $", before) or re.match(r",? (?!is\b|are\b|in\b)\w", after)):
        return True
    item = rf"{_ARTICLE}[\w'-]+(?: [\w'-]+)?"
    previous = re.search(rf"(?:^|[,:] |\b(?:is|are|be) )({item}), {_ARTICLE}$", before)
    if previous and content_words(previous[1]) and not re.match(r" \w", after):
        return True
    following = re.match(
        rf"(?:, {item})*,? and {_ARTICLE}(\w+)|, {item},? (?:or (\w+)|(?<=, ){item}\W*$)", after
    )
    return following is not None and (following[1] or "").lower() not in EMPTY_WORDS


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
        answer, prompt, gold = (
            unaccented(answer),
            unaccented(task.prompt),
            any_of(names, plural=self.value.islower()),
        )
        if answer.strip() in names or gold.fullmatch(answer.strip(_DRESSING)):
            return passed
        if not gold.search(plain(answer, exact=True)):
            items = self.value.split(", ")
            if len(items) > 1 and all(any_of([item]).search(answer) for item in items):
                raise UnclearError("The reply has the items in another order or form.")
            return failed
        return passed if self._concluded(answer, prompt, gold) else failed

    def _concluded(self, answer: str, prompt: str, gold: re.Pattern[str]) -> bool:
        known = any_of([self.value, *self.aliases, *self.rivals], plural=self.value.islower())
        proper, asked = not self.value.islower(), set(content_words(prompt))

        def others(clause: str) -> list[str]:
            words = re.findall(r"\w+", _PLACED.sub("", clause))
            return [w for w in words if set(content_words(w)) - asked and not (proper and w.islower())]

        def find(clause: str) -> list[str]:
            """The names that we know of, or else the word by which the clause names something else."""
            found = known.findall(clause)
            names = _NAMES.search(clause) or len(content_words(clause)) == 1
            return found or (others(clause)[-1:] if names else [])

        # A name becomes one word, so that "J. K. Rowling" ends no sentence and "Ask Not" denies nothing.
        answer = known.sub(lambda name: re.sub(r"[\s.,']+(?=\D)", "_", name[0]), plain(answer, exact=True))
        clause = _APPOSITION.sub(r"; \1\2\3;", conclusion(answer, prompt, find))
        matches = list(known.finditer(clause))
        ours = [match for match in matches if gold.fullmatch(match[0])]
        if not ours:
            if matches or stated_answer(answer):
                return False
            raise UnclearError("The reply names the answer, but seems to conclude otherwise.")
        aliases_only = len(ours) > 1 and not content_words(gold.sub("", clause))
        if len(ours) < len(matches) or (_listed(clause, ours[0], self.value) and not aliases_only):
            raise UnclearError("The reply offers several answers.")
        if proper and not known.search(_PLACED.sub("", clause)) and others(clause):
            raise UnclearError("The reply names the answer only in passing.")
        if all(_extended(clause, match, proper, prompt) for match in ours):
            raise UnclearError("The answer is there only as a part of a longer name.")
        return True

    def example(self) -> str:
        return self.value

    def near_misses(self) -> list[str]:
        other = self.rivals[0] if self.rivals else "something else"
        return [other, f"{self.value} or {other}", f"It is not {self.value}."]
