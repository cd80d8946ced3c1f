"""Worked examples: what a role was asked and what it replied, in trials that passed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from core.recipes.schema import Example, Recipe
from core.session import Session
from core.text.strings import estimate_tokens, printable
from tasksets.case import Case

MOST_EXAMPLES = 8
_MOST_TOKENS = 1000
"""For all of them. A server reads them once, but every reply is then written with them in its context."""


class Worked(NamedTuple):
    task: str
    stage: str
    example: Example

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.example.task + self.example.reply)


def worked_example(session: Session, case: Case) -> Worked | None:
    """The first exchange of a passed trial whose reply is right as it stands, with no tool or mending."""
    stages, replies = session.setup.recipe.used, session.resources.registry.replies
    for step in session.steps:
        if len(step.calls) != 1 or step.tool_calls or step.failure:
            continue
        asked, reply = step.calls[0].request.messages[-1].content, step.calls[0].reply.text.strip()
        final = reply == session.info.answer
        right = final or (not case.needs_judge and case.score(reply).value >= 1)
        if reply and right and replies[stages[step.role].reply].solves:
            return Worked(case.id, step.role, Example(task=printable(asked), reply=printable(reply)))
    return None


def fitting(examples: Iterable[Worked]) -> list[Worked]:
    """The first of these that there is room for."""
    chosen: list[Worked] = []
    for one in examples:
        if one.tokens + sum(other.tokens for other in chosen) <= _MOST_TOKENS:
            chosen.append(one)
        if len(chosen) == MOST_EXAMPLES:
            break
    return chosen


def with_examples(recipe: Recipe, examples: Sequence[Worked], prefix: str = "") -> Recipe:
    """The recipe with each example after those that its stage has."""
    stages = {
        name: stage.replace(
            examples=(*stage.examples, *(one.example for one in examples if one.stage == prefix + name)),
            recipe=stage.recipe and with_examples(stage.recipe, examples, f"{prefix}{name}."),
        )
        for name, stage in recipe.stages.items()
    }
    return recipe.replace(stages=stages)
