"""A session's next turn: the one that ends goes into the memory, and the recipe starts again."""

from collections.abc import Sequence
from dataclasses import replace

from core.basics import limits
from core.basics.errors import InputError
from core.engine.state import Progress, RunState, Setup, Step
from core.memory.changes import Earlier, FollowUp, diff, replay
from core.memory.memo import Memo, free_ids
from core.memory.tattoo import Assertion
from core.recipes.schema import Recipe
from core.text.document import Document

MOST_MEMOS = 100_000


def changed(
    setup: Setup, state: RunState, prompt: str, documents: Sequence[Document], model: str, recipe: Recipe
) -> tuple[Setup, FollowUp]:
    """The session's setup from its next turn on, and the record from which the old one can be had again."""
    had, in_play = setup.task.documents, state.setup.task.documents
    fresh = [one for one in documents if one not in in_play]
    if sum(len(one.text) for one in (*had, *fresh)) > limits.CORPUS_CHARS:
        raise InputError(
            f"The session's documents would hold more than the limit of {limits.CORPUS_CHARS:,} characters.",
            "Start a new session.",
        )
    later = setup.replace(task=setup.task.replace(documents=(*had, *fresh)), model=model, recipe=recipe)
    old_recipe = None if recipe == setup.recipe else setup.recipe.model_dump(mode="json")
    earlier = Earlier(documents=len(had), model=setup.model, recipe=old_recipe)
    names = {one.name for one in fresh}
    # Of a text that came back after another, the last copy is the one in play.
    outdated = tuple(
        n
        for n, one in enumerate(had)
        if one.name in names or (len(had) > len(in_play) and (one not in in_play or one in had[n + 1 :]))
    )
    return later, FollowUp(prompt=prompt, earlier=None if later == setup else earlier, outdated=outdated)


def setup_before(setup: Setup, steps: Sequence[Step]) -> Setup:
    """A session's setup as it was before its last `steps`."""
    for step in reversed(steps):
        if earlier := step.changes.earlier:
            setup = setup.replace(
                task=setup.task.replace(documents=setup.task.documents[: earlier.documents]),
                model=earlier.model,
                recipe=Recipe.model_validate(earlier.recipe) if earlier.recipe else setup.recipe,
            )
    return setup


def after(state: RunState, steps: Sequence[Step], setup: Setup) -> RunState:
    """The state that stored steps lead to. `setup` is the session's, as it was after them."""
    follow_up = next((step.changes.follow_up for step in reversed(steps) if step.changes.follow_up), None)
    of_turn = _of_turn(setup, follow_up) if follow_up else state.setup.replace(recipe=setup.recipe)
    if not steps:
        return replace(state, setup=of_turn)
    return RunState(of_turn, replay(state.tattoo, (step.changes for step in steps)), steps[-1])


def _of_turn(setup: Setup, follow_up: FollowUp) -> Setup:
    documents = tuple(one for n, one in enumerate(setup.task.documents) if n not in follow_up.outdated)
    return setup.replace(task=setup.task.replace(documents=documents)).following(follow_up)


def ask(state: RunState, follow_up: FollowUp, session_setup: Setup) -> RunState:
    """Record a follow-up as a step. The turn before it need not have finished."""
    setup, before = _of_turn(session_setup, follow_up), state.progress
    tattoo = RunState.start(setup).tattoo.replace(memory=within_limit(known(state)))
    changes = diff(state.tattoo, tattoo).replace(follow_up=follow_up)
    progress = Progress(follow_ups=before.follow_ups + 1, earlier_usage=before.total_usage)
    step = state.edit_step(tattoo, changes, follow_up.prompt, progress)
    return RunState(setup, tattoo, step.replace(role="user", kind="follow-up"))


def known(state: RunState) -> tuple[Memo, ...]:
    """The memory with the present turn in it, and the assertions that are in play."""
    task, memory, number = state.setup.task, state.tattoo.memory, state.turn_number
    ids, of_turn = free_ids(memory), [memo for memo in memory if memo.turn == number]
    turn = next((memo for memo in reversed(of_turn) if memo.kind == "turn"), None)
    if turn is None:
        turn = Memo(id=next(ids), kind="turn", text=task.prompt, between=task.tool_turns, turn=number)
        memory = (*memory, answered := turn.replace(answer=state.answer))
    elif turn.active:  # A person's edit of the memory has put it there.
        answered = turn.replace(answer=state.answer)
        memory = tuple(answered if memo is turn else memo for memo in memory)
    else:
        return memory
    filed = {turn.text, *(memo.text for memo in of_turn)}
    if "" in filed:  # A part of the turn was forgotten, and must not come back as a note.
        return memory
    said = " ".join(answered.texts)
    notes = [
        _memo_of(assertion, next(ids), turn)
        for assertion in state.tattoo.active
        if assertion.text not in filed and _worth_keeping(assertion, said)
    ]
    return (*memory, *notes)


def within_limit(memory: tuple[Memo, ...]) -> tuple[Memo, ...]:
    if len(memory) > MOST_MEMOS:
        raise InputError(f"The memory is past its limit of {MOST_MEMOS:,} entries.", "Start a new session.")
    return memory


def _worth_keeping(assertion: Assertion, said: str) -> bool:
    """A technique's own bookkeeping, such as a vote, has a kind of its own and no evidence."""
    if assertion.kept:
        return True
    return (assertion.kind == "note" or bool(assertion.evidence)) and assertion.text not in said


def _memo_of(assertion: Assertion, key: str, turn: Memo) -> Memo:
    memo = Memo(id=key, text=assertion.text, pinned=assertion.pinned, turn=turn.turn)
    return memo if assertion.kept else memo.replace(kind="note", note_of=turn.id)
