"""The recipe format. docs/recipes.md is its reference."""

from collections.abc import Callable, Iterator
from typing import Annotated, Literal, TypeVar

from pydantic import ConfigDict, Field

from core.basics.frozen import Frozen
from core.model.base import Options
from core.recipes.answer_form import AnswerForm

Part = Literal[
    "documents", "claims", "constraints",
    "goal", "question", "plan", "assertions", "evidence", "answer", "feedback",
]  # fmt: skip
Section = Literal["before", "loop", "after", "checks"]
StopRule = Literal["settled", "unchanged", "same_answer"]
Scalar = bool | int | float | str
Count = Annotated[int, Field(ge=1, le=10**9)]

SECTIONS: tuple[Section, ...] = ("before", "loop", "after")
"""The sections that list stages."""
FORM_CHECK = "answer_form"
DONE = "done"
"""The step in which a flow gives its answer."""
_OF_A_STEP = {"call_seconds", "tool_calls"}
_Table = TypeVar("_Table", bound=Frozen)


class Example(Frozen):
    """An exchange that a role is shown before its task, for the manner of the reply."""

    task: str
    reply: str


class Stage(Frozen):
    """A role, which has a `prompt`; a Python `check`, which calls no model; or another `recipe`."""

    prompt: str | None = None
    check: str | None = None
    recipe: "Recipe | None" = None
    reply: str = "answer"
    sees: tuple[Part, ...] = ()
    remembers: bool = True
    """It is shown the session's earlier turns."""
    examples: tuple[Example, ...] = ()
    when: tuple[str, ...] = ()
    for_each: str | None = None
    uses_tools: bool = False
    """It is offered the recipe's `tools`, besides its own."""
    tools: tuple[str, ...] = ()
    model: str | None = None
    host: str | None = None
    max_tokens: int | None = Field(default=None, ge=1, le=1_000_000)
    stop_at: tuple[str, ...] = Field(default=(), max_length=4)
    temperature: float | None = Field(default=None, ge=0, le=2)
    warming: float = Field(default=0, ge=0, le=1)
    """Added to the temperature in each loop after the first, so that attempts differ."""
    retries: int = Field(default=1, ge=0, le=5)
    pane: str | None = None
    final: bool = False
    """A promise that the recipe ends with this stage's answer, which can then be streamed to a client."""


class Budget(Frozen):
    loops: Count = 8
    calls: Count | None = None
    tokens: Count | None = None
    seconds: float | None = Field(default=None, gt=0)
    call_seconds: float = Field(default=180, gt=0)
    """The deadline of one call, beyond the time allowed for reading its prompt."""
    tool_calls: int | None = Field(default=None, ge=1, le=10_000)
    """In one step, where the default is 4. A flow that makes one call to a step counts them all."""


class Switches(Frozen):
    """The engine's own switches. Plug-ins declare more, and a recipe may add its own."""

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
    memory_tokens: Count | None = None
    """The memory's room in a prompt. By default it is whole if the context holds it, and else gets 2,000."""
    memory_turns: int | None = Field(default=None, ge=0, le=10**9)
    recalled_turns: int | None = Field(default=None, ge=0, le=10**9)
    """At most so many turns are shown whole, and so many are chosen from more."""
    whole_history: bool | None = None
    """Show every earlier turn, whether or not that fits. By default, only `serve` does."""
    match: str = ""
    """In a batch, the recipe whose token spend on the same task becomes this one's token budget."""
    cut_documents: bool = False
    document_tokens: int = Field(default=0, ge=0)
    """Documents longer than this are shown to no role, and must be searched. 0: no limit."""
    fit_documents: bool = False
    """With no such limit, the same goes for documents that the context cannot hold."""
    canned_search: bool = False
    """Give `web_search` to tasks that carry canned results, and to no others."""
    infer_constraints: bool = False


