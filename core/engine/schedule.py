"""The orchestrator: which stage runs next, or why the run is over. A pure function of the state."""

import functools
import hashlib
from dataclasses import dataclass, replace

from core.engine.blanks import blank_out
from core.engine.conditions import holds
from core.engine.state import Position, State
from core.memory.tattoo import Assertion, Tattoo
from core.protocols.task import Document
from core.recipes.schema import Stage
from core.text.answers import answer_key
from core.text.passages import Passage, split_passages

Item = Passage | Assertion | None


@dataclass(frozen=True)
class Turn:
    name: str
    stage: Stage
    position: Position
    item: Item = None
    loop_end: str = ""
    """For a stage after the loop: why looping ended."""


@dataclass(frozen=True)
class Stop:
    reason: str


def upcoming(state: State) -> Turn | Stop:
    position, reason = state.progress.position, state.progress.loop_end
    if position.section != "after":
        found = _before_the_end(state, position)
        if isinstance(found, Turn):
            return found
        position, reason = Position(section="after", loop=position.loop), found.reason
    turn, starved = _first_runnable(state, position)
    if turn:
        return replace(turn, loop_end=reason)
    if state.answer is None and state.progress.failure:
        return Stop(state.progress.failure)
    return Stop(spent_budget(state) if starved and not state.progress.settled else reason)


def spent_budget(state: State) -> str:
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


def fingerprint(tattoo: Tattoo) -> str:
    """Equal for Tattoos that hold the same claims and answer, however the feedback is worded."""
    content = repr((tattoo.answer, sorted({assertion.text for assertion in tattoo.active})))
    return hashlib.blake2b(content.encode(), digest_size=8).hexdigest()


def _before_the_end(state: State, position: Position) -> Turn | Stop:
    """The next turn before or in the loop, or why there is none."""
    recipe = state.setup.recipe
    if state.progress.settled and recipe.stops_on("settled"):
        return Stop("settled")
    turn, starved = _first_runnable(state, position)
    if turn:
        return turn
    if starved:
        return Stop(spent_budget(state))
    if not recipe.loop:
        return Stop("completed")
    if reason := (position.loop and _loop_end(state, position.loop)) or spent_budget(state):
        return Stop(reason)
    turn, _ = _first_runnable(state, Position(section="loop", loop=position.loop + 1))
    return turn or Stop("completed")


def _loop_end(state: State, loop: int) -> str:
    recipe, progress, answer = state.setup.recipe, state.progress, state.tattoo.answer
    if loop >= recipe.budget.loops:
        return "max_loops"
    if recipe.stops_on("unchanged") and progress.loop_fingerprint == fingerprint(state.tattoo):
        return "unchanged"
    earlier = progress.loop_answer
    if recipe.stops_on("same_answer") and answer and earlier and answer_key(answer) == answer_key(earlier):
        return "same_answer"
    return ""


def _first_runnable(state: State, start: Position) -> tuple[Turn | None, bool]:
    """The first turn of this section from `start` on, and whether a budget kept a role from running."""
    recipe, starved = state.setup.recipe, False
    names = recipe.section(start.section)
    for index in range(start.index, len(names)):
        stage = recipe.stages[names[index]]
        if not holds(stage.when, state, start.loop):
            continue
        found = _next_item(stage, state, start.item if index == start.index else 0)
        if found is None:
            continue
        # Checks cost nothing, so they still run: the last answer gets verified and the votes counted.
        if stage.check is None and spent_budget(state):
            starved = True
            continue
        return Turn(names[index], stage, start.replace(index=index, item=found[0]), found[1]), starved
    return None, starved


def _next_item(stage: Stage, state: State, first: int) -> tuple[int, Item] | None:
    switches = state.setup.recipe.switches
    if stage.for_each == "chunk":
        chunks = _chunks(state.setup.task.documents, switches.chunk_words)
        return (first, chunks[first]) if first < len(chunks) else None
    if stage.for_each == "assertion":
        for number, claim in enumerate(state.tattoo.assertions[first:], first):
            if claim.status == "open" and _takes_up(stage, claim, state):
                return number, claim
        return None
    return (first, None) if first < (switches.samples if stage.for_each == "sample" else 1) else None


def _takes_up(stage: Stage, claim: Assertion, state: State) -> bool:
    if stage.reply == "lookup":
        return claim.note.endswith("?")
    if stage.reply not in ("probe", "question"):
        return True
    blank = blank_out(claim.text, state.setup.task.source)
    return blank is not None and (stage.reply == "probe" or blank.relation == "=")


@functools.lru_cache(maxsize=8)
def _chunks(documents: tuple[Document, ...], words: int) -> list[Passage]:
    return split_passages(documents, words)
