"""A session's memory: its entries, its name, and the follow-up that adds to it."""

from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding

from core.basics.errors import InputError
from core.memory.memo import Memo
from core.session import Session, memory
from core.store.memories import Memories
from core.text.strings import shorten
from gemento_tui.app.lab.modals.inspector import Inspector
from gemento_tui.app.lab.modals.pages import memo_page
from gemento_tui.app.parts.table import Cell, Column, Row, Table, Tone
from gemento_tui.app.widgets import BaseModal, Dialog, styled
from gemento_tui.wording.memory_text import entries, memo_state

_MOST = 1_000
_KEYS = "a add · c correct · x forget · P pin · r name · d drop name · esc"
_COLUMNS = (
    Column("id"),
    Column("kind"),
    Column("text", share=2),
    Column("answer", share=1),
    Column("state"),
)


class MemoryScreen(BaseModal[None]):
    BINDINGS = [
        Binding("a", "add", "add", tooltip="Write a new fact"),
        Binding("c", "correct", "correct", tooltip="Supersede the entry with a new fact"),
        Binding("x", "forget", "forget", tooltip="Take the entry out of the memory"),
        Binding("P", "pin", "pin", tooltip="Show the entry in every prompt, or unpin it"),
        Binding("r", "rename", "name", tooltip="Name this memory, to start other sessions from"),
        Binding("d", "drop_name", "drop name", tooltip="Delete the name. The session stays."),
        Binding("enter", "open", show=False),
        Binding("M,q", "cancel"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._names = session, Memories(session.store)
        self._entries: dict[str, Memo] = {}

    def compose(self) -> ComposeResult:
        with Dialog("Memory", _KEYS, large=True):
            yield Table[str](_COLUMNS)

    def on_screen_resume(self) -> None:
        self._draw()

    def action_open(self) -> None:
        self.app.push_screen(Inspector(f"Memory {self._picked.id}", [memo_page(self._picked)]))

    def action_add(self) -> None:
        self.app.ask("Add a fact", partial(memory.add, self._session), lines=True)

    def action_correct(self) -> None:
        memo = self._picked
        self.app.ask(
            f"Correct {memo.id}", partial(memory.correct, self._session, memo.id), memo.text, lines=True
        )

    def action_forget(self) -> None:
        memo = self._picked

        def forget() -> None:
            memory.forget(self._session, memo.id)
            self._draw()

        self.app.confirm(f"Forget {memo.id}?\n\n{shorten(memo.text, 200)}", "Forget", forget)

    def action_pin(self) -> None:
        memory.pin(self._session, self._picked.id, pinned=not self._picked.pinned)
        self._draw()

    def action_rename(self) -> None:
        key = self._session.id
        self.app.ask("Name this memory", partial(self._names.give_name, key), self._names.name_of(key) or "")

    def action_drop_name(self) -> None:
        if not (name := self._names.name_of(self._session.id)):
            raise InputError("This memory has no name.", "Press r to give it one.")
        self._names.delete(name)
        self._draw()

    @property
    def _picked(self) -> Memo:
        if (key := self.query_one(Table).selected) is None:
            raise InputError("The memory is empty.", "Press a to add a fact.")
        return self._entries[str(key)]

    def _draw(self) -> None:
        listed, name = entries(memory.memos(self._session)), self._names.name_of(self._session.id)
        self._entries = {memo.id: memo for memo in listed[-_MOST:]}
        count = f"the newest {_MOST:,} of {len(listed):,}" if len(listed) > _MOST else len(listed)
        self.query_one(Dialog).border_title = styled(f"Memory{f' {name}' if name else ''} ({count})")
        self.query_one(Table).show({key: _row(memo) for key, memo in self._entries.items()})


def _row(memo: Memo) -> Row:
    tone: Tone = "" if memo.active else "muted"
    return {
        "id": Cell(memo.id, "muted"),
        "kind": Cell(memo.kind, "muted"),
        "text": Cell(shorten(memo.text, 200), tone),
        "answer": Cell(shorten(memo.answer or "", 200), tone),
        "state": Cell(memo_state(memo), tone or "accent"),
    }
