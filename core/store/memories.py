"""Named memories. A name stands for a session, so the memory grows with each follow-up."""

import re

from core.basics.errors import InputError
from core.basics.frozen import Frozen
from core.store.sessions import Sessions
from core.text.strings import shorten, storable, suggest

_LONGEST_NAME = 60
_LIKE_AN_ID = re.compile("[a-f][0-9a-f]{7}")


class NamedMemory(Frozen):
    name: str
    session: str
    title: str
    turns: int
    updated_at: str


class Memories:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions, self._db = sessions, sessions.db

    def named(self) -> list[NamedMemory]:
        rows = self._db.rows(
            "SELECT name, session, title, updated_at, 1 + (SELECT count(*) FROM history h"
            "  WHERE h.session = m.session AND kind = 'follow-up') AS turns"
            " FROM memories m JOIN sessions s ON s.id = m.session ORDER BY name"
        )
        return [NamedMemory.model_validate(row) for row in rows]

    def name_of(self, session: str) -> str | None:
        return self._db.value("SELECT name FROM memories WHERE session = ?", session) or None

    def find(self, reference: str) -> str:
        """The id of the session that a memory's name, an id or the start of an id stands for."""
        if session := self._session_of(reference):
            return session
        try:
            return self._sessions.find(reference).id
        except InputError as error:
            if not (names := [memory.name for memory in self.named()]):
                raise
            hint = f"{error.hint} Or name a memory. {shorten(suggest(reference, names), 300)}"
            raise InputError(error.cause, hint) from None

    def give_name(self, session: str, name: str) -> None:
        """A session has one name, so another renames it."""
        name = storable(name).strip()
        if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable() or name.startswith("-"):
            raise InputError(
                f"'{shorten(name, 70)}' cannot name a memory.",
                f"Use 1 to {_LONGEST_NAME} characters on one line, with no hyphen in front.",
            )
        if _LIKE_AN_ID.fullmatch(name):
            raise InputError(f"'{name}' could be taken for a session's id.", "Choose another name.")
        with self._db.write():
            if (holder := self._session_of(name)) not in (None, session):
                raise InputError(f"'{name}' already names session {holder}.", "Choose another, or delete it.")
            self._db.execute("INSERT OR REPLACE INTO memories VALUES (?, ?)", (name, session))

    def delete(self, name: str, *, with_session: bool = False) -> str:
        """Free a name. Gives the id of its session, which stays unless `with_session` is set."""
        if not (session := self._session_of(name)):
            hint = shorten(suggest(name, (memory.name for memory in self.named())), 300)
            raise InputError(f"There is no memory '{shorten(name, 70)}'.", hint or "None has a name yet.")
        if with_session:
            self._sessions.delete(session)
        else:
            self._db.execute("DELETE FROM memories WHERE session = ?", (session,))
        return session

    def _session_of(self, name: str) -> str | None:
        return self._db.value("SELECT session FROM memories WHERE name = ?", storable(name).strip()) or None
