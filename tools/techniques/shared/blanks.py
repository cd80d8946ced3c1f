"""Turning a claim into a question: its name or number is blanked out, for a Critic to fill in blind."""

import re
from dataclasses import dataclass

from core.protocols.task import Task
from core.text.names import names_in
from core.text.numbers import number_text, unsigned_numbers, with_english_marks

names = names_in
BLANK = "____"
_COMPARISON = re.compile(
    r"\b(?:(?P<above>above|over|more than|after|later than|at least)"
    r"|below|under|less than|fewer than|before|earlier than|at most) (?=[$€£]?$)"
)


@dataclass(frozen=True)
class Blank:
    question: str
    """The claim with the blank in it."""
    value: str
    numeric: bool
    relation: str = "="
    """How the true value stands to `value`, if the claim holds: `=`, `>` or `<`."""


def source_of(task: Task) -> str:
    """What claims are held against. This and each claim are read with their numbers in English marks."""
    return with_english_marks(task.facts, task.locale)


def numbers(text: str) -> list[str]:
    return [number_text(number.value) for number in unsigned_numbers(text)]


def blank_for(claim: str, task: Task) -> Blank | None:
    return blank_out(with_english_marks(claim, task.locale), task.source)


def blank_out(claim: str, source: str) -> Blank | None:
    """The claim's last number, or else its last name, as a blank. None if it has neither."""
    if figures := unsigned_numbers(claim):
        before, after = claim[: figures[-1].start], claim[figures[-1].end :]
        relation = "="
        if comparison := _COMPARISON.search(before):
            before = before[: comparison.start()] + before[comparison.end() :]
            relation = ">" if comparison["above"] else "<"
        return Blank(before + BLANK + after, number_text(figures[-1].value), True, relation)
    known = [name for name in names_in(source) if re.search(rf"\b{name}\b", claim)]
    if not (found := [*names_in(claim), *known]):
        return None
    name = max(found, key=lambda name: (claim.rfind(name) + len(name), len(name)))
    before, _, after = claim.rpartition(name)
    return Blank(before + BLANK + after, name, False)
