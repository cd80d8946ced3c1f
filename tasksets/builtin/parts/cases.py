"""A prompt joined to its gold answer, with the form of the answer stated."""

from collections.abc import Iterable

from core.protocols.task import Task
from tasksets.case import Case
from tasksets.scorers import ChoiceGold, NumberGold, TextGold


def number_case(question: str, answer: int) -> Case:
    task = Task(prompt=f"{question} End your reply with the final number.")
    return Case(task=task, gold=NumberGold(value=answer))


def text_case(prompt: str, answer: str, rivals: Iterable[str]) -> Case:
    return Case(task=Task(prompt=prompt), gold=TextGold(value=answer, rivals=tuple(rivals)))


def choice_case(question: str, answer: str, options: Iterable[str]) -> Case:
    gold = ChoiceGold(value=answer, options=dict.fromkeys(sorted(options), ""))
    return Case(task=Task(prompt=f"{question} End your reply with your one-word answer."), gold=gold)
