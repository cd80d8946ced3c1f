"""One entry of a session's long-term memory: an earlier turn, a person's fact or a role's note."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Literal

from pydantic import Field, NonNegativeInt

from core.basics.frozen import Frozen
from core.model.base import Message

FORGOTTEN = "[forgotten]"
"""What stands in place of a text that a person has ordered to be forgotten."""


class Memo(Frozen):
    id: str = Field(pattern=r"^m[0-9]{1,9}$")
    kind: Literal["turn", "fact", "note"] = "fact"
    """A `fact` is a person's. A `note` is an assertion that was in play when its turn ended."""
    text: str
    """Of a turn: what the user said."""
    between: tuple[Message, ...] = ()
    """Of a chat's turn: the messages before its answer, such as calls and their results."""
    answer: str | None = None
    status: Literal["active", "superseded", "forgotten"] = "active"
    superseded_by: str = ""
    pinned: bool = False
    """Every prompt shows it."""
    note_of: str = ""
    """The id of a note's turn."""
    turn: NonNegativeInt = 0
    """Which turn of this session left it, from 1. 0: none did."""

    def __hash__(self) -> int:
        return hash((self.id, self.text, self.status))

    @property
    def active(self) -> bool:
        return self.status == "active"

    @property
    def texts(self) -> list[str]:
        """All that was said, in order."""
        return list(filter(None, (self.text, *(message.content for message in self.between), self.answer)))

    @property
    def contents(self) -> list[str]:
        """All that takes room in a prompt."""
        return [*self.texts, *(str(call.arguments) for one in self.between for call in one.tool_calls)]


def free_ids(memory: Iterable[Memo]) -> Iterator[str]:
    highest = max([int(memo.id[1:]) for memo in memory], default=0)
    return (f"m{number}" for number in count(highest + 1))


def with_chat(memory: tuple[Memo, ...], chat: Sequence[Message]) -> tuple[Memo, ...]:
    """The memory, and after it a turn for each user message of a chat. System messages are no turns."""
    groups: list[list[Message]] = []
    for message in chat:
        if message.role == "user":
            groups.append([message])
        elif message.role != "system":
            groups = groups or [[Message(role="user", content="")]]
            groups[-1].append(message)
    turns = []
    for key, (asked, *rest) in zip(free_ids(memory), groups, strict=False):
        answer = rest.pop().content if rest and rest[-1].role != "tool" and not rest[-1].tool_calls else None
        turns.append(Memo(id=key, kind="turn", text=asked.content, between=tuple(rest), answer=answer))
    return (*memory, *turns)
