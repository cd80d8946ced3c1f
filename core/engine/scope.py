"""A run as a plug-in's function sees it, and the stage that is up next."""

from dataclasses import dataclass
from typing import Any

from core.basics.errors import GementoError
from core.engine.remembered import recalled
from core.engine.state import Position, Progress, RunState
from core.memory.tattoo import Tattoo
from core.plugins.parts import Done
from core.plugins.registry import Registry
from core.protocols.task import Task
from core.recipes.schema import Recipe, Stage, Switches


@dataclass
class Scope:
    state: RunState
    registry: Registry
    loop: int
    item: Any

    @property
    def task(self) -> Task:
        return self.state.setup.task

    @property
    def recipe(self) -> Recipe:
        return self.state.setup.recipe

    @property
    def tattoo(self) -> Tattoo:
        return self.state.tattoo

    @property
    def progress(self) -> Progress:
        return self.state.progress

    @property
    def goal(self) -> str:
        """The task as the Tattoo now puts it."""
        return self.tattoo.goal or self.task.prompt

    @property
    def earlier(self) -> list[str]:
        """What prompts show of the session's earlier turns, a text for each. The latest comes last."""
        shown = recalled(self.state, self.registry.embedder)
        return ["\n".join(memo.texts) for memo in (*shown.notes, *shown.found, *shown.latest)]

    @property
    def answer(self) -> str:
        """The candidate answer. Empty if there is none."""
        return self.tattoo.answer or ""

    @property
    def value(self) -> Any:
        """The answer as the recipe asks for it: a pydantic model, JSON data, a label or text. Else None."""
        form = self.recipe.answer
        try:
            data = form.parse(self.tattoo.answer)
            return self.registry.of("answer model")[form.model].model_validate(data) if form.model else data
        except ValueError:
            return None

    @property
    def ran(self) -> tuple[str, ...]:
        return self.progress.ran

    @property
    def edited(self) -> bool:
        return self.progress.edited

    @property
    def settings(self) -> Switches:
        """The recipe's switches, and the default of each that it leaves unset."""
        defaults = {name: declared.default for name, declared in self.registry.switches.items()}
        return self.recipe.switches.replace(**defaults | (self.recipe.switches.model_extra or {}))

    def switch(self, name: str) -> Any:
        """The recipe's value of a switch, or else its default."""
        declared = self.registry.switches.get(name)
        return getattr(self.recipe.switches, name, declared.default if declared else None)

    def lookup(self, name: str) -> object:
        """The value of a condition or a switch."""
        # A recipe's own switch comes first, so that a new condition cannot change what the recipe means.
        if name in self.registry.conditions and name not in (self.recipe.switches.model_extra or ()):
            return bool(self.registry.conditions[name](self))
        return self.switch(name)

    def holds(self, when: tuple[str, ...]) -> bool:
        return all(bool(self.lookup(term.removeprefix("not "))) != term.startswith("not ") for term in when)


@dataclass(frozen=True)
class Turn:
    name: str
    """In full: a stage of an inner recipe is `STAGE.NAME`."""
    stage: Stage
    position: Position
    state: RunState
    """As the stage's own recipe sees it."""
    item: Any = None
    loop_end: str = ""
    """For a stage after the loop: why looping ended."""
    parent: "Turn | None" = None
    """The turn of the stage whose recipe this is."""
    fault: GementoError | None = None
    """Why it cannot be told whether this stage runs. Taking the turn raises it."""
    done: Done | None = None
    """For the step that ends a flow: how it ends."""

    @property
    def loop(self) -> int:
        """The loop to show: its own, or else the one that it runs inside."""
        own = self.state.progress.spent_loops + self.position.loop
        return own or (self.parent.loop if self.parent else 0)

    @property
    def final(self) -> bool:
        """No later step can replace what this turn writes."""
        recipe, stage = self.state.setup.recipe, self.stage
        order = (*recipe.before, *recipe.after)
        no_loop_follows = self.position.section == "after" or not recipe.section("loop")
        last = bool(order) and recipe.stages[order[-1]] is stage and order.count(order[-1]) == 1
        tools = not stage.recipe and recipe.tools_of(stage, canned=bool(self.state.setup.task.search_results))
        ends = stage.final or (last and no_loop_follows and not stage.for_each and stage.reply == "answer")
        return ends and not (tools or recipe.section("checks")) and (self.parent is None or self.parent.final)


@dataclass(frozen=True)
class Stop:
    reason: str
