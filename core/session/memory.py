"""What a session knows, and a person's changes to it. History keeps the old, unless it is forgotten."""

from core.basics import limits
from core.basics.errors import InputError
from core.engine.follow_ups import known, within_limit
from core.memory.memo import Memo, free_ids
from core.session.session import Session
from core.store import forgetting
from core.text.strings import shorten, storable


def memos(session: Session) -> tuple[Memo, ...]:
    """The whole memory, with the latest turn once that has finished."""
    return known(session.state) if session.next is None else session.state.tattoo.memory


def handed_on(session: Session) -> tuple[Memo, ...]:
    """What a new session starts with: a copy, which outlives this one."""
    return within_limit(tuple(memo.replace(turn=0) for memo in known(session.state) if memo.active))


def add(session: Session, text: str, *, pinned: bool = False) -> Memo:
    memory = memos(session)
    fact = _fact(memory, text, pinned)
    _store(session, (*memory, fact))
    return fact


def correct(session: Session, key: str, text: str) -> Memo:
    """A new fact takes the place of an entry, and of the notes that came of it."""
    memory = memos(session)
    fact = _fact(memory, text, _active(memory, key).pinned)
    changed = (
        memo.replace(status="superseded", superseded_by=fact.id)
        if memo.active and key in (memo.id, memo.note_of)
        else memo
        for memo in memory
    )
    _store(session, (*changed, fact))
    return fact


def forget(session: Session, key: str) -> forgetting.Forgotten:
    """Erase an entry and its notes from the files, for good. Their ids stay taken."""
    session.refresh()
    try:
        return forgetting.forget(session.store, session.id, _find(memos(session), key))
    finally:
        session.refresh()


def pin(session: Session, key: str, *, pinned: bool = True) -> None:
    memory = memos(session)
    chosen = _active(memory, key)
    _store(session, tuple(memo.replace(pinned=pinned) if memo is chosen else memo for memo in memory))


def _fact(memory: tuple[Memo, ...], text: str, pinned: bool) -> Memo:
    if not text.strip():
        raise InputError("A fact needs some text.")
    if len(text) > limits.PROMPT_CHARS:
        raise InputError(f"The fact is longer than the limit of {limits.PROMPT_CHARS:,} characters.")
    return Memo(id=next(free_ids(memory)), text=storable(text.strip()), pinned=pinned)


def _find(memory: tuple[Memo, ...], key: str) -> Memo:
    if found := next((memo for memo in memory if memo.id == key and memo.status != "forgotten"), None):
        return found
    raise InputError(
        f"The memory has no entry '{shorten(key, 40)}'.", "List them with `gemento memory show`."
    )


def _active(memory: tuple[Memo, ...], key: str) -> Memo:
    if not (memo := _find(memory, key)).active:
        raise InputError(f"{key} is superseded.", f"Change {memo.superseded_by or 'another entry'} instead.")
    return memo


def _store(session: Session, memory: tuple[Memo, ...]) -> None:
    session.edit(session.state.tattoo.replace(memory=within_limit(memory)))
