"""What a tool is, and the one way in which tools are called."""

import asyncio
import contextlib
import json
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from pydantic import BaseModel, JsonValue, ValidationError

from core.basics import limits
from core.basics.errors import RunError, ToolError
from core.basics.frozen import explain
from core.basics.threads import in_background
from core.memory.tattoo import Tattoo
from core.protocols.events import Emit, ToolFinished, ToolStarted, Waiting, ignore
from core.protocols.task import Task
from core.protocols.tool_call import ToolCall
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
    def arguments(self) -> type[BaseModel]:
        """Flat fields only: servers drop nested objects and unions from tool schemas."""

    @property
    def example(self) -> Mapping[str, JsonValue]:
        """Valid arguments, shown in hints. May be empty."""

    @property
    def seconds(self) -> float:
        """The time limit."""

    def run(self, arguments: Any, context: ToolContext) -> ToolResult:
        """Runs in a thread. Raises `ToolError` for the model to mend, or `RunError` to fail the step."""


async def call_tool(
    tools: Mapping[str, Tool], name: str, arguments: object, task: Task, tattoo: Tattoo, emit: Emit = ignore
) -> ToolCall:
    """Validate and run one call within its time limit. A refusal is returned, not raised."""
    given = arguments if isinstance(arguments, dict) else {}
    emit(ToolStarted(name, given))
    started = time.perf_counter()
    call = ToolCall(name=name, arguments=given)
    try:
        if name not in tools:
            raise ToolError(f"There is no tool named '{name}'.", suggest(name, tools))
        tool = tools[name]
        result = await _run_in_thread(tool, _validate(tool, given), task, tattoo, emit)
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


def _validate(tool: Tool, arguments: dict[str, Any]) -> BaseModel:
    try:
        return tool.arguments.model_validate(arguments)
    except ValidationError as error:
        example = dict(tool.example) or dict.fromkeys(tool.arguments.model_fields, "...")
        raise ToolError(
            f"Bad arguments for {tool.name}: {explain(error)}.", f"Call it like this: {json.dumps(example)}"
        ) from error


async def _run_in_thread(
    tool: Tool, arguments: BaseModel, task: Task, tattoo: Tattoo, emit: Emit
) -> ToolResult:
    loop = asyncio.get_running_loop()

    def waiting(reason: str) -> None:
        with contextlib.suppress(RuntimeError):  # An abandoned call can outlive its loop.
            loop.call_soon_threadsafe(emit, Waiting(reason))

    context = ToolContext(task, tattoo, waiting)

    def work() -> ToolResult:
        try:
            return tool.run(arguments, context)
        except (ToolError, RunError):
            raise
        except (Exception, SystemExit) as error:  # A user's tool may raise anything.
            cause = f"{tool.name} failed: {type(error).__name__}: {error}"
            raise ToolError(cause, "Try other arguments.") from error

    try:
        return await asyncio.wait_for(in_background(work), tool.seconds)
    except TimeoutError:
        raise ToolError(
            f"{tool.name} took more than {tool.seconds:g} s.", "Ask for something smaller."
        ) from None
    finally:
        context.cancelled.set()


def _bounded(text: str) -> str:
    if len(text) > limits.TOOL_RESULT_CHARS:
        text = text[: limits.TOOL_RESULT_CHARS] + " [cut]"
    return storable(text)
