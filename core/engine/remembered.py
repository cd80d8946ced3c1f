"""The memory as it stands in a prompt: the messages that come before the task."""

from collections.abc import Iterator, Sequence

from core.engine.state import State
from core.memory.memo import Memo
from core.memory.recall import Recall, Room, recall
from core.model.base import Message
from core.text.strings import estimate_tokens

_HEADING = "From earlier in our conversation, oldest first. Where two lines disagree, the later one holds."


def recalled(state: State) -> Recall:
    """The same for every role of a turn, so that a server can reuse what it has read."""
    # An edit of the memory puts the present turn there, which is no news to its own roles.
    memory = tuple(memo for memo in state.tattoo.memory if memo.turn != state.turn_number)
    if not memory:
        return Recall()
    recipe = state.setup.recipe
    switches = recipe.switches
    tokens = min(switches.memory_tokens, recipe.options.num_ctx // 2)
    return recall(
        memory, state.setup.task.prompt, Room(switches.memory_turns, switches.recalled_turns, tokens)
    )


def conversation(state: State, text: str) -> list[Message]:
    """What is recalled, and then `text` as the user's message."""
    shown = recalled(state)
    messages = [Message(role="user", content=_listing(shown.earlier))] if shown.earlier else []
    said = (message for memo in shown.latest for message in _messages(memo))
    for message in (*said, Message(role="user", content=text)):
        if messages and messages[-1].role == message.role == "user":  # Many templates insist on turns.
            message = message.replace(content=f"{messages.pop().content}\n\n{message.content}")
        messages.append(message)
    return messages


def recalled_tokens(state: State) -> int:
    return sum(estimate_tokens(message.content) for message in conversation(state, ""))


def _listing(memos: Sequence[Memo]) -> str:
    lines = [_HEADING]
    for memo in memos:
        speaker = "Note" if memo.kind == "note" else "User"
        lines += [f"{speaker}: {memo.text}"] * bool(memo.text)
        lines += [f"{one.role.capitalize()}: {one.content}" for one in _replies(memo) if one.content]
    return "\n".join(lines)


def _messages(memo: Memo) -> Iterator[Message]:
    if memo.text:
        yield Message(role="user", content=memo.text)
    yield from _replies(memo)


def _replies(memo: Memo) -> Iterator[Message]:
    yield from memo.between
    if memo.answer is not None:
        yield Message(role="assistant", content=memo.answer)
