"""A prompt joined to its gold answer, with the form of the answer stated."""

from collections.abc import Iterable

from core.memory.tattoo import Assertion
from core.protocols.task import Task
from tasksets.case import Case
from tasksets.scorers import ChoiceGold, Gold, NumberGold, TextGold


def new_case(task: Task, gold: Gold, reference: str | None = None) -> Case:
    """The id, category and template are filled in when the case takes its place in a set."""
    return Case(id="", task=task, gold=gold, reference=reference)


def number_case(question: str, answer: int) -> Case:
    return new_case(
        Task(prompt=f"{question} End your reply with the final number."), NumberGold(value=answer)
    )


def name_case(question: str, answer: str, rivals: Iterable[str]) -> Case:
    gold = TextGold(value=answer, rivals=tuple(rivals))
    return new_case(Task(prompt=f"{question} Answer with the full name."), gold)


def choice_case(question: str, answer: str, options: Iterable[str]) -> Case:
    gold = ChoiceGold(value=answer, options=dict.fromkeys(sorted(options), ""))
    return new_case(Task(prompt=f"{question} End your reply with your one-word answer."), gold)


def claim_case(prompt: str, claims: tuple[Assertion, ...], answer: str) -> Case:
    gold = ChoiceGold(value=answer, options=dict.fromkeys([*(claim.id for claim in claims), "none"], ""))
    return new_case(Task(prompt=prompt, assertions=claims), gold)
