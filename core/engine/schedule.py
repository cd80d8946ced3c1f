"""The orchestrator: which stage runs next, or why the run is over. A pure function of the state."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from core.basics.errors import InputError, PluginError
from core.engine.flows import next_by_flow
from core.engine.nesting import enter
from core.engine.scope import Scope, Stop, Turn
from core.engine.state import Position, RunState
from core.memory.memo import FORGOTTEN
from core.memory.tattoo import Tattoo
from core.plugins.registry import Registry
from core.recipes.schema import DONE, Recipe
from core.recipes.validation import check_stage_names
from core.text.answers import answer_key


def upcoming(state: RunState, registry: Registry) -> Turn | Stop:
    if state.setup.task.prompt == FORGOTTEN:
        return Stop("forgotten")
    if registry in state.scheduled:
        found: Turn | Stop = state.scheduled[registry]
        return found
    asked = replace(state, setup=state.setup.as_asked())  # A copy, so that no turn refers to its own holder.
    found = Schedule(asked, registry).upcoming()
    if isinstance(found, Stop) or not found.fault:  # A fault may yet be mended.
        state.scheduled[registry] = found
    return found


def spent_budget(state: RunState) -> str:
    """The stop reason of a budget that allows no further model call, or nothing."""
    budget, usage = state.setup.recipe.budget, state.progress.usage
    for reason, used, allowed in (
        ("max_calls", usage.calls, budget.calls),
        ("max_tokens", usage.tokens, budget.tokens),
        ("max_seconds", usage.seconds, budget.seconds),
    ):
        if allowed is not None and used >= allowed:
            return reason
    return ""


def no_further_try(state: RunState, loop: int) -> str:
    """The stop reason of a budget that keeps a refused answer from being tried again, or nothing."""
    if state.progress.spent_loops + max(loop, 1) >= state.setup.recipe.budget.loops:
        return "max_loops"
    return spent_budget(state)


def fingerprint(tattoo: Tattoo) -> str:
    """Equal for Tattoos that hold the same claims, state and answer, however the feedback is worded."""
    claims = sorted({assertion.text for assertion in tattoo.active})
    content = repr((tattoo.answer, claims, *tattoo.state.values()))
    return hashlib.blake2b(content.encode(), digest_size=8).hexdigest()


def _repeats(name: str, ran: Sequence[str], recipe: Recipe) -> Iterable[str]:
    """The stages among which `name` would be a repeat. A check may follow each role of a loop."""

    def is_check(stage: str) -> bool:
        return recipe.stage(stage, "loop").check is not None

    return takewhile(is_check, reversed(ran)) if is_check(name) else ran


@dataclass
class Schedule:
    """The schedule of one recipe. A stage that is a recipe gets one of its own."""

    state: RunState
    registry: Registry
    parent: Turn | None = None
    starved: bool = False
    """A budget kept a role from running."""

    def upcoming(self) -> Turn | Stop:
        progress = self.state.progress
        inside = self._inside()
        if isinstance(inside, Turn):
            return inside
        position, reason = progress.position, progress.loop_end
        if position.section in ("before", "loop"):
            found = self._before_the_end(position)
            if isinstance(found, Turn):
                return found
            reason = inside.reason if inside and found.reason == "completed" else found.reason
            position, self.starved = Position(section="after", loop=position.loop), False
        if position.section == "after":
            if turn := self._first_runnable(position, reason):
                return turn
            position = Position(section="checks", loop=position.loop)
        if self.state.answer is None:
            reason = progress.failure or reason
        elif progress.refused_by and progress.position.section == "checks":
            return Stop(no_further_try(self.state, position.loop) or reason)
        elif turn := self._first_runnable(position, reason):
            return turn
        cut_short = self.starved and not progress.settled and reason != progress.failure
        return Stop(spent_budget(self.state) if cut_short else reason)

    def _inside(self) -> Turn | Stop | None:
        """What follows in the inner recipe that took the latest step, if one did."""
        progress = self.state.progress
        if progress.inner is None:
            return None
        position = progress.position.replace(item=progress.position.item - 1)
        turn = self._turn(position, progress.loop_end)
        try:
            items = self._items(turn) if turn.stage.for_each else ()
        except (InputError, PluginError) as error:
            return replace(turn, fault=error)
        if position.item < len(items):
            turn = replace(turn, item=items[position.item])
        return Schedule(enter(turn, progress.inner), self.registry, turn).upcoming()

    def _before_the_end(self, position: Position) -> Turn | Stop:
        """The next turn before or in the loop, or why there is none."""
        state, recipe = self.state, self.state.setup.recipe
        if state.progress.settled and recipe.stops_on("settled"):
            return Stop("settled")
        if turn := self._first_runnable(position):
            return turn
        if recipe.flow:  # Even with no call left, it may have an answer to give.
            return self._by_flow(position.loop)
        if self.starved:
            return Stop(spent_budget(state))
        if not recipe.loop:
            return Stop("completed")
        if reason := (position.loop and self._loop_end(position.loop)) or spent_budget(state):
            return Stop(reason)
        return self._first_runnable(Position(section="loop", loop=position.loop + 1)) or Stop("completed")

    def _by_flow(self, loop: int) -> Turn | Stop:
        """Ask the flow. A role that has run in this loop already begins the next."""
        state, names = self.state, self.state.setup.recipe.section("loop")
        passed_over: list[str] = []
        while True:
            ran = (*state.progress.ran, *passed_over)
            asked = replace(state, inner=state.progress.replace(ran=ran))
            try:
                name, done = next_by_flow(Scope(asked, self.registry, loop, None))
            except (InputError, PluginError) as error:
                return replace(self._turn(Position(section="loop", loop=loop)), fault=error)
            if name is None or name in passed_over:
                settled = "settled" if state.progress.settled else "completed"
                return Stop((done and done.reason) or settled)
            again = name != DONE and name in _repeats(name, ran, state.setup.recipe)
            if again and (reason := self._loop_end(loop) or spent_budget(state)):
                return Stop(reason)
            position = Position(section="loop", index=names.index(name), loop=max(loop + again, 1))
            picked = replace(asked, inner=asked.progress.replace(ran=(name,) if again else (*ran, name)))
            schedule = replace(self, state=picked, starved=False)
            if turn := schedule._first_runnable(position):
                return replace(turn, done=done) if done else turn
            if schedule.starved:
                self.starved = True
                return Stop(spent_budget(state))
            passed_over.append(name)

    def _loop_end(self, loop: int) -> str:
        recipe, progress, tattoo = self.state.setup.recipe, self.state.progress, self.state.tattoo
        # One loop is kept back for another try, should the recipe's checks refuse the answer.
        if progress.spent_loops + loop + bool(recipe.section("checks")) >= recipe.budget.loops:
            return "max_loops"
        if recipe.stops_on("unchanged") and progress.loop_fingerprint == fingerprint(tattoo):
            return "unchanged"
        now, then = tattoo.answer, progress.loop_answer
        if not (recipe.stops_on("same_answer") and now and then):
            return ""
        locale = self.state.setup.task.locale
        return "same_answer" if answer_key(now, locale) == answer_key(then, locale) else ""

    def _first_runnable(self, start: Position, loop_end: str = "") -> Turn | None:
        """The first turn of this section from `start` on. Under a flow, of that one stage."""
        recipe = self.state.setup.recipe
        end = len(recipe.section(start.section))
        if recipe.flow and start.section == "loop":
            end = min(start.index + 1, end)
        for index in range(start.index, end):
            stage_turn = self._turn(start if index == start.index else start.replace(index=index, item=0))
            try:
                for turn in self._turns(stage_turn, loop_end):
                    if turn.stage.recipe:
                        found = Schedule(enter(turn), self.registry, turn).upcoming()
                        if isinstance(found, Turn):
                            return found
                    # Checks cost nothing, so they still run: the last answer gets verified.
                    elif turn.stage.check or not spent_budget(self.state):
                        return turn
                    if spent_budget(self.state):
                        self.starved = True
                        break
            except (InputError, PluginError) as error:
                return replace(stage_turn, fault=error)
        return None

    def _turn(self, position: Position, loop_end: str = "") -> Turn:
        recipe, parent = self.state.setup.recipe, self.parent
        name = recipe.section(position.section)[position.index]
        stage = recipe.stage(name, position.section)
        name, item = (f"{parent.name}.{name}", parent.item) if parent else (name, None)
        return Turn(name, stage, position, self.state, item, loop_end, parent)

    def _turns(self, turn: Turn, loop_end: str) -> Iterator[Turn]:
        """A stage's turns from its position on: one, one for each item, or none."""
        stage, first = turn.stage, turn.position.item
        if first and not stage.for_each:
            return
        check_stage_names(self.state.setup.recipe, turn.name, stage, self.registry)
        if not self._scope(turn, turn.item).holds(stage.when):
            return
        if not stage.for_each:
            yield replace(turn, loop_end=loop_end)
            return
        items, takes = self._items(turn), self.registry.replies[stage.reply].takes
        for number in range(first, len(items)):
            if (item := items[number]) is not None and (not takes or takes(self._scope(turn, item))):
                yield replace(turn, position=turn.position.replace(item=number), item=item, loop_end=loop_end)

    def _items(self, turn: Turn) -> Sequence[Any]:
        check_stage_names(self.state.setup.recipe, turn.name, turn.stage, self.registry)
        source = self.registry.sources[turn.stage.for_each or ""]
        items = source(self._scope(turn, turn.item))
        if isinstance(items, str):
            raise source.fault("it returned a string, not a list of items")
        with source.blamed():
            return items if isinstance(items, Sequence) else list(items)

    def _scope(self, turn: Turn, item: Any) -> Scope:
        return Scope(self.state, self.registry, turn.position.loop, item)
