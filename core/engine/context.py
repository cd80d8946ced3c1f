"""What a stage works with during its turn, and what it hands back."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from core.engine.schedule import Turn
from core.engine.state import Call, Failure, State, Verdict
from core.memory.tattoo import Tattoo
from core.model.base import Model
from core.protocols.events import Emit, ToolFinished
from core.protocols.tool import Tool, call_tool
from core.protocols.tool_call import ToolCall


@dataclass(frozen=True)
class Outcome:
    """What a stage proposes. `step` validates and applies it."""

    tattoo: Tattoo
    summary: str
    attempt: bool = False
    """It gave a new answer, or tried to. Earlier verdicts no longer hold."""
    verdict: Verdict | None = None
    merit: float | None = None
    """How good the answer is, from 0 to 1, where a verdict says too little. An unchecked one has 0.5."""
    settle: bool = False
    failure: Failure | None = None


class Check(Protocol):
    """A stage written in Python. It calls no model."""

    async def __call__(self, ctx: "StepContext") -> Outcome: ...


@dataclass(frozen=True)
class Resources:
    """The parts of this installation that a recipe can name."""

    connect: Callable[[str | None], Awaitable[Model]]
    """The connection to a host; None is the local Ollama."""
    tools: Mapping[str, Tool]
    checks: Mapping[str, Check]


@dataclass
class StepContext:
    """One turn in progress. It collects the calls that its step will store."""

    state: State
    turn: Turn
    resources: Resources
    emit: Emit
    calls: list[Call] = field(default_factory=list)
    tool_calls: list[ToolCall] = field(default_factory=list)

    @property
    def tattoo(self) -> Tattoo:
        return self.state.tattoo

    @property
    def goal(self) -> str:
        """The task as the Tattoo now puts it."""
        return self.tattoo.goal or self.state.setup.task.prompt

    @property
    def tools(self) -> dict[str, Tool]:
        """The tools that the recipe gives this stage."""
        setup = self.state.setup
        names = setup.recipe.tools_of(self.turn.stage, canned=bool(setup.task.search_results))
        return {name: self.resources.tools[name] for name in names}

    async def call_tool(self, name: str, arguments: object) -> ToolCall:
        call = await call_tool(self.tools, name, arguments, self.state.setup.task, self.tattoo, self.emit)
        self.tool_calls.append(call)
        return call

    def record(self, call: ToolCall) -> None:
        """Show and store a tool call that was answered without `call_tool`."""
        self.tool_calls.append(call)
        self.emit(ToolFinished(call))
