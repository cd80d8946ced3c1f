"""What happens inside a step, told as it happens. Events are for display; the stored step is the record."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core.events.tool_call import ToolCall


@dataclass(frozen=True, slots=True)
class StepStarted:
    number: int
    role: str
    loop: int


@dataclass(frozen=True, slots=True)
class CallStarted:
    """A reply is about to stream. Text streamed before it belongs to an earlier call or a failed try."""

    structured: bool = False
    """The reply will be JSON or a rating, not prose."""


@dataclass(frozen=True, slots=True)
class Waiting:
    """What the step waits for: `loading the model`, `reading the prompt`, `waiting 2 s (rate limit)`."""

    reason: str


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    thinking: bool = False


@dataclass(frozen=True, slots=True)
class ToolStarted:
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True, slots=True)
class ToolFinished:
    call: ToolCall


Event = StepStarted | CallStarted | Waiting | Token | ToolStarted | ToolFinished
Emit = Callable[[Event], None]
"""Always called on the event loop's thread."""


def ignore(event: Event) -> None:
    """The listener for when nobody is watching."""
