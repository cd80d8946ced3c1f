"""What a tool is, and the one way in which tools are called."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from pydantic import JsonValue

from core.basics import limits
from core.basics.errors import RunError, ToolError
from core.events.kinds import Emit, ToolFinished, ToolStarted, Waiting, ignore
from core.events.tool_call import ToolCall
from core.memory.tattoo import Tattoo
from core.protocols.task import Task
from core.text.strings import storable, suggest


@dataclass(frozen=True)
class ToolContext:
    """What a tool may know of the run that calls it."""

    task: Task
    tattoo: Tattoo
    waiting: Callable[[str], None] = lambda reason: None
    """Tell the person what the tool waits for. Safe to call from the tool's thread."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    """Set when nobody wants the result any more. Sleep with `cancelled.wait`."""


@dataclass(frozen=True)
class ToolResult:
    data: JsonValue
    """For scripts and storage."""
    text: str
    """For the model: short plain text."""
    evidence: tuple[str, ...] = ()
    """References to the passages or pages that it came from."""


class Tool(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def description(self) -> str:
        """One short sentence for a small model."""

    @property
    def parameters(self) -> Mapping[str, Any]:
        """The JSON Schema of its arguments."""

    async def call(self, arguments: dict[str, Any], context: ToolContext) -> ToolResult:
        """Checks the arguments and keeps to a time limit of its own.

        Raises `ToolError` for the model to mend, or `RunError` to fail the step.
        """


async def call_tool(
    tools: Mapping[str, Tool], name: str, arguments: object, task: Task, tattoo: Tattoo, emit: Emit = ignore
) -> ToolCall:
    """Make one call, and tell of its start and end. A refusal is returned, not raised."""
    given = arguments if isinstance(arguments, dict) else {}
    emit(ToolStarted(name, given))
    started = time.perf_counter()
    call = ToolCall(name=name, arguments=given)
    try:
        if name not in tools:
            raise ToolError(f"There is no tool named '{name}'.", suggest(name, tools))
        result = await _call(tools[name], given, task, tattoo, emit)
        call = call.replace(result=result.data, text=_bounded(result.text), evidence=result.evidence)
    except ToolError as error:
        call = call.replace(error=_bounded(error.cause), hint=_bounded(error.hint))
    except RunError as error:
        emit(
            ToolFinished(
                call.replace(error=error.cause, hint=error.hint, seconds=time.perf_counter() - started)
            )
        )
        raise
    call = call.replace(seconds=time.perf_counter() - started)
    emit(ToolFinished(call))
    return call


async def _call(tool: Tool, arguments: dict[str, Any], task: Task, tattoo: Tattoo, emit: Emit) -> ToolResult:
    loop = asyncio.get_running_loop()

    def waiting(reason: str) -> None:
        with contextlib.suppress(RuntimeError):  # An abandoned call can outlive its loop.
            loop.call_soon_threadsafe(emit, Waiting(reason))

    context = ToolContext(task, tattoo, waiting)
    try:
        return await tool.call(arguments, context)
    finally:
        context.cancelled.set()


def _bounded(text: str) -> str:
    if len(text) > limits.TOOL_RESULT_CHARS:
        text = text[: limits.TOOL_RESULT_CHARS] + " [cut]"
    return storable(text)
