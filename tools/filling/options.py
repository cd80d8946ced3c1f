"""The labels that a model chooses from, and how its choice is weighed against the classifier's."""

import re
from collections.abc import Mapping

from pydantic import Field

from core.memory.tattoo import Assertion, AssertionData, State

FLOW = "choose_or_extract"
"""A recipe with this flow takes its options from the task, where they are given."""
Chances = dict[str, float]

_TRUST = 1.0
_FLOOR = 0.01
"""A small model is often certain and wrong, so no label's odds count as less."""
_UNTOLD = 0.8
"""The chance given to a model's choice where the server tells no odds."""


class Option(AssertionData):
    about: str = ""
    examples: tuple[str, ...] = ()

    def assertion(self, number: int, label: str, chance: float | None) -> Assertion:
        """Its confidence is the classifier's chance."""
        return Assertion(
            id=f"label{number}",
            text=label,
            author="rank",
            kind="label",
            confidence=chance,
            data=self.stored(),
        )


class Odds(State):
    chances: Chances = Field(default_factory=dict)
    """What the model gave each label, each field that it checked, or the first word of a free text."""


def readable(label: str) -> str:
    """`card_arrival` and `CardArrival` as words."""
    return re.sub(r"_+|(?<=[a-z])(?=[A-Z][a-z])", " ", label).strip() or label


def weigh(prior: Mapping[str, float], choice: str, odds: Mapping[str, float]) -> tuple[str, float]:
    """The label and its doubt, from the classifier's chances, if any, and the model's choice and odds."""
    rivals = list(dict.fromkeys((choice, *odds, *prior)))
    told = odds or {one: _UNTOLD if one == choice else (1 - _UNTOLD) / (len(rivals) - 1) for one in rivals}
    if not prior:
        return choice, 1 - told.get(choice, 0) * (1 - _FLOOR)
    least = min(prior.values())
    joint = {one: prior.get(one, least) * (told.get(one, 0) + _FLOOR) ** _TRUST + 1e-12 for one in rivals}
    best = max(joint, key=joint.__getitem__) if odds else choice
    return best, 1 - joint[best] / sum(joint.values()) * min(1, sum(prior.values()))
