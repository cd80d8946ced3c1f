"""What `act` knows: the calls that come next, what was found, and what was done."""

from typing import Any

from pydantic import Field

from core.basics.frozen import Frozen
from core.events.tool_call import Fate, ToolCall
from core.memory.tattoo import State
from core.plugins.declare import switch

ALL_TOOLS = switch("all_tools", False)
PLAN_FIRST = switch("plan_first", False)
GROUND_IDS = switch("ground_ids", True)
FILL_BLANKS = switch("fill_blanks", True)
WIDEN_SEARCHES = switch("widen_searches", True)
CATCH_REPEATS = switch("catch_repeats", True)
SHOW_DATES = switch("show_dates", True)
VET_CHANGES = switch("vet_changes", False)
CHECK_UNDONE = switch("check_undone", False)


class Proposal(Frozen):
    name: str
    arguments: dict[str, Any]
    objection: str | None = None
    """The Critic's. Empty if it had none."""


class Blank(Frozen):
    """Calls with a made-up argument, which wait for the real one."""

    calls: tuple[Proposal, ...]
    argument: str
    guess: str
    choices: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """The records that a search has found, by their value for the argument."""


class Entry(Frozen):
    """A call, and its result as the model is shown it. The whole result is stored with the step."""

    step: int
    name: str
    arguments: dict[str, Any]
    result: str
    failed: bool = False
    effect: Fate = ""
    guessed: tuple[str, str] | None = None
    """The name and value of a made-up argument, which the call was in vain for."""

    @property
    def call(self) -> ToolCall:
        return ToolCall(name=self.name, arguments=self.arguments, effect=self.effect)

    def is_call(self, other: "Proposal | Entry") -> bool:
        return (self.name, self.arguments) == (other.name, other.arguments)


class Work(State):
    next: tuple[Proposal, ...] = ()
    waiting: tuple[Blank, ...] = ()
    """The last is filled first: a search for an id may itself need an address."""
    found: tuple[Entry, ...] = ()
    done: tuple[Entry, ...] = ()
    """Calls that changed something. All others are in `found`."""
    reply: str | None = None
    """The model's last word. Python adds the list of changes to it."""
    undone_checked: bool = False
    writes_calls: bool = False
    """The server leaves this model's calls in its text, so it must be shown them as text."""

    @property
    def entries(self) -> list[Entry]:
        return sorted((*self.found, *self.done), key=lambda entry: entry.step)

    def edited(self, before: "Work") -> "Work":
        """A person's own call, or result, is news to the model."""
        return self.replace(reply=None) if self.reply == before.reply else self
