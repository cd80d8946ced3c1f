"""What every kind of reply has in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Tattoo


class UnusableReplyError(Exception):
    """Its message completes the sentence "The reply was of no use: ..."."""


@dataclass(frozen=True)
class Reader:
    read: Callable[[str, StepContext, Tattoo], Outcome]
    """Takes the reply, the turn, and the Tattoo with the turn's tool results in it."""
    schema: Callable[[StepContext], dict[str, Any] | None] | None = None
    """None: the reply is prose."""
    answers: bool = False
    whole: bool = True
    """False: only its beginning counts, so it may be cut off."""
