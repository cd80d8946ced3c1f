"""What a stage works with during its turn, and what it hands back."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from core.basics import limits
from core.engine.scope import Scope, Turn
from core.engine.state import Call, Failure, RunState, Step, Verdict
from core.events.kinds import Emit, ToolFinished
from core.events.tool_call import ToolCall
from core.memory.tattoo import Tattoo
from core.model.base import Model
from core.plugins.parts import ReplyKind
from core.plugins.registry import Registry
from core.protocols.tool import Tool, call_tool
from core.recipes.templates import variables_in
from core.text.passages import Passage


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


class Connect(Protocol):
    async def __call__(self, host: str | None, /, named: bool = True) -> Model:
        """None is the local Ollama. A key goes only to a host that the user has `named`."""


class Record(Protocol):
    """A session's steps so far, and its one way to make a call that may change something."""

    session: str
    steps: Sequence[Step]

    async def call(
        self, ctx: "StepContext", call: ToolCall, earlier: Sequence[ToolCall] | None
    ) -> ToolCall: ...


@dataclass(frozen=True)
class Resources:
    """What this installation gives a run."""

    connect: Connect
    registry: Registry
    record: Record | None = None
    """Each session adds its own."""
    apart: Callable[[Path], AbstractAsyncContextManager[Registry]] | None = None
    """For a trial with this scratch folder: the registry, with tool servers that no other run shares."""


def room_for(state: RunState) -> int:
    """The characters of one tool result that a prompt shows: about an eighth of the context."""
    return max(limits.TOOL_RESULT_CHARS, state.setup.recipe.options.num_ctx // 2)


async def make_call(
    call: ToolCall, tools: Mapping[str, Tool], state: RunState, emit: Emit, session: str
) -> ToolCall:
    task, room = state.setup.task, room_for(state)
    return await call_tool(tools, call.name, call.arguments, task, state.tattoo, emit, room, session)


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

    @property
    def changing_tools(self) -> list[str]:
        return [name for name, tool in self.tools.items() if not tool.read_only]

    @property
    def harmless_tools(self) -> list[str]:
        return [name for name, tool in self.tools.items() if tool.read_only]

    def job(self, tool: str) -> str:
        """The work that a call belongs to, as `STAGE#ITEM`: the stage if it has the tool to itself, and the
        item if it is shown one. Samples of the whole task have neither."""
        stage = self.turn.stage
        own_item = stage.check or isinstance(self.item, Passage) or "item" in variables_in(stage.prompt or "")
        item = self.turn.position.item if stage.for_each and own_item else ""
        return f"{self.name if tool in stage.tools else ''}#{item}"

    def approves(self, tool: str) -> bool:
        """To name a tool in the recipe is to approve of its calls."""
        return tool in (*self.recipe.tools, *self.turn.stage.tools)

    async def call_tool(
        self, name: str, arguments: object, *, earlier: Sequence[ToolCall] | None = None, doubt: str = ""
    ) -> ToolCall:
        """A call that may change something is made once in a turn, and by one attempt at the work alone.

        Work that goes on over several steps names its `earlier` calls, and may then add to them. A `doubt` is
        put to a person, even if the tool was approved in advance.
        """
        record = self.resources.record
        call = ToolCall(name=name, arguments=arguments if isinstance(arguments, dict) else {}, hint=doubt)
        if name in self.changing_tools:
            assert record, "Only a session may change something."
            call = await record.call(self, call, earlier)
        else:
            call = await make_call(call, self.tools, self.state, self.emit, record.session if record else "")
        self.tool_calls.append(call)
        return call

    def record(self, call: ToolCall) -> None:
        """Show and store a tool call that was answered without `call_tool`."""
        self.tool_calls.append(call)
        self.emit(ToolFinished(call))
