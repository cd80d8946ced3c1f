"""The recipe format. docs/recipes.md is its reference."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from core.basics import limits
from core.basics.frozen import Frozen
from core.model.base import Options

Part = Literal[
    "documents", "claims", "constraints",
    "goal", "question", "plan", "assertions", "evidence", "answer", "feedback",
]  # fmt: skip
ReplyKind = Literal[
    "answer", "proposal", "sample", "working", "facts", "plan", "note", "opinion",
    "review", "verdict", "probe", "question", "lookup", "rating", "form",
]  # fmt: skip
Section = Literal["before", "loop", "after"]
StopRule = Literal["settled", "unchanged", "same_answer"]
Scalar = bool | int | float | str
Count = Annotated[int, Field(ge=1, le=10**9)]

OF_ONE_CLAIM: tuple[ReplyKind, ...] = ("probe", "question", "lookup", "rating")
SECTIONS: tuple[Section, ...] = ("before", "loop", "after")


class Example(Frozen):
    """An exchange that a role is shown before its task, for the manner of the reply."""

    task: str
    reply: str


class Stage(Frozen):
    """A role, which has a `prompt`, or a Python `check`, which calls no model."""

    prompt: str | None = None
    check: str | None = None
    reply: ReplyKind = "answer"
    sees: tuple[Part, ...] = ()
    examples: tuple[Example, ...] = ()
    when: tuple[str, ...] = ()
    for_each: Literal["chunk", "sample", "assertion"] | None = None
    uses_tools: bool = False
    """It is offered the recipe's `tools`, besides its own."""
    tools: tuple[str, ...] = ()
    model: str | None = None
    host: str | None = None
    max_tokens: int | None = Field(default=None, ge=1, le=1_000_000)
    temperature: float | None = Field(default=None, ge=0, le=2)
    warming: float = Field(default=0, ge=0, le=1)
    """Added to the temperature in each loop after the first, so that attempts differ."""
    retries: int = Field(default=1, ge=0, le=5)
    pane: str | None = None


class Budget(Frozen):
    loops: Count = 8
    calls: Count | None = None
    tokens: Count | None = None
    seconds: float | None = Field(default=None, gt=0)
    call_seconds: float = Field(default=180, gt=0)
    """The deadline of one call, beyond the time allowed for reading its prompt."""
    tool_calls: int = Field(default=4, ge=1, le=50)
    """In one step."""


class Switches(Frozen):
    """The engine's own switches. A recipe may add more, for its `when` lists and prompts."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Scalar]

    early_stop: bool = True
    require_tool: bool = False
    error_hints: bool = True
    native_calls: bool = True
    """Off: calls are asked for in the prompt and held to a schema, even where the server has its own."""
    rescue_calls: bool = True
    """Read the calls that a model writes as text. Off: such a reply is unusable."""
    check_calls: bool = True
    """Hold calls of a task's own functions to their schemas."""
    assertion_cap: Count = 12
    tattoo_tokens: Count = 1500
    samples: int = Field(default=5, ge=1, le=limits.SAMPLES)
    match: str = ""
    """In a batch, the recipe whose token spend on the same task becomes this one's token budget."""
    chunk_words: int = Field(default=400, ge=10, le=100_000)
    passages: int = Field(default=8, ge=1, le=100)
    cut_documents: bool = False
    document_tokens: int = Field(default=0, ge=0)
    """Documents longer than this are shown to no role, and must be searched. 0: no limit."""
    canned_search: bool = False
    """Give `web_search` to tasks that carry canned results, and to no others."""
    infer_constraints: bool = False
    second_opinion: bool = False
    """`check_working` settles even an airtight working only once another attempt agrees."""


class Recipe(Frozen):
    name: str
    description: str = ""
    system: str = ""
    before: tuple[str, ...] = ()
    loop: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    stop: tuple[StopRule, ...] = ("settled", "unchanged")
    tools: tuple[str, ...] = ()
    budget: Budget = Budget()
    options: Options = Options()
    switches: Switches = Switches()
    stages: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,31}$")], Stage] = Field(
        default_factory=dict
    )

    def section(self, section: Section) -> tuple[str, ...]:
        names: tuple[str, ...] = getattr(self, section)
        return names

    @property
    def used(self) -> dict[str, Stage]:
        """The stages that can run, in order."""
        return {name: self.stages[name] for name in (*self.before, *self.loop, *self.after)}

    def tools_of(self, stage: Stage, *, canned: bool) -> tuple[str, ...]:
        """A stage's tools, on a task with or without canned search results."""
        if "has_search_results" in stage.when and not canned:
            return ()
        shared = (*self.tools, *(["web_search"] if canned and self.switches.canned_search else []))
        return tuple(dict.fromkeys((*stage.tools, *(shared if stage.uses_tools else ()))))

    def all_tools(self, *, canned: bool) -> set[str]:
        return {tool for stage in self.used.values() for tool in self.tools_of(stage, canned=canned)}

    def pane_of(self, name: str) -> str:
        """The transcript pane that shows a stage. Checks share one unless they name their own."""
        stage = self.stages[name]
        return stage.pane or ("checks" if stage.check else name)

    def stops_on(self, rule: StopRule) -> bool:
        return self.switches.early_stop and rule in self.stop
