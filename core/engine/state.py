"""Everything that is needed to go on with a run, and the record of one step."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Literal

from pydantic import Field, NonNegativeInt

from core.basics.frozen import Frozen
from core.basics.limits import LARGEST_SEED
from core.constraints import Rule
from core.constraints.guesses import guess_rules
from core.events.tool_call import ToolCall
from core.memory.changes import Changes, FollowUp
from core.memory.memo import with_chat
from core.memory.tattoo import Tattoo
from core.model.base import LEAST_ROOM, Reply, Request
from core.protocols.task import Task
from core.recipes.schema import Recipe, Section
from core.text.strings import most_tokens

Verdict = Literal["pass", "fail"]
Failure = Literal["unusable_reply", "timeout"]

_MOST_CHARS_A_TOKEN = 4
UNCHECKED = 0.5
"""The rank of an answer that nothing has passed or failed yet."""


class Setup(Frozen):
    """What stays the same throughout a session, but for the task, which a follow-up replaces."""

    task: Task
    recipe: Recipe
    model: str
    host: str | None = None
    """The host that the user named. None: the local Ollama, wherever it is today."""
    seed: int = Field(default=0, ge=0, le=LARGEST_SEED)

    def as_asked(self) -> "Setup":
        """With the task as the model gets it. What is stored stays as it was given."""
        return self.replace(task=self.recipe.answer.put_to(self.task)) if self.recipe.answer else self

    def following(self, follow_up: FollowUp) -> "Setup":
        """For a later turn. The documents, functions and system messages stay."""
        task = self.task.replace(
            prompt=follow_up.prompt,
            constraints=follow_up.constraints,
            assertions=(),
            memory=(),
            history=tuple(message for message in self.task.history if message.role == "system"),
            tool_turns=(),
            prefill="",
        )
        return self.replace(task=task)

    def guessed_rules(self, prompt: str) -> tuple[Rule, ...]:
        """The rules that a prompt and the system message seem to state, where the recipe wants a guess."""
        recipe, task = self.recipe, self.task
        infers = any(owner.switches.infer_constraints for _, _, owner in recipe.walk())
        system = (recipe.system, *(m.content for m in task.history if m.role == "system"))
        return guess_rules(*system, prompt) if infers and not (task.functions or recipe.answer) else ()

    @property
    def hides_documents(self) -> bool:
        """Whether the documents are too long for this recipe to show whole."""
        switches, documents = self.recipe.switches, self.task.documents
        if switches.document_tokens:
            return 4 * switches.document_tokens < sum(len(document.text) for document in documents)
        return switches.fit_documents and bool(documents) and not self.fits()

    def fits(self, copies: int = 1) -> bool:
        """Whether the context holds the documents so many times, besides the prompt and a short reply."""
        task, room = self.task, self.recipe.options.num_ctx - LEAST_ROOM
        if copies * sum(len(document.text) for document in task.documents) > _MOST_CHARS_A_TOKEN * room:
            return False
        documents = sum(most_tokens(one.text) for one in task.documents)
        return copies * documents + most_tokens(task.prompt) <= room


class Usage(Frozen):
    calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: value + getattr(other, name) for name, value in self})


class Position(Frozen):
    """A place in a recipe: the stage at `index` of a section, on one of its items."""

    section: Section = "before"
    index: NonNegativeInt = 0
    item: NonNegativeInt = 0
    loop: NonNegativeInt = 0


class Progress(Frozen):
    """The orchestrator's own notes. No model sees them."""

    position: Position = Field(default_factory=Position)
    """Where to look for the next stage that may run."""
    usage: Usage = Field(default_factory=Usage)
    """Of this turn alone, since each has the whole budget."""
    follow_ups: NonNegativeInt = 0
    earlier_usage: Usage = Field(default_factory=Usage)
    """These two count the session's turns before this one, and what they cost."""
    verdict: Verdict | None = None
    """The latest word on the Tattoo's answer."""
    rank: float = UNCHECKED
    settled: bool = False
    failure: Failure | None = None
    """Why the latest attempt at an answer gave none."""
    answered_in: int | None = None
    """The loop in which the latest answer was given."""
    attempted_in: int | None = None
    """The loop of the latest attempt, whether or not it gave one."""
    edited: bool = False
    """A person has edited the Tattoo since the latest attempt."""
    best_answer: str | None = None
    """The best of the answers that were replaced."""
    best_rank: float = 0
    loop_fingerprint: str = ""
    loop_answer: str | None = None
    """These two hold the Tattoo and its answer as they were when the loop began."""
    loop_end: str = ""
    """Why looping ended, once a stage after it has run."""
    spent_loops: int = 0
    """The loops used by earlier tries, whose answers the recipe's checks refused."""
    refused_by: str = ""
    """The one of those checks that the answer fails."""
    ran: tuple[str, ...] = ()
    """The stages that a flow has picked in this loop, since the latest edit."""
    ended: bool = False
    """For a recipe inside another: it has no step left."""
    started: Usage = Field(default_factory=Usage)
    """For a recipe inside another: the usage when it began, from which its own budget counts."""
    inner: "Progress | None" = None
    """Where the latest step was one of an inner recipe: that recipe's own notes."""

    @property
    def loops(self) -> int:
        return max(self.spent_loops + self.position.loop, self.inner.loops if self.inner else 0)

    @property
    def total_usage(self) -> Usage:
        return self.earlier_usage + self.usage


