"""What every kind of gold answer can do."""

from abc import abstractmethod
from typing import ClassVar, Literal

from pydantic import ConfigDict

from core.basics.frozen import Frozen
from core.protocols.task import UNCLEAR, Score, Task
from core.text.strings import shorten

FORMAT_COLLAPSE = "format collapse"
BROKEN_CONSTRAINT = "broken constraint"
_SHOWN_CHARS = 80


class BaseGold(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    published: ClassVar[bool] = False
    """It follows a benchmark's own scorer, so none of our rules on echoes and constraints is added."""

    @abstractmethod
    def grade(self, answer: str, task: Task) -> Score:
        """Score the content of an answer that is neither empty nor an echo."""

    def example(self) -> str | None:
        """An answer that must score 1, where one is known."""
        return None

    def near_misses(self) -> list[str]:
        """Answers close to the gold that must not pass."""
        return []


class NoGold(BaseGold):
    """Nobody has written the right answer down yet."""

    kind: Literal["no-gold"] = "no-gold"

    def grade(self, answer: str, task: Task) -> Score:
        return unclear("The task has no gold answer, so a person must decide.")


def right(reason: str) -> Score:
    return Score(value=1, reason=reason)


def wrong(reason: str, failure: str = "") -> Score:
    return Score(value=0, reason=reason, failure=failure)


def unclear(reason: str) -> Score:
    return Score(value=0, reason=reason, failure=UNCLEAR)


def shown(value: object) -> str:
    """A value, short enough to stand in a reason."""
    return f'"{shorten(str(value), _SHOWN_CHARS)}"'
