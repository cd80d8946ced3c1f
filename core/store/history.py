"""A session's steps. Of a long conversation, the earlier turns are read only when someone looks at them."""

import json
from collections.abc import Sequence
from contextlib import closing, nullcontext
from typing import overload

from core.basics.errors import InputError
from core.engine import follow_ups
from core.engine.state import RunState, Setup, Step
from core.memory.changes import Changes, replay
from core.memory.tattoo import Tattoo
from core.store.database import Database
from core.store.forgetting import forgets
from core.store.sessions import Sessions
from core.store.steps import read_steps

PAGE = 200
"""Steps that are read at once."""


class History(Sequence[Step]):
    def __init__(self, store: Sessions, session: str) -> None:
        self._store, self._session = store, session
        self._steps: list[Step | None] = []

    def __len__(self) -> int:
        return len(self._steps)

    @overload
    def __getitem__(self, index: int) -> Step: ...

    @overload
    def __getitem__(self, index: slice) -> list[Step]: ...

    def __getitem__(self, index: int | slice) -> Step | list[Step]:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        return self._steps[index] or self._read(index % len(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self[:] == list(other)

    __hash__ = None  # type: ignore[assignment]

    def append(self, step: Step) -> None:
        self._steps.append(step)

    def catch_up(self, setup: Setup, state: RunState) -> tuple[Setup, RunState]:
        """Take in the steps that were stored since `state`. Gives the setup and state after them."""
        store, key, known = self._store, self._session, len(self)
        if not known and (late := self._latest_turn(setup)):
            self._steps, state = [*[None] * (late.steps - 1), late.last], late
        new = store.steps(key, setup, after=len(self))
        if known and any(map(forgets, new)):
            self._steps, setup = [], store.setup(store.find(key))
            return self.catch_up(setup, RunState.start(setup))
        if any(step.changes.earlier for step in new):
            setup = store.setup(store.find(key))
            state = state if self._steps else RunState.start(follow_ups.setup_before(setup, new))
        self._steps += new
        return setup, follow_ups.after(state, new, setup)

    def _latest_turn(self, setup: Setup) -> RunState | None:
        """The state in which a long session's last turn began. Only the memory outlasts a turn."""
        db, key = self._store.db, self._session
        sql = "SELECT number FROM history WHERE session = ? AND number > ? AND kind = 'follow-up'"
        if not (number := db.value(f"{sql} ORDER BY number DESC LIMIT 1", key, PAGE)):
            return None
        (opening,) = read_steps(db, key, setup.task.documents, number - 1, number)
        rows = db.execute(
            "SELECT json_extract(changes, '$.memos'), json_extract(changes, '$.fields.memory') FROM history"
            """ WHERE session = ? AND number <= ? AND instr(changes, '"memo') ORDER BY number""",
            (key, opening.number),
        )
        changes = (
            Changes(memos=json.loads(memos or "[]"), fields={"memory": json.loads(whole)} if whole else {})
            for memos, whole in rows.fetchall()
        )
        memory = replay(Tattoo(memory=RunState.start(setup).tattoo.memory), changes).memory
        bare = Changes(follow_up=opening.changes.follow_up)
        of_turn = follow_ups.after(RunState(setup, Tattoo()), [opening.replace(changes=bare)], setup).setup
        fields = {name: value for name, value in opening.changes.fields.items() if name != "memory"}
        tattoo = replay(RunState.start(of_turn).tattoo, [Changes(fields=fields)])
        return RunState(of_turn, tattoo.replace(memory=memory), opening)

    def _read(self, place: int) -> Step:
        db, start = self._store.db, place - place % PAGE
        # A session outlives its lab.
        with closing(Database(db.path)) if db.closed else nullcontext(db) as db:
            page = read_steps(db, self._session, (), start, min(start + PAGE, len(self)))
        for step in page:
            self._steps[step.number - 1] = self._steps[step.number - 1] or step
        if (found := self._steps[place]) is None:
            raise InputError(f"Session {self._session} has been deleted.")
        return found
