"""An expression, equation, list, set, interval or matrix, compared by math-verify."""

import re
from typing import Literal

from pydantic import Field

from core.protocols.task import Score, Task
from core.text.answers import plain, stated_answer
from core.text.measure import occurrences
from tasksets.scorers.base import right, shown
from tasksets.scorers.equivalence import equivalent
from tasksets.scorers.formulas import formulas, latex, symbolic, trimmed
from tasksets.scorers.number import NumberGold, quantity
from tasksets.scorers.reading import HedgeError, ReadGold, as_one_list, conclusion, strays, verdict
from tasksets.scorers.text import TextGold

_MOST_CANDIDATES = 4
_LEADS_TO_RESULT = re.compile(r"\b(?:is|are|be|equals|gives|get|becomes|to|as)\b|: ")
_SIGNS = re.compile(
    r"\\[a-zA-Z{]|[\^√π∞=<>≤≥]|[\w)] ?[+*] ?[\w(]|\w - \w|^[(\[{].*,.*[)\]}]$|\d, ?-?\d|^-?\d+[a-z]\b"
    r"|\d/[a-z]|\b[a-z][-/]\d|\w\("
)
_DIGITS = re.compile(r"-?[\d.]+")
_BOUND = re.compile(r"\b(?:than|at least|at most)\b")


def is_formula(text: str) -> bool:
    """Whether a gold answer is mathematics, and not a word or a code such as B12, 007 or 555-0199."""
    text = plain(text, exact=True)
    return formulas(text) == [trimmed(text)] and _SIGNS.search(text) is not None


def _is_list(gold: str) -> bool:
    return "," in gold and not re.match(r"[(\[]|\\begin", gold)


class MathGold(ReadGold):
    kind: Literal["math"] = "math"
    value: str = Field(min_length=1)

    def read(self, answer: str, task: Task) -> Score:
        gold = plain(self.value, exact=True).strip("$ ")
        # In mathematics 2,7 is two numbers.
        if not re.search(r",(?!\d{3})", gold) and (found := quantity(gold)):
            return NumberGold(value=found[0], unit=found[1]).read(answer, task)
        if not formulas(gold) or re.fullmatch(r"\\(?:text\w*|mbox)\{[^{}]*\}", self.value):
            return TextGold(value=gold.strip("()") or gold).read(answer, task)
        if stated_answer(answer) == self.value and answer.rstrip("$. \n").endswith((self.value, "}")):
            return right(f"The answer is {shown(self.value)}, as expected.")
        gold = ", ".join(formulas(gold))
        # Line breaks inside a matrix or a display are not the ends of sentences.
        answer = re.sub(r"(?s)\\begin\{.{0,2000}?\\end\{", lambda block: " ".join(block[0].split()), answer)
        answer = re.sub(r" (?:[cmk]m|ft|units)(?:[²³]|\^\{?[23]\}?)", "", answer)
        answer = as_one_list(answer) if "," in gold else answer
        clause, doubt = conclusion(symbolic(answer), task.prompt, formulas, working=True)
        given = self._offered(clause, gold, task.prompt)[:_MOST_CANDIDATES]
        matches = [equivalent(latex(gold), latex(one)) for one in given]
        if _BOUND.search(clause):
            raise HedgeError("The reply gives a bound.")
        if matches == [False] and _is_list(gold) and _DIGITS.findall(given[0]) == _DIGITS.findall(gold):
            doubt = "It has the same numbers in another form."
        # math-verify takes a bare list for a set, which only roots written as such are known to be.
        if matches == [True] and _is_list(gold) and not re.search(r"[=±{]|\\pm", clause + gold[:2]):
            pairs = list(zip(gold.split(","), given[0].split(","), strict=False))
            if not all(equivalent(latex(ours), latex(theirs)) for ours, theirs in pairs):
                rearranged = all(occurrences(ours, task.prompt) for ours, _ in pairs)
                matches, doubt = [not rearranged], doubt if rearranged else "Its order is another."
        return verdict(matches, given, self.value, clause, doubt or strays(clause, task.prompt))

    @staticmethod
    def _offered(clause: str, gold: str, prompt: str) -> list[str]:
        ends = [lead.end() for lead in _LEADS_TO_RESULT.finditer(clause) if formulas(clause[lead.end() :])]
        found = formulas(clause[ends[-1] :] if ends and " or " not in clause else clause)
        if _is_list(gold):
            # "x = 2 or x = 3" is one answer where the gold is a list or a set.
            listed = re.sub(r"^\[((?:[^,\]]*,){2}[^\]]*)\]$", r"\1", ", ".join(found))
            return [listed if "=" in gold else re.sub(r"\b[a-z](?:_\{?\d\}?)? ?= ?", "", listed)]
        found = [one for one in found if one not in prompt or " or " in clause] or found
        return found if "=" in gold else [re.split(r"(?<![<>])=", one)[-1].strip() for one in found]

    def example(self) -> str:
        return f"\\boxed{{{self.value}}}"

    def near_misses(self) -> list[str]:
        return [f"It is not {self.value}."]
