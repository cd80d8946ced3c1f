"""The part of an answer that can go to the client while the model is still writing it."""

import asyncio
import re
from collections.abc import Sequence

from core.events.kinds import CallStarted, Event, StepStarted, Token
from core.protocols.task import Task
from core.session import Session

_LEADING_SPACE = re.compile(r"\A\s*\n|\A (?=\S)")
_THINKING_TAGS = re.compile("</?think>")


def call_marks(task: Task) -> list[str]:
    """What a call that is written out as text can begin with."""
    names = [f"{function.name}(" for function in task.functions]
    return ["<", "{", "[", "```", *names] if names else []


def before(text: str, marks: Sequence[str]) -> str:
    return text[: min((text.index(mark) for mark in marks if mark and mark in text), default=len(text))]


def opening(text: str, prefill: str) -> str:
    """A reply without the client's own words. Spaces stay where they join the two, or indent code."""
    return text.removeprefix(prefill) if prefill else _LEADING_SPACE.sub("", text, 1)


class Live:
    """Listens to a run, and queues the tokens that no later step can replace. None ends the queue."""

    def __init__(self, session: Session, stop: Sequence[str]) -> None:
        self.tokens: asyncio.Queue[Token | None] = asyncio.Queue()
        self.sent = self.held = ""
        self.thought = False
        self._session = session
        self._marks = [*filter(None, stop), *call_marks(session.setup.task)]
        self._final = self._open = self._under_way = False

    def hear(self, event: Event) -> None:
        match event:
            case StepStarted():
                self._final = bool((turn := self._session.next) and turn.final)
            case CallStarted(structured=structured):
                self._open, self._under_way, self.held = self._final and not structured, False, ""
            case Token(text, thinking=True) if self._open:
                self.thought = True
                self.tokens.put_nowait(Token(_THINKING_TAGS.sub("", text), thinking=True))
            case Token(text) if self._open:
                self.held += text
                self._under_way = self._under_way or self._caught_up()
                if self._under_way:
                    self._release()

    def _caught_up(self) -> bool:
        """After a server's fault the reply starts again. It can go on only if it says the same once more."""
        prefill = self._session.setup.task.prefill
        text = opening(self.held, prefill)
        if not text.strip() or prefill.startswith(self.held) or self.sent.startswith(text):
            return False
        self._open = text.startswith(self.sent)
        self.held = text.removeprefix(self.sent) if self._open else ""
        return self._open

    def _release(self) -> None:
        held, places = self.held, range(len(self.held))
        doubtful = (
            at for at in places if any(mark.startswith(held[at : at + len(mark)]) for mark in self._marks)
        )
        if sure := held[: next(doubtful, None) if self._marks else None].rstrip():
            self.sent += sure
            self.held = held[len(sure) :]
            self.tokens.put_nowait(Token(sure))
