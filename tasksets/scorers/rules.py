"""A task whose only measure is its stated constraints."""

from typing import Literal

from core.constraints import check_rules
from core.protocols.task import Score, Task
from core.text.measure import words
from tasksets.scorers.base import BROKEN_CONSTRAINT, FORMAT_COLLAPSE, BaseGold, right, wrong

_FORMATS = ("json", "csv", "pattern", "each_line", "one_of")


def grade_constraints(answer: str, task: Task) -> Score:
    """The share of the task's constraints that the answer keeps."""
    broken = [result for result in check_rules(task.constraints, answer) if not result.passed]
    if not broken:
        return right("Every constraint is kept.")
    total = len(task.constraints)
    reasons = " ".join(result.reason for result in broken[:3])
    collapsed = any(result.rule.kind in _FORMATS for result in broken)
    return Score(
        value=1 - len(broken) / total,
        reason=f"{len(broken)} of {total} constraints broken. {reasons}",
        failure=FORMAT_COLLAPSE if collapsed else BROKEN_CONSTRAINT,
    )


class RulesGold(BaseGold):
    kind: Literal["rules"] = "rules"
    reference: str | None = None
    """A reply that keeps every rule, which shows the audit that the task can be done."""

    def grade(self, answer: str, task: Task) -> Score:
        if not words(answer):
            return wrong("The answer has no words.", FORMAT_COLLAPSE)
        score = grade_constraints(answer, task)
        return score.replace(value=0.0) if score.failure == FORMAT_COLLAPSE else score

    def example(self) -> str | None:
        return self.reference
