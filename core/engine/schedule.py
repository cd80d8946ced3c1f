"""The orchestrator: which stage runs next, or why the run is over. A pure function of the state."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.basics.errors import InputError, PluginError
from core.engine.flows import Pick, flow_of
from core.engine.nesting import enter
from core.engine.scope import Scope, Stop, Turn
from core.engine.state import Position, RunState
from core.memory.memo import FORGOTTEN
from core.memory.tattoo import Tattoo
from core.plugins.registry import Registry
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
            found = self._before_the_end()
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

    def _before_the_end(self) -> Turn | Stop:
        """The next turn before or in the loop, or why there is none."""
        state, recipe, position = self.state, self.state.setup.recipe, self.state.progress.position
        if state.progress.settled and recipe.stops_on("settled"):
            return Stop("settled")
        # In the loop, the latest stage first goes through its items.
        if turn := self._first_runnable(position, only=position.section == "loop"):
            return turn
        try:
            # Even with no call left, a flow may have an answer to give.
            for pick in flow_of(recipe).picks(Scope(state, self.registry, position.loop, None)):
                if found := pick if isinstance(pick, Stop) else self._picked(pick, position.loop):
                    return found
        except (InputError, PluginError) as error:
            return replace(self._turn(Position(section="loop", loop=position.loop)), fault=error)
        return Stop(spent_budget(state) if self.starved else "completed")

    def _picked(self, pick: Pick, loop: int) -> Turn | Stop | None:
        """The stage's turn, or the end of the loop. None if it has nothing to do."""
        state = self.state
        if pick.again and (
            reason := (loop and not self.starved and self._loop_end(loop)) or spent_budget(state)
        ):
            return Stop(reason)
        picked = replace(
            self, state=replace(state, inner=state.progress.replace(ran=pick.ran)), starved=False
        )
        position = Position(section="loop", index=pick.index, loop=max(loop + pick.again, 1))
        if turn := picked._first_runnable(position, only=True):
            return replace(turn, done=pick.done)
        self.starved |= picked.starved
        return Stop(spent_budget(state)) if picked.starved and pick.needed else None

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

    def _first_runnable(self, start: Position, loop_end: str = "", *, only: bool = False) -> Turn | None:
        """The first turn of this section from `start` on, or `only` of that one stage."""
        places = range(start.index, len(self.state.setup.recipe.section(start.section)))
        for index in places[:1] if only else places:
            position = start if index == start.index else start.replace(index=index, item=0)
            stage_turn = self._turn(position, loop_end)
            try:
                for turn in self._turns(stage_turn):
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

    def _turns(self, turn: Turn) -> Iterator[Turn]:
        """A stage's turns from its position on: one, one for each item, or none."""
        stage, first = turn.stage, turn.position.item
        if first and not stage.for_each:
            return
        check_stage_names(self.state.setup.recipe, turn.name, stage, self.registry)
        if not self._scope(turn, turn.item).holds(stage.when):
            return
        if not stage.for_each:
            yield turn
            return
        items, takes = self._items(turn), self.registry.replies[stage.reply].takes
        for number in range(first, len(items)):
            if (item := items[number]) is not None and (not takes or takes(self._scope(turn, item))):
                yield replace(turn, position=turn.position.replace(item=number), item=item)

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
