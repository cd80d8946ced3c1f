"""A short text with aliases, and a choice among options."""

import re
from collections.abc import Iterable
from typing import Literal, Self

from pydantic import Field, model_validator

from core.constraints.measure import folded, occurrences, sentences
from core.protocols.task import Score, Task
from core.text.answers import normal_text, plain, stated_answer, undressed
from tasksets.scorers.base import BaseGold, right, shown, wrong

_DOUBT = re.compile(r"\b(?:or|either|maybe|perhaps|possibly|might|cannot|can't|unable|unsure|don't know)\b")
_DENIAL = r"(?:\b(?:not|never|neither|nor|rather than|instead of)|n't)(?: (?:be|in|at|on|by|the|an?))* "
_FILLERS = ("", "so", "yes", "well", "sure", "therefore", "thus", "hence", "clearly", "of course")
_REASON = re.compile(r"\b(?:because|since)\b")
_LABEL = re.compile(r"\(([A-Za-z])\)|\b(?:[Oo]ption|[Cc]hoice) ([A-Z])\b|(?<![\w'(])([A-Z])(?:\)|[.:]?$)")
_ONLY_LABELS = re.compile(r"(?:\(?[a-z]\)?(?:[,/. ]{1,3}(?:or |and )?|$))+")


def _conclusions(answer: str) -> list[str]:
    """Where to look for the final answer, best place first."""
    stated = stated_answer(answer)
    text = plain(stated or answer)
    parts = sentences(text)
    # Short lines are a list of candidates and an afterthought is a hedge, so both are read whole.
    if all(len(part.split()) <= 3 for part in parts) or any(_DOUBT.match(folded(part)) for part in parts):
        return ["\n".join(parts)]
    return parts[:1] if stated else list(dict.fromkeys([parts[-1], parts[0]]))


def _asserted(names: Iterable[str], sentence: str) -> set[str]:
    """The names that a sentence holds and does not deny. A name inside a longer one does not count."""
    text, held = folded(sentence), set()
    for name in sorted(names, key=len, reverse=True):
        phrase = normal_text(name) or folded(name)
        if occurrences(phrase, text):
            escaped = re.escape(phrase)
            if not re.search(rf"{_DENIAL}{escaped}|{escaped} (?:is|was) (?:wrong|incorrect|not\b)", text):
                held.add(name)
            text = re.sub(rf"(?<!\w){escaped}(?!\w)", "¦", text)
    return held


def _claims(names: list[str], sentence: str) -> set[str]:
    """As `_asserted`, but the reason for an answer may name others."""
    return _asserted(names, _REASON.split(sentence)[0]) or _asserted(names, sentence)


class TextGold(BaseGold):
    kind: Literal["text"] = "text"
    value: str = Field(min_length=1)
    aliases: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()
    """Wrong candidates. A conclusion that names one of them beside the gold is a hedge."""
    exact: bool = False
    """The answer must be the text and no more, apart from case and dressing."""

    def grade(self, answer: str, task: Task) -> Score:
        names = [self.value, *self.aliases]
        given = stated_answer(answer) or answer
        form = undressed if self.exact else normal_text
        if {form(name) or name for name in names} & {form(text) or text.strip() for text in (given, answer)}:
            return right(f"The answer is {shown(self.value)}, as expected.")
        for sentence in [] if self.exact else _conclusions(answer):
            claims = _claims([*names, *self.rivals], sentence)
            if claims and claims <= set(names) and not self._hedges(sentence, names):
                return right(f"The conclusion gives {shown(self.value)}, as expected.")
            if claims & set(names):
                return wrong(f"The answer offers several candidates; expected only {shown(self.value)}.")
            if claims or any(occurrences(name, sentence) for name in names) or _concludes(sentence):
                break
        return wrong(f"The answer is {shown(given)}; expected {shown(self.value)}.")

    @staticmethod
    def _hedges(sentence: str, names: list[str]) -> bool:
        rest = folded(sentence.replace("\n", ","))
        for name in sorted(names, key=len, reverse=True):
            rest = rest.replace(normal_text(name) or folded(name), "¦")
        items = [item.strip() for item in re.split(r"[,;/]| and ", rest)]
        others = [item for item in items if "¦" not in item and item.strip(".!") not in _FILLERS]
        # One comma may be a qualifier, as in "Paris, France".
        qualified = len(others) == 1 and "¦" in items[0] and "," in sentence
        listed = bool(others) and not qualified and all(len(item.split()) <= 2 for item in items)
        return listed or _DOUBT.search(rest) is not None

    def example(self) -> str:
        return self.value

    def near_misses(self) -> list[str]:
        other = self.rivals[0] if self.rivals else "something else"
        return [other, f"{self.value} or {other}", f"It is not {self.value}."]


