"""Exact match and token F1, as the authors of SQuAD, HotpotQA and MuSiQue compute them."""

import re
import string
from collections import Counter
from typing import ClassVar, Literal

from core.protocols.task import Score, Task
from core.text.answers import stated_answer
from tasksets.scorers.base import BaseGold, shown

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
# HotpotQA gives no partial credit where either side is one of these.
_ALL_OR_NOTHING = (["yes"], ["no"], ["noanswer"])
# SQuAD 2.0 expects an empty prediction where there is no answer. A chat model says so in words.
_ABSTENTIONS = (["unanswerable"], ["no", "answer"], ["noanswer"])


def _tokens(text: str) -> list[str]:
    return re.sub(r"\b(?:an?|the)\b", " ", text.lower().translate(_NO_PUNCTUATION)).split()


class OverlapGold(BaseGold):
    published: ClassVar[bool] = True
    kind: Literal["squad", "hotpotqa", "musique"]
    value: str
    """Empty where the passage does not answer the question."""
    aliases: tuple[str, ...] = ()

    def _f1(self, given: list[str], expected: list[str]) -> float:
        if self.kind == "hotpotqa":
            if not given or (given != expected and (given in _ALL_OR_NOTHING or expected in _ALL_OR_NOTHING)):
                return 0
        elif given == expected:
            return 1
        return 2 * (Counter(given) & Counter(expected)).total() / (len(given) + len(expected))

    def grade(self, answer: str, task: Task) -> Score:
        prediction = stated_answer(answer) or answer
        given = _tokens(prediction)
        accepted = [_tokens(text) for text in (self.value, *self.aliases)]
        if not self.value and given in _ABSTENTIONS:
            given = []
        # A run that gave no reply has not abstained.
        replied = bool(answer.strip())
        exact = float(replied and given in accepted)
        f1 = max(self._f1(given, expected) for expected in accepted) if replied else 0
        # A model that answers in a sentence loses F1 by its length alone. Quoted sources do not count.
        whole = f" {' '.join(given)} "
        holds = exact or float(any(one and f" {' '.join(one)} " in whole for one in accepted))
        outcome = "matches" if exact else "does not match"
        reason = f"{shown(prediction)} {outcome} {shown(self.example())}. Token F1 is {f1:.2f}."
        measures = {"exact_match": (exact,), "f1": (f1,), "holds_the_answer": (holds,)}
        return Score(value=exact, reason=reason, measures=measures)

    def example(self) -> str:
        return self.value or "unanswerable"

    def near_misses(self) -> list[str]:
        return [f"{self.example()} or something else"]
