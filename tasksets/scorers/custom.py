"""Users' own scorers. A task file can name one, but only Python code can register it."""

import inspect
from collections.abc import Callable
from typing import Literal

from core.basics.errors import InputError
from core.batch.results import END_STATES
from core.protocols.task import Score, Task
from core.protocols.tool import EndState
from core.text.strings import shorten
from tasksets.scorers.base import BaseGold

ScoreFunction = Callable[..., float | tuple[float, str]]

_RESERVED = (
    "number", "choice", "text", "exact", "fields", "schema", "rules",
    "keywords", "keywords-any", "lenient", "judge",
)  # fmt: skip
"""The scorers of version 0.1. Never add one: a user's program may already have a later name."""
_registered: dict[str, ScoreFunction] = {}


def register_scorer(name: str, function: ScoreFunction) -> None:
    """Add `function(answer, expected)`, which gives a score from 0 to 1, or a score and a reason.

    If it also has a parameter `folder` or `calls`, it scores what the run left behind, and is given those.
    """
    if not name.strip() or name.lower() in _RESERVED:
        raise InputError(f"A scorer cannot be called {name!r}.", "Choose a name that is not built in.")
    _registered[name] = function


def users_scorers() -> list[str]:
    return list(_registered)


class CustomGold(BaseGold):
    kind: Literal["custom"] = "custom"
    name: str
    expected: str

    @property
    def of_end(self) -> set[str]:
        """The parts of a run's end state that the function asks for."""
        try:
            return {"folder", "calls"} & set(inspect.signature(_registered[self.name]).parameters)
        except (KeyError, ValueError):
            return set()

    def grade_end(self, answer: str, end: EndState | None) -> Score:
        if end is None:
            raise InputError(f"The scorer {self.name!r} looks at what a run leaves behind.", "Run the task.")
        score = self._called(answer, **{name: getattr(end, name) for name in self.of_end})
        stated = [name for name in END_STATES[1:] if score.reason.lower().startswith(name)]
        outcome = END_STATES[0] if score.value >= 1 else stated[0] if stated else END_STATES[1 + end.changed]
        measures = {name: (float(name == outcome),) for name in END_STATES}
        return score.replace(failure=outcome * (score.value < 1), measures=measures)

    def grade(self, answer: str, task: Task) -> Score:
        return self._called(answer)

    def _called(self, answer: str, **more: object) -> Score:
        if self.name not in _registered:
            raise InputError(f"The scorer {self.name!r} is not registered.", "Call register_scorer first.")
        try:
            result = _registered[self.name](answer, self.expected, **more)
            value, reason = result if isinstance(result, tuple) else (result, f"Scored by {self.name}.")
            return Score(value=float(value), reason=reason)
        except Exception as error:
            cause = f"The scorer {self.name!r} failed: {type(error).__name__}: {shorten(str(error), 200)}"
            raise InputError(cause, "It must return a number from 0 to 1, or that and a reason.") from error

    def example(self) -> str | None:
        return self.expected or None
