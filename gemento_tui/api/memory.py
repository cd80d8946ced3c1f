"""What a run knows, as the API shows it."""

from typing import Any

from core.session import Session, memory
from core.store.memories import Memories
from gemento_tui.api.arguments import require_text
from gemento_tui.api.loop import LoopThread
from gemento_tui.wording.memory_text import entries, memo_json


class Memory:
    """Get one from `Run.memory`. Each change is a step of the run, and calls no model."""

    def __init__(self, loop: LoopThread, session: Session) -> None:
        self._loop, self._session = loop, session

    @property
    def name(self) -> str | None:
        return self._loop.call(lambda: Memories(self._session.store).name_of(self._session.id))

    def rename(self, name: str) -> None:
        require_text(name=name)
        self._loop.call(lambda: Memories(self._session.store).give_name(self._session.id, name))

    @property
    def entries(self) -> list[dict[str, Any]]:
        """What `gemento memory show --json` prints."""
        return [memo_json(memo) for memo in entries(self._loop.call(lambda: memory.memos(self._session)))]

    def add(self, text: str, *, pinned: bool = False) -> str:
        """Add a fact, and give its id."""
        require_text(text=text)
        return self._loop.call(lambda: memory.add(self._session, text, pinned=pinned)).id

    def edit(self, entry: str, text: str) -> str:
        """Supersede an entry with a new fact, and give that fact's id."""
        require_text(entry=entry, text=text)
        return self._loop.call(lambda: memory.correct(self._session, entry, text)).id

    def pin(self, entry: str, *, pinned: bool = True) -> None:
        require_text(entry=entry)
        self._loop.call(lambda: memory.pin(self._session, entry, pinned=pinned))

    def forget(self, entry: str) -> None:
        require_text(entry=entry)
        self._loop.call(lambda: memory.forget(self._session, entry))
