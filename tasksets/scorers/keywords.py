"""Keyword groups: on word boundaries, or by the original Gemento's substring rule."""

import re
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from core.protocols.task import Score, Task
from core.text.answers import plain, stated_answer
from core.text.measure import folded, occurrences
from core.text.patterns import Pattern, found, valid_pattern
from tasksets.scorers.base import BaseGold, right, shown, wrong

_CONCLUSION_CHARS = 200
_Group = Annotated[tuple[Annotated[str, StringConstraints(pattern=r"\S")], ...], Field(min_length=1)]


def _ungrouped(text: str) -> str:
    """3,060 and 3060 are the same keyword, and so are 9am and 9 am."""
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", plain(text))
    return re.sub(r"(?<=\d)(?=[^\W\d])", " ", text)


class KeywordsGold(BaseGold):
    kind: Literal["keywords"] = "keywords"
    groups: tuple[_Group, ...] = Field(min_length=1)
    """A group is found when all of its keywords are."""
    mode: Literal["all", "any", "lenient", "patterns"] = "all"
    """`all` scores the share of groups found, `any` needs one, and `lenient` is the original's score.
    `patterns` needs one group of regular expressions, found anywhere, as promptfoo's `contains` is."""
    negative_patterns: tuple[Pattern, ...] = ()
    conclusion_patterns: tuple[Pattern, ...] = ()
    reference: str | None = None

    def _missing(self, answer: str) -> list[tuple[str, ...]]:
        if self.mode == "patterns":
            return [g for g in self.groups if not all(found(valid_pattern(one), answer) for one in g)]
        if self.mode == "lenient":
            text = answer.lower()
            return [group for group in self.groups if not all(word.lower() in text for word in group)]
        text = folded(_ungrouped((stated_answer(answer) or answer) if self.mode == "any" else answer))
        groups = [[folded(_ungrouped(word)) for word in group] for group in self.groups]
        word = "(?:" + "|".join(re.escape(word) for group in groups for word in group) + ")"
        # A keyword that is denied, or offered beside something else, is not an answer.
        text = re.sub(rf"\b({word}),? or (?={word})", r"\1 ", text)
        text = re.sub(rf"\b(?:(?:not|or) \$?{word}|{word},? or)\b", "", text)
        pairs = zip(self.groups, groups, strict=True)
        return [group for group, words in pairs if not all(occurrences(word, text) for word in words)]

    def grade(self, answer: str, task: Task) -> Score:
        for pattern in self.negative_patterns:
            if found(pattern, answer, ignore_case=True):
                return wrong(f"The answer matches the negative pattern {shown(pattern)}.")
        ending = answer[-_CONCLUSION_CHARS:]
        concluded = any(found(pattern, ending, ignore_case=True) for pattern in self.conclusion_patterns)
        if self.conclusion_patterns and not concluded:
            return wrong("The answer does not end with the required conclusion.")
        missing = self._missing(answer)
        good = len(self.groups) - len(missing)
        reason = f"Found {good} of {len(self.groups)} keyword groups"
        if not missing or (good and self.mode in ("any", "patterns")):
            return right(f"{reason}.")
        names = ", ".join(shown(" + ".join(group)) for group in missing[:3])
        return Score(value=good / len(self.groups), reason=f"{reason}; missing {names}.")

    def example(self) -> str | None:
        return self.reference

    def near_misses(self) -> list[str]:
        words = (word for group in self.groups for word in group)
        return [" ".join(word + ("0" if word[-1].isdigit() else "zz") for word in words)]