class Recipe(Frozen):
    name: str = "recipe"
    description: str = ""
    system: str = ""
    before: tuple[str, ...] = ()
    loop: tuple[str, ...] = ()
    flow: str = ""
    """A function that takes the place of `loop`, and picks among the stages that no list names."""
    after: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    """What the final answer must pass. If it fails one, the recipe starts again with the reason."""
    answer: AnswerForm = Field(default_factory=AnswerForm)
    stop: tuple[StopRule, ...] = ("settled", "unchanged")
    tools: tuple[str, ...] = ()
    offered: tuple[str, ...] = ()
    """Further tools, of which one that changes something waits for approval."""
    budget: Budget = Field(default_factory=Budget)
    options: Options = Field(default_factory=Options)
    switches: Switches = Field(default_factory=Switches)
    stages: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,31}$")], Stage] = Field(
        default_factory=dict
    )
    plugins: tuple[str, ...] = ()
    """The plug-ins that it was loaded with and needs. A record only: nothing is ever loaded from it."""

    def section(self, section: Section) -> tuple[str, ...]:
        if section == "loop" and self.flow:
            return (*(name for name in self.stages if name not in (*self.before, *self.after)), DONE)
        names: tuple[str, ...] = getattr(self, section)
        return (FORM_CHECK, *names) if section == "checks" and self.answer else names

    def stage(self, name: str, section: Section) -> Stage:
        """A check that the recipe only names is a stage too, and so is the end of a flow."""
        if section == "checks":
            return Stage(check=name)
        return self.stages.get(name) or Stage(check="end_of_flow")

    def inner(self, stage: Stage) -> "Recipe":
        """A stage's recipe, which takes from this one whatever it leaves at the default."""
        own = stage.recipe
        assert own is not None
        budget = _over(Budget().replace(**self.budget.model_dump(include=_OF_A_STEP)), own.budget)
        if not self.loop:  # Then any `loops` that it sets can only be meant for the recipes that it runs.
            budget = budget.replace(**self.budget.model_dump(include={"loops"}, exclude_defaults=True))
        return own.replace(
            system=own.system or self.system,
            tools=tuple(dict.fromkeys((*own.tools, *stage.tools, *self.tools))),
            offered=tuple(dict.fromkeys((*own.offered, *self.offered))),
            options=_over(self.options, own.options).replace(num_ctx=self.options.num_ctx),
            switches=_over(self.switches, own.switches),
            budget=budget,
        )

    def walk(self, prefix: str = "") -> Iterator[tuple[str, Stage, "Recipe"]]:
        """Each stage that can run, in order, with its full name and the recipe that it runs in."""
        own = {name: self.stage(name, section) for section in SECTIONS for name in self.section(section)}
        for name in self.section("checks"):
            own.setdefault(name, Stage(check=name))
        for name, stage in own.items():
            yield prefix + name, stage, self
            if stage.recipe:
                yield from self.inner(stage).walk(f"{prefix}{name}.")

    @property
    def used(self) -> dict[str, Stage]:
        """The roles and checks that can run. Those of an inner recipe are named `STAGE.NAME`."""
        return {name: stage for name, stage, _ in self.walk() if not stage.recipe}

    def has_stage(self, name: str) -> bool:
        """Whether it defines a stage of this full name, in use or not."""
        head, dot, rest = name.partition(".")
        if not dot:
            return name in (*self.stages, *self.section("loop"), *self.section("checks"))
        inner = self.stages[head].recipe if head in self.stages else None
        return inner is not None and inner.has_stage(rest)

    def throughout(self, change: Callable[["Recipe"], "Recipe"]) -> "Recipe":
        """With a change made to it, and to each recipe inside it."""
        stages = {
            name: stage.replace(recipe=stage.recipe and stage.recipe.throughout(change))
            for name, stage in self.stages.items()
        }
        return change(self.replace(stages=stages))

    def tools_of(self, stage: Stage, *, canned: bool) -> tuple[str, ...]:
        """A stage's tools, on a task with or without canned search results."""
        if "has_search_results" in stage.when and not canned:
            return ()
        search = ["web_search"] if canned and self.switches.canned_search else []
        shared = (*self.tools, *self.offered, *search)
        return tuple(dict.fromkeys((*stage.tools, *(shared if stage.uses_tools else ()))))

    def all_tools(self, *, canned: bool) -> set[str]:
        return {tool for _, stage, owner in self.walk() for tool in owner.tools_of(stage, canned=canned)}

    def panes(self) -> dict[str, str]:
        """The transcript pane that shows each stage. Checks share one unless they name their own."""
        return {
            name: stage.pane or ("checks" if stage.check else name.rpartition(".")[2])
            for name, stage in self.used.items()
        }

    def stops_on(self, rule: StopRule) -> bool:
        return self.switches.early_stop and rule in self.stop


def _over(outer: _Table, own: _Table) -> _Table:
    return outer.replace(**own.model_dump(exclude_defaults=True))
