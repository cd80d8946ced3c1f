"""Users' own scorers. A task file can name one, but only Python code can register it."""

from collections.abc import Callable
from typing import Literal

from core.basics.errors import InputError
from core.protocols.task import Score, Task
from core.text.strings import shorten
from tasksets.scorers.base import BaseGold

ScoreFunction = Callable[[str, str], float | tuple[float, str]]

_RESERVED = (
    "number", "choice", "text", "exact", "fields", "schema", "rules",
    "keywords", "keywords-any", "lenient", "judge",
)  # fmt: skip
"""The scorers of version 0.1. Never add one: a user's program may already have a later name."""
_registered: dict[str, ScoreFunction] = {}


def register_scorer(name: str, function: ScoreFunction) -> None:
    """Add `function(answer, expected)`, which gives a score from 0 to 1, or a score and a reason."""
    if not name.strip() or name.lower() in _RESERVED:
        raise InputError(f"A scorer cannot be called {name!r}.", "Choose a name that is not built in.")
    _registered[name] = function


def users_scorers() -> list[str]:
    return list(_registered)


class CustomGold(BaseGold):
    kind: Literal["custom"] = "custom"
    name: str
    expected: str

    def grade(self, answer: str, task: Task) -> Score:
        if self.name not in _registered:
            raise InputError(f"The scorer {self.name!r} is not registered.", "Call register_scorer first.")
        try:
            result = _registered[self.name](answer, self.expected)
            value, reason = result if isinstance(result, tuple) else (result, f"Scored by {self.name}.")
            return Score(value=float(value), reason=reason)
        except Exception as error:
            cause = f"The scorer {self.name!r} failed: {type(error).__name__}: {shorten(str(error), 200)}"
            raise InputError(cause, "It must return a number from 0 to 1, or that and a reason.") from error

    def example(self) -> str | None:
        return self.expected or None