class Call(Frozen):
    """One model call, exactly as sent and received."""

    request: Request
    reply: Reply
    host: str | None = None
    digest: str = ""
    problem: str = ""
    """Why the reply could not be used."""


class Step(Frozen):
    number: int
    role: str
    """The stage's full name, `edit`, or `user` for a follow-up."""
    kind: Literal["role", "check", "edit", "follow-up"]
    loop: int
    summary: str
    """What happened, in prose."""
    answer: str | None = None
    """The Tattoo's answer after this step."""
    attempt: bool = False
    """The step tried to produce an answer."""
    verdict: Verdict | None = None
    failure: Failure | None = None
    calls: tuple[Call, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    changes: Changes = Field(default_factory=Changes)
    progress: Progress = Field(default_factory=Progress)
    seconds: float = 0


def latest_turn(steps: Sequence[Step], at: int | None = None) -> list[Step]:
    """The steps since the last follow-up, up to step `at`. Earlier ones stay unread."""
    backwards = (steps[place] for place in reversed(range(len(steps))[:at]))
    return [*takewhile(lambda step: step.kind != "follow-up", backwards)][::-1]


@dataclass(frozen=True)
class RunState:
    setup: Setup
    tattoo: Tattoo
    last: Step | None = None
    """The step that led here."""
    inner: Progress | None = None
    """In the state as an inner recipe sees it: that recipe's progress, in place of the step's."""
    scheduled: dict[object, Any] = field(default_factory=dict, init=False, compare=False, repr=False)
    """What follows it, by registry. That is asked several times a step, and never changes."""

    @classmethod
    def start(cls, setup: Setup) -> "RunState":
        task = setup.as_asked().task
        constraints = tuple(rule.describe() for rule in task.constraints)
        tattoo = Tattoo(goal=task.prompt, constraints=constraints, assertions=task.assertions)
        return cls(setup, tattoo.replace(memory=with_chat(task.memory, task.history)))

    def edit_step(self, tattoo: Tattoo, changes: Changes, summary: str, progress: Progress) -> Step:
        """The record of a next step that no stage takes."""
        what = {"summary": summary, "answer": tattoo.answer, "changes": changes, "progress": progress}
        return Step(number=self.steps + 1, role="edit", kind="edit", loop=progress.loops, **what)

    @property
    def turn_number(self) -> int:
        """1 for a session's own task, 2 for its first follow-up, and so on."""
        return 1 + (self.last.progress.follow_ups if self.last else 0)

    @property
    def progress(self) -> Progress:
        return self.inner or (self.last.progress if self.last else Progress())

    @property
    def steps(self) -> int:
        return self.last.number if self.last else 0

    @property
    def answer(self) -> str | None:
        """The settled answer, or else the best candidate so far. A tie goes to the latest."""
        progress = self.progress
        if self.tattoo.answer is not None and (progress.settled or progress.rank >= progress.best_rank):
            return self.tattoo.answer
        return progress.best_answer
