"""A session's next turn: the one that ends goes into the memory, and the recipe starts again."""

from core.basics.errors import InputError
from core.engine.state import Progress, State, Step
from core.memory.changes import FollowUp, diff
from core.memory.memo import Memo, free_ids
from core.memory.tattoo import Assertion

USER = "user"
"""The role of a follow-up's step."""
MOST_MEMOS = 100_000


def ask(state: State, follow_up: FollowUp) -> State:
    """Record a follow-up as a step. The turn before it need not have finished."""
    setup, before = state.setup.following(follow_up), state.progress
    tattoo = State.start(setup).tattoo.replace(memory=within_limit(known(state)))
    record = Step(
        number=state.steps + 1,
        role=USER,
        kind="follow-up",
        loop=0,
        summary=follow_up.prompt,
        changes=diff(state.tattoo, tattoo).replace(follow_up=follow_up),
        progress=Progress(
            follow_ups=before.follow_ups + 1, earlier_usage=before.earlier_usage + before.usage
        ),
    )
    return State(setup, tattoo, record)


def known(state: State) -> tuple[Memo, ...]:
    """The memory with the present turn in it, and the assertions that are in play."""
    task, memory, number = state.setup.task, state.tattoo.memory, state.turn_number
    ids = free_ids(memo.id for memo in memory)
    turn = next((memo for memo in reversed(memory) if memo.turn == number and memo.kind == "turn"), None)
    if turn is None:
        turn = Memo(id=next(ids), kind="turn", text=task.prompt, between=task.tool_turns, turn=number)
        memory = (*memory, turn)
    elif not turn.active:  # A person's edit of the memory has put it there, and has dealt with it.
        return memory
    answered = turn.replace(answer=state.answer)
    if answered != turn:
        memory = tuple(answered if memo is turn else memo for memo in memory)
    filed = {memo.text for memo in memory if memo.turn == number}
    emptied = any(memo.turn == number and not memo.text for memo in memory)
    said = " ".join(answered.texts)
    notes = [
        _memo_of(assertion, next(ids), turn)
        for assertion in state.tattoo.active
        if not emptied and assertion.text not in filed and _worth_keeping(assertion, said)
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
