"""A choice among options, by label or by text. Yes or no is one too."""

import re
from typing import Literal, Self

from pydantic import Field, model_validator

from core.protocols.task import Score, Task
from core.text.answers import plain, stated_answer
from core.text.measure import sentences
from tasksets.scorers.reading import HedgeError, ReadGold, conclusion, strays, verdict
from tasksets.scorers.text import any_of, unaccented
from tasksets.scorers.vocabulary import content_words

# A and I are also words: they are labels only where no noun or verb of their own follows.
_LETTER = (
    r"\(([A-Za-z])\)|(?i:\b(?:option|choice|letter) )([A-Z]|[b-z])\b"
    r"|(?<![\w'°-])(?!I[ '](?!is\b|or\b|and\b))(?:(?<=[a-z] )"
    r"|(?!A (?!(?:is|was|and|or|because|fits|seems|looks|has|would)\b)\w))"
    r"([A-Z])(?![\w'-]|\.\w)"
)
_LOWER_LETTER = re.compile(r"(?im)(^\W{0,9}|answer(?: is|:)\W{0,9})([a-z])(?=\W{0,9}$|\))")
_NO_AS_ADJECTIVE = re.compile(r"(?i)\bno (?!(?:or|and|because|since|as|it|that|the|they)\b)(?=\w)")
_LISTS_OPTION = re.compile(r"(?m)^\W{0,3}[A-Z][).] ")
_ENDING_CHARS = 2_000
_NEGATION = re.compile(r"\b(?:not|cannot)\b|n't")


class ChoiceGold(ReadGold):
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

    def _labelled(self, answer: str) -> str:
        """The reply with each option, however it is named, as its position in brackets."""
        labels = list(self.options)
        letters = {label.upper(): label for label in labels if len(label) == 1 and label.isalpha()}
        names = {text: label for label, text in self.options.items() if text and text.upper() not in letters}
        names |= {label: label for label in labels if label not in letters.values()}
        patterns = {any_of([name]): label for name, label in names.items()}

        def mark(label: str | None, written: str) -> str:
            return written if label is None else f"⟦{labels.index(label)}⟧"

        def by_name(match: re.Match[str]) -> str:
            near = (label for pattern, label in patterns.items() if pattern.fullmatch(match[0]))
            return mark(names.get(match[0]) or next(near, None), match[0])

        def by_letter(match: re.Match[str]) -> str:
            letter = match[match.lastindex or 0].upper()
            # A letter that is not on offer still makes "B or E" a hedge.
            unknown = "⟦⟧" if re.search(r"\bor $", match.string[: match.start()][-4:]) else match[0]
            return mark(letters.get(letter), unknown)

        text = plain(unaccented(answer), exact=True)
        if "no" in names:
            text = _NO_AS_ADJECTIVE.sub("any ", text)
        text = any_of(names).sub(by_name, text)
        if letters:
            text = _LOWER_LETTER.sub(lambda match: match[1] + match[2].upper(), text)
            text = re.sub(_LETTER, by_letter, text)
        # "B. The quail" and "(B) the quail" name one option once.
        return re.sub(r"(⟦\d+⟧)[.):, -]{1,3}(?i:the |an? )?\(?\1", r"\1", text)

    def _restated(self, answer: str, prompt: str) -> str:
        """Yes or no, where the reply says the question over as a statement."""
        questions = re.findall(r"[^.?!\n]{1,300}\?", prompt[-_ENDING_CHARS:])
        if not (questions and {"yes", "no"} == set(self.options)) or _NEGATION.search(questions[-1]):
            return ""
        said = [re.split(r",| because ", part)[0] for part in sentences(answer)]
        for part in said if len(said) <= 2 else ():
            if part[-1:] != "?" and content_words(_NEGATION.sub(" ", part)) == content_words(questions[-1]):
                return "no" if _NEGATION.search(part) else "yes"
        return ""

    def read(self, answer: str, task: Task) -> Score:
        labels = list(self.options)
        find = re.compile(r"⟦\d*⟧").findall
        text = self._labelled(answer)
        if not find(text) and (implied := self._restated(answer, task.prompt)):
            return verdict([implied == self.value], [implied], self.value)
        if len(_LISTS_OPTION.findall(answer)) > 1 and not stated_answer(answer):
            last = answer.strip().splitlines()[-1]
            if _LISTS_OPTION.match(last) and not re.search(r"(?i)\b(?:in)?correct|wrong", answer):
                raise HedgeError("The reply lists the options.")
        if re.search(r"\w[^.⟦]{0,80}⟦\d+⟧\W{0,3}(?:but|however|yet)\b[^⟦]*$", text[-_ENDING_CHARS:]):
            raise HedgeError("The reply takes its answer back.")
        # An opening "No," answers whatever the rest of its sentence denies.
        text = re.sub(
            r"^(\W*⟦\d+⟧)(?:[,:]| -|(?= (?:it|they|that)\b)) (?=(?!or\b|and\b|but\b)\w)", r"\1. ", text
        )
        clause, doubt = conclusion(text, task.prompt, find)
        marks = find(clause)
        if len(set(find(text))) == 1 and self._lettered:
            # With one option named, only the words that lead up to it can turn it down.
            lead, _, rest = clause.partition("⟦")
            clause = " ".join([*lead.split()[-2:], rest])
        elif not (self._lettered or stated_answer(text) or re.search(r"^\W*(?:\w+, )?⟦|⟧\W*$", text)):
            doubt = doubt or "It is said in passing."
        doubt = doubt or strays(clause.partition(", which ")[0], task.prompt)
        picked = [labels[int(mark[1:-1])] if mark[1:-1] else "another" for mark in marks]
        return verdict([label == self.value for label in picked], picked, self.value, clause, doubt)

    @property
    def form(self) -> str:
        return f"whichever of these it means: {', '.join(sorted(self.options))}"

    def offers(self, picked: str, answer: str, task: Task) -> bool:
        """A yes or no may be given in any words."""
        named = [set(re.findall(r"⟦\d+⟧", self._labelled(text))) for text in (picked, answer)]
        return not self._lettered or named[0] <= named[1]

    @property
    def _lettered(self) -> bool:
        return all(len(label) == 1 for label in self.options)

    def example(self) -> str:
        return self.value

    def near_misses(self) -> list[str]:
        others = [label for label in self.options if label != self.value]
        return [*others, *(f"{self.value} or {other}" for other in others[:1])]
