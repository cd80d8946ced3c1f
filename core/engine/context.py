"""What a stage works with during its turn, and what it hands back."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from core.engine.scope import Scope, Turn
from core.engine.state import Call, Failure, Verdict
from core.events.kinds import Emit, ToolFinished
from core.events.tool_call import ToolCall
from core.memory.tattoo import Tattoo
from core.model.base import Model
from core.plugins.parts import ReplyKind
from core.plugins.registry import Registry
from core.protocols.tool import Tool, call_tool


@dataclass(frozen=True)
class Outcome:
    """What a stage proposes. `step` validates and applies it."""

    tattoo: Tattoo
    summary: str
    attempt: bool = False
    """It gave a new answer, or tried to. Earlier verdicts no longer hold."""
    verdict: Verdict | None = None
    rank: float | None = None
    """How good the answer is, from 0 to 1, where a verdict says too little. An unchecked one has 0.5."""
    settle: bool = False
    failure: Failure | None = None


@dataclass(frozen=True)
class Resources:
    """What this installation gives a run."""

    connect: Callable[[str | None], Awaitable[Model]]
    """The connection to a host; None is the local Ollama."""
    registry: Registry


@dataclass
class StepContext(Scope):
    """One turn in progress. It collects the calls that its step will store."""

    turn: Turn
    resources: Resources
    emit: Emit
    calls: list[Call] = field(default_factory=list)
    tool_calls: list[ToolCall] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The stage's name, to give as the author of its assertions."""
        return self.turn.name

    @property
    def reply_kind(self) -> ReplyKind:
        return self.registry.replies[self.turn.stage.reply]

    @property
    def tools(self) -> Mapping[str, Tool]:
        """The tools that the recipe gives this stage."""
        names = self.recipe.tools_of(self.turn.stage, canned=bool(self.task.search_results))
        return {name: self.registry.tools[name] for name in names}

    async def call_tool(self, name: str, arguments: object) -> ToolCall:
        call = await call_tool(self.tools, name, arguments, self.task, self.tattoo, self.emit)
        self.tool_calls.append(call)
        return call

    def record(self, call: ToolCall) -> None:
        """Show and store a tool call that was answered without `call_tool`."""
        self.tool_calls.append(call)
        self.emit(ToolFinished(call))
