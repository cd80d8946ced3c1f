"""What a tool is, and the one way in which tools are called."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

from pydantic import JsonValue

from core.basics import limits
from core.basics.errors import RunError, ToolError
from core.events.kinds import Emit, ToolFinished, ToolStarted, Waiting, ignore
from core.events.tool_call import ToolCall
from core.memory.tattoo import Tattoo
from core.protocols.task import Task
from core.text.strings import storable, suggest


class WaitingError(RunError):
    """A call waits for a person's word. The step is dropped, and the session pauses."""


@dataclass(frozen=True)
class ToolContext:
    """What a tool may know of the run that calls it."""

    task: Task
    tattoo: Tattoo
    waiting: Callable[[str], None] = lambda reason: None
    """Tell the person what the tool waits for. Safe to call from the tool's thread."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    """Set when nobody wants the result any more. Sleep with `cancelled.wait`."""
    session: str = ""
    """The id of the session that makes the call, if one does."""


@dataclass(frozen=True)
class ToolResult:
    data: JsonValue
    """For scripts and storage."""
    text: str
    """For the model: short plain text."""
    evidence: tuple[str, ...] = ()
    """References to the passages or pages that it came from."""


@dataclass(frozen=True)
class EndState:
    """What a run has done, for a scorer."""

    folder: Path
    """Where `{scratch}` pointed for a trial's servers."""
    calls: list[dict[str, Any]]
    """Each call that was made: `name`, `arguments`, `result`, `error`, and whether it `changes` things."""

    @property
    def changed(self) -> bool:
        return any(call["changes"] and not call["error"] for call in self.calls)


class Tool(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def description(self) -> str:
        """One short sentence for a small model."""

    @property
    def parameters(self) -> Mapping[str, Any]:
        """The JSON Schema of its arguments."""

    @property
    def read_only(self) -> bool:
        """Known to change nothing, so that it may be called freely."""

    async def call(self, arguments: dict[str, Any], context: ToolContext) -> ToolResult:
        """Checks the arguments and keeps to a time limit of its own.

        Raises `ToolError` for the model to mend, or `RunError` to fail the step.
        """


async def call_tool(
    tools: Mapping[str, Tool],
    name: str,
    arguments: object,
    task: Task,
    tattoo: Tattoo,
    emit: Emit = ignore,
    room: int = limits.TOOL_RESULT_CHARS,
    session: str = "",
) -> ToolCall:
    """Make one call, and tell of its start and end. A refusal is returned, not raised.

    `room` is how many characters of its text a prompt can take.
    """
    given = arguments if isinstance(arguments, dict) else {}
    emit(ToolStarted(name, given))
    started = time.perf_counter()
    call = ToolCall(name=name, arguments=given)
    try:
        if name not in tools:
            raise ToolError(f"There is no tool named '{name}'.", suggest(name, tools))
        result = await _call(tools[name], given, ToolContext(task, tattoo, session=session), emit)
        call = call.replace(result=result.data, text=_bounded(result.text, room), evidence=result.evidence)
    except ToolError as error:
        call = call.replace(error=_bounded(error.cause), hint=_bounded(error.hint))
    except RunError as error:
        call = call.replace(error=error.cause, hint=error.hint, seconds=time.perf_counter() - started)
        emit(ToolFinished(call))
        raise
    emit(ToolFinished(call := call.replace(seconds=time.perf_counter() - started)))
    return call


async def _call(tool: Tool, arguments: dict[str, Any], context: ToolContext, emit: Emit) -> ToolResult:
    loop = asyncio.get_running_loop()

    def waiting(reason: str) -> None:
        with contextlib.suppress(RuntimeError):  # An abandoned call can outlive its loop.
            loop.call_soon_threadsafe(emit, Waiting(reason))

    try:
        return await tool.call(arguments, replace(context, waiting=waiting))
    finally:
        context.cancelled.set()


def _bounded(text: str, room: int = limits.TOOL_RESULT_CHARS) -> str:
    if len(text) > room:
        text = f"{text[:room]} [cut: {len(text) - room:,} more characters]"
    return storable(text)
