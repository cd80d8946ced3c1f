"""The memory as it stands in a prompt: the messages that come before the task."""

import sys
from collections.abc import Iterator, Sequence

from core.engine.state import RunState
from core.memory.memo import Memo
from core.memory.recall import WORDS_ONLY, Recall, Room, recall
from core.model.base import LEAST_ROOM, Message
from core.text.embedder import Embedder
from core.text.strings import estimate_tokens, most_tokens

_CHOSEN = 2000
"""Tokens for what is chosen from a long conversation. More would cost time, and distract a small model."""
_NOTES = "Notes from earlier work:"
_FOUND = "What I told you earlier, oldest first:"
_NAMED = "What I told you that matters most here, oldest first:"
_CORRECTION = "Correction, which now holds: "
_LATER_HOLDS = "A later line corrects an earlier one, so use the latest."


def recalled(state: RunState, embedder: Embedder = WORDS_ONLY, context: int | None = None) -> Recall:
    """The same for every role of a turn, so that a server can reuse what it has read. It may block."""
    if not (memory := _earlier(state)):
        return Recall()
    return recall(memory, state.setup.task.prompt, state.tattoo.search_words, _room(state, context), embedder)


def needs_choosing(state: RunState) -> bool:
    """Whether there are more earlier turns than a prompt shows."""
    return bool(memory := _earlier(state)) and not _room(state).holds(memory)


def conversation(
    state: RunState, text: str, embedder: Embedder = WORDS_ONLY, context: int | None = None
) -> list[Message]:
    """What is recalled, and then `text` as the user's message."""
    shown = recalled(state, embedder, context)
    # Notes go first: next to the task, a small model takes them for a part of it.
    messages = [Message(role="user", content=_listing(_NOTES, shown.notes))] if shown.notes else []
    if shown.found:  # Sent as turns, or any further from the task, a correction is often overlooked.
        more = f" {shown.missed} more lines did not fit here, so say that there is more." * bool(shown.missed)
        named = [
            memo.replace(text=_CORRECTION * shown.named[memo.id] + memo.text)
            for memo in shown.found
            if memo.id in shown.named
        ]
        others = [memo for memo in shown.found if memo.id not in shown.named]
        lists = (_listing(title, memos) for title, memos in ((_FOUND, others), (_NAMED, named)) if memos)
        text = "\n\n".join(lists) + f"\n{_LATER_HOLDS}{more}\n\n{text}"
    said = (message for memo in shown.latest for message in _messages(memo))
    for message in (*said, Message(role="user", content=text)):
        if messages and messages[-1].role == message.role == "user":  # Many templates insist on turns.
            message = message.replace(content=f"{messages.pop().content}\n\n{message.content}")
        messages.append(message)
    return messages


def recalled_tokens(state: RunState) -> int:
    if needs_choosing(state):
        return _room(state).tokens
    return sum(estimate_tokens(message.content) for message in conversation(state, ""))


def _earlier(state: RunState) -> tuple[Memo, ...]:
    """An edit of the memory puts the present turn there, which is no news to its own roles."""
    number, memory = state.turn_number, state.tattoo.memory
    latest = next((memo.turn for memo in reversed(memory) if memo.turn), 0)
    return tuple(memo for memo in memory if memo.turn != number) if latest == number else memory


def _room(state: RunState, context: int | None = None) -> Room:
    """`context` is the model's, where that is less than the recipe's."""
    setup, task, switches = state.setup, state.setup.task, state.setup.recipe.switches
    if switches.whole_history:
        return Room(_CHOSEN, sys.maxsize)
    context = context or setup.recipe.options.num_ctx
    given = [task.prompt, setup.recipe.system, *(one.content for one in task.tool_turns), str(task.functions)]
    given += [one.content for one in task.history if one.role == "system"]
    given += [] if setup.hides_documents else [one.text[: 4 * context] for one in task.documents]
    spare = context - LEAST_ROOM - switches.tattoo_tokens - sum(map(most_tokens, given))
    tokens = min(switches.memory_tokens or _CHOSEN, context // 2)
    return Room(
        tokens, 0 if switches.memory_tokens else spare, switches.memory_turns, switches.recalled_turns
    )


def _listing(title: str, memos: Sequence[Memo]) -> str:
    return "\n- ".join((title, *(" → ".join(memo.texts) for memo in memos)))


def _messages(memo: Memo) -> Iterator[Message]:
    if memo.text:
        yield Message(role="user", content=memo.text)
    yield from memo.between
    if memo.answer is not None:
        yield Message(role="assistant", content=memo.answer)
