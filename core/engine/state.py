"""Everything that is needed to go on with a run, and the record of one step."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field, NonNegativeInt

from core.basics.frozen import Frozen
from core.basics.limits import LARGEST_SEED
from core.memory.changes import Changes
from core.memory.tattoo import Tattoo
from core.model.base import Reply, Request
from core.protocols.task import Task
from core.protocols.tool_call import ToolCall
from core.recipes.schema import Recipe, Section

Verdict = Literal["pass", "fail"]
Failure = Literal["unusable_reply", "timeout"]

UNCHECKED = 0.5
"""The merit of an answer that nothing has passed or failed yet."""


class Setup(Frozen):
    """What stays the same throughout a session."""

    task: Task
    recipe: Recipe
    model: str
    host: str | None = None
    """The host that the user named. None: the local Ollama, wherever it is today."""
    seed: int = Field(default=0, ge=0, le=LARGEST_SEED)

    @property
    def hides_documents(self) -> bool:
        """Whether the documents are too long for this recipe to show whole."""
        limit = self.recipe.switches.document_tokens
        return 0 < 4 * limit < sum(len(document.text) for document in self.task.documents)


class Usage(Frozen):
    calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.output_tokens


class Position(Frozen):
    """A place in a recipe: the stage at `index` of a section, on one of its items."""

    section: Section = "before"
    index: NonNegativeInt = 0
    item: NonNegativeInt = 0
    loop: NonNegativeInt = 0


class Progress(Frozen):
    """The orchestrator's own notes. No model sees them."""

    position: Position = Position()
    """Where to look for the next stage that may run."""
    usage: Usage = Usage()
    verdict: Verdict | None = None
    """The latest word on the Tattoo's answer."""
    merit: float = UNCHECKED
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
    best_merit: float = 0
    loop_fingerprint: str = ""
    loop_answer: str | None = None
    """These two hold the Tattoo and its answer as they were when the loop began."""
    loop_end: str = ""
    """Why looping ended, once a stage after it has run."""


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
    """The stage's name, or `edit`."""
    kind: Literal["role", "check", "edit"]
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
    changes: Changes = Changes()
    progress: Progress = Progress()
    seconds: float = 0


@dataclass(frozen=True)
class State:
    setup: Setup
    tattoo: Tattoo
    last: Step | None = None
    """The step that led here."""

    @classmethod
    def start(cls, setup: Setup) -> "State":
        task = setup.task
        constraints = tuple(rule.describe() for rule in task.constraints)
        return cls(setup, Tattoo(goal=task.prompt, constraints=constraints, assertions=task.assertions))

    @property
    def progress(self) -> Progress:
        return self.last.progress if self.last else Progress()

    @property
    def steps(self) -> int:
        return self.last.number if self.last else 0

    @property
    def answer(self) -> str | None:
        """The settled answer, or else the best candidate so far. A tie goes to the latest."""
        progress = self.progress
        if self.tattoo.answer is not None and (progress.settled or progress.merit >= progress.best_merit):
            return self.tattoo.answer
        return progress.best_answer