def _concludes(sentence: str) -> bool:
    opening = r"^(?i:so|therefore|thus|hence|but|however|actually|no)\b"
    naming = r"\b(?:is|was|be|are)(?: [A-Z\d][\w-]{0,30}){1,3}\W?$"
    return re.search(f"{opening}|{naming}", sentence) is not None


class ChoiceGold(BaseGold):
    kind: Literal["choice"] = "choice"
    value: str = Field(min_length=1)
    """The label of the right option, such as `B` or `yes`."""
    options: dict[str, str]
    """Each label with its text, which may be empty. An answer may give either."""

    @model_validator(mode="after")
    def _is_an_option(self) -> Self:
        if self.value not in self.options:
            raise ValueError(f"the answer {self.value!r} is not among the options {', '.join(self.options)}")
        return self

    def _picked(self, sentence: str) -> set[str]:
        letters = {label.lower(): label for label in self.options if len(label) == 1 and label.isalpha()}
        if letters and _ONLY_LABELS.fullmatch(bare := normal_text("(" + sentence.lstrip("("))[:200]):
            return {letters.get(letter, letter) for letter in re.findall(r"\b[a-z]\b", bare)}
        names = {text: label for label, text in self.options.items() if text}
        for label in self.options:
            names[f"({label})" if label.lower() in letters else label] = label
        if "no" in names:
            sentence = re.sub(r"(?i)\bno (?!or\b|and\b|because\b)(?=\w)", "", sentence)
        if letters:
            sentence = re.sub(
                r"\b([A-Z])(?= or\b|,| is\b| because\b)|(?<=\bor )([A-Z])\b", r"(\1\2)", sentence
            )
            sentence = _LABEL.sub(r"(\1\2\3)", sentence)
        return {names[name] for name in _claims(list(names), sentence)}

    def grade(self, answer: str, task: Task) -> Score:
        given = plain(stated_answer(answer) or answer).strip()
        places = _conclusions(answer)
        # An answer that opens with its label, as in "B. The quail" or "No, it has no effect".
        opening = re.match(r"(\w+)[.,:] (?=\w+ \w)", given)
        label = next((o for o in self.options if opening and o.lower() == opening[1].lower()), None)
        if label and len(sentences(given)) <= 2 and not _DOUBT.search(folded(given)):
            places = [label]
        if len(re.findall(r"(?m)^\W{0,3}[A-Z][).] ", given)) > 1 and not _concludes(places[0]):
            places = [given if re.match(r"\W{0,3}[A-Z][).] ", given.splitlines()[-1]) else places[0]]
        picked = next(filter(None, map(self._picked, places)), set[str]())
        if picked == {self.value}:
            return right(f"The choice is {self.value}, as expected.")
        if len(picked) > 1:
            return wrong(f"The answer offers several options; expected only {self.value}.")
        return wrong(f"The choice is {picked.pop() if picked else 'missing'}; expected {self.value}.")

    def example(self) -> str:
        return self.value

    def near_misses(self) -> list[str]:
        others = [label for label in self.options if label != self.value]
        return [*others, *(f"{self.value} or {other}" for other in others[:1])]
