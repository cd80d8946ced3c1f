"""The memory as it stands in a prompt: the messages that come before the task."""

import sys
from collections.abc import Iterator, Sequence

from core.engine.state import State
from core.memory.memo import Memo
from core.memory.recall import Recall, Room, recall
from core.model.base import Message
from core.text.strings import estimate_tokens

_NOTES = "Notes from earlier work:"
_FOUND = "What I told you earlier, oldest first:"
_LATER_HOLDS = "A later line corrects an earlier one, so use the latest."


def recalled(state: State) -> Recall:
    """The same for every role of a turn, so that a server can reuse what it has read."""
    if not (memory := _earlier(state)):
        return Recall()
    return recall(memory, state.setup.task.prompt, state.tattoo.search_words, _room(state))


def needs_choosing(state: State) -> bool:
    """Whether there are more earlier turns than a prompt shows."""
    return not _room(state).holds(_earlier(state))


def conversation(state: State, text: str) -> list[Message]:
    """What is recalled, and then `text` as the user's message."""
    shown = recalled(state)
    # Notes go first: next to the task, a small model takes them for a part of it.
    messages = [Message(role="user", content=_listing(_NOTES, shown.notes))] if shown.notes else []
    if shown.found:  # Sent as turns, or any further from the task, a correction is often overlooked.
        text = f"{_listing(_FOUND, shown.found)}\n{_LATER_HOLDS}\n\n{text}"
    said = (message for memo in shown.latest for message in _messages(memo))
    for message in (*said, Message(role="user", content=text)):
        if messages and messages[-1].role == message.role == "user":  # Many templates insist on turns.
            message = message.replace(content=f"{messages.pop().content}\n\n{message.content}")
        messages.append(message)
    return messages


def recalled_tokens(state: State) -> int:
    return sum(estimate_tokens(message.content) for message in conversation(state, ""))


def _earlier(state: State) -> tuple[Memo, ...]:
    """An edit of the memory puts the present turn there, which is no news to its own roles."""
    number = state.turn_number
    return tuple(memo for memo in state.tattoo.memory if memo.turn != number)


def _room(state: State) -> Room:
    switches, context = state.setup.recipe.switches, state.setup.recipe.options.num_ctx
    if switches.whole_history:
        return Room(sys.maxsize, 0, sys.maxsize)
    return Room(switches.memory_turns, switches.recalled_turns, min(switches.memory_tokens, context // 2))


def _listing(title: str, memos: Sequence[Memo]) -> str:
    return "\n- ".join((title, *(" → ".join(memo.texts) for memo in memos)))


def _messages(memo: Memo) -> Iterator[Message]:
    if memo.text:
        yield Message(role="user", content=memo.text)
    yield from memo.between
    if memo.answer is not None:
        yield Message(role="assistant", content=memo.answer)
