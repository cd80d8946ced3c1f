"""Forgetting an entry of a memory: the one case in which stored steps are rewritten."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

from core.basics.errors import InputError
from core.engine.follow_ups import after, known, setup_before
from core.engine.state import Call, Progress, RunState, Step
from core.memory.changes import Changes, diff, replay
from core.memory.memo import FORGOTTEN, Memo, with_chat
from core.memory.tattoo import Tattoo
from core.model.base import Message
from core.protocols.task import Task
from core.store.redaction import TELLING, Redaction
from core.store.sessions import SessionInfo, Sessions
from core.store.steps import rewrite_step
from core.store.texts import to_json
from core.text.strings import shorten

_REMOVED = "its text was removed from the steps before this one."
_OF_THE_TATTOO = ("fields", "added", "changed", "removed", "order", "state")
_HOLDING = """
    WITH RECURSIVE held (id) AS (
        SELECT chats.id FROM chats JOIN texts ON texts.id = message WHERE instr(text, ?2)
        UNION SELECT chats.id FROM chats JOIN held ON earlier = held.id
    )
    SELECT session FROM setups WHERE instr(prompt, ?1) OR instr(task, ?2) OR history IN held
    UNION SELECT session FROM history WHERE instr(changes, ?2)
"""


class Forgotten(NamedTuple):
    sessions: list[str]
    """Those that held the entry: the one that was named, its forks, and those that it was handed on to."""
    elsewhere: list[str]
    """Sessions in which the same words stand for another reason, and stay."""


def forget(store: Sessions, session: str, entry: Memo) -> Forgotten:
    with ExitStack() as claims, store.db.write():
        records = _holders(store, session, entry)
        gone = [memo for record in records for memo in record.entries if memo.id in record.gone]
        kept = [memo for record in records for memo in record.entries if memo.id not in record.gone]
        redaction = Redaction(gone, kept)
        for record in records:
            if record.gone:
                claims.enter_context(store.claim(record.info.id))
            _Rewriting(store, record, redaction).run()
        store.sweep()
        elsewhere = _holding(store, entry) if len(entry.text) >= TELLING else []
    return Forgotten([record.info.id for record in records if record.gone], elsewhere)


def forgets(step: Step) -> bool:
    """Whether whoever has read the steps before this one must read them again."""
    return any(memo.status == "forgotten" for memo in step.changes.memos)


class _Record:
    """A stored session, read without its recipe's parts."""

    def __init__(self, store: Sessions, info: SessionInfo) -> None:
        self.info, self.setup = info, store.setup(info)
        self.steps = list(store.steps(info.id, self.setup))
        self.start = RunState.start(setup_before(self.setup, self.steps))
        self.state = after(self.start, self.steps, self.setup)
        written = (memo for step in self.steps for memo in (*step.changes.memos, *_listed(step.changes)))
        every = {*self.start.tattoo.memory, *written, *known(self.state)}
        self.entries = [memo for memo in every if memo.status != "forgotten"]
        """In every form that each has had."""
        self.gone: set[str] = set()

    def mark(self, entry: Memo) -> None:
        """A fork may have run the entry's turn again, and so have another id and answer for it."""
        ids = {
            memo.id
            for memo in self.entries
            if (memo.kind, memo.text) == (entry.kind, entry.text)
            and (memo.id == entry.id or memo.turn == entry.turn != 0)
        }
        self.gone |= ids | {memo.id for memo in self.entries if memo.note_of in ids}

    def handed(self, memo: Memo) -> bool:
        return any(one.id == memo.id for one in self.start.tattoo.memory)


def _holders(store: Sessions, session: str, entry: Memo) -> list[_Record]:
    """The families of forks in which the entry is, each whole, as they share steps."""

    def family(key: str, memo: Memo) -> dict[str, _Record]:
        found = {info.id: _Record(store, info) for info in store.family(key)}
        for record in found.values():
            record.mark(memo)
        return found

    records = family(session, entry)
    if batch := next((one.info.batch for one in records.values() if one.gone and one.info.batch), None):
        raise InputError(f"{entry.id} is part of a trial of batch {batch}.", "Delete the batch first.")
    handed = records[session].handed(entry)
    for key in _holding(store, entry):
        if key in records or (info := store.find(key)).batch:
            continue
        other = _Record(store, info)
        same = (memo for memo in other.entries if (memo.id, memo.texts) == (entry.id, entry.texts))
        if (copy := next(same, None)) and (handed or other.handed(copy)):
            found = family(key, copy)
            if not any(one.gone and one.info.batch for one in found.values()):
                records |= found
    return [record for record in records.values() if not record.info.batch]


def _holding(store: Sessions, entry: Memo) -> list[str]:
    text = "".join(entry.texts[:1])
    return [key for (key,) in store.db.execute(_HOLDING, (text, to_json(text)[1:-1])).fetchall() if text]


def _listed(changes: Changes) -> list[Memo]:
    return [Memo.model_validate(memo) for memo in changes.fields.get("memory", ())]


@dataclass
class _Rewriting:
    store: Sessions
    record: _Record
    redaction: Redaction

    def __post_init__(self) -> None:
        gone = [memo for memo in self.record.entries if memo.id in self.record.gone]
        self.turns = {memo.turn for memo in gone if memo.kind == "turn"}
        """The turns that lose all of their content."""
        self._called = [message.tool_calls for memo in gone for message in memo.between]

    def run(self) -> None:
        store, record, key = self.store, self.record, self.record.info.id
        setup = record.setup.replace(task=self._task(record.setup.task))
        steps = list(self._steps())
        for old, new in zip(record.steps, steps, strict=True):
            if new != old:
                rewrite_step(store.db, key, new, setup.task.documents)
        self._effects()
        store.db.execute("DELETE FROM search_cache WHERE instr(scope, ? || ':') = 1", (key,))
        if 1 in self.turns:
            store.db.update("setups", {"gold": None}, session=key)
        if not record.gone and steps == record.steps:
            return
        state = after(RunState.start(setup_before(setup, steps)), steps, setup)
        store.append(key, setup, self._notice(state))
        store.update_setup(key, setup)
        title, error = record.info.title, record.info.error
        untitled = 1 in self.turns and shorten(record.setup.task.prompt, 80) in title
        over = {"status": "finished", "stop_reason": "forgotten", "error": None}
        store.update(
            key,
            title=FORGOTTEN if untitled else self.redaction.of_prompt(title),
            answer=state.answer,
            steps=len(steps) + 1,
            **over if state.turn_number in self.turns else {"error": error and self.redaction.of_text(error)},
        )

    def _notice(self, state: RunState) -> Step:
        """The step that says so. It also files the latest turn, if the entry is of that one."""
        filed, memos = {memo.id for memo in state.tattoo.memory}, known(self.record.state)
        latest = [memo for memo in memos if memo.id not in filed]
        written = [memo for memo in memos if memo.id in self.record.gone & filed]
        written += latest if any(memo.id in self.record.gone for memo in latest) else ()
        names = ", ".join(sorted(self.record.gone)) or "an entry of another fork"
        changes = Changes(memos=tuple(map(self._memo, written)))
        return state.edit_step(state.tattoo, changes, f"Forgot {names}: {_REMOVED}", state.progress)

    def _task(self, task: Task) -> Task:
        # Each user message of a chat opens an entry, as do other messages before the first.
        ids = iter(memo.id for memo in with_chat(task.memory, task.history)[len(task.memory) :])
        history, key = [], ""
        for message in task.history:
            if opens := message.role == "user" or not (key or message.role == "system"):
                key = next(ids)
            if message.role == "system" or key not in self.record.gone:
                history.append(Message.model_validate(self.redaction.of_data(message.model_dump())))
            elif opens:
                history.append(Message(role="user", content=FORGOTTEN))
        task = task.replace(history=tuple(history), memory=tuple(map(self._memo, task.memory)))
        if 1 not in self.turns:
            return task
        return task.replace(prompt=FORGOTTEN, constraints=(), assertions=(), tool_turns=(), search_results=())

    def _steps(self) -> Iterator[Step]:
        """A forgotten turn's Tattoo is blank throughout, so the changes into and out of it are made anew."""
        blank, was_blank = Tattoo(goal=FORGOTTEN), 1 in self.turns
        tattoo, since = self.record.start.tattoo, list[Changes]()
        for step in self.record.steps:
            is_blank, changes = 1 + step.progress.follow_ups in self.turns, step.changes
            if is_blank != was_blank:
                tattoo, since = replay(tattoo, [*since, changes] if was_blank else since), []
                real = tattoo.replace(memory=())
                made = diff(blank, real) if was_blank else diff(real, blank)
            else:
                made = Changes() if is_blank else changes
            if is_blank or not was_blank:
                since.append(changes)
            made = changes.replace(**{name: getattr(made, name) for name in _OF_THE_TATTOO})
            if listed := _listed(changes):
                memory = [self._memo(memo).model_dump(mode="json") for memo in listed]
                made = made.replace(fields=made.fields | {"memory": memory})
            new = step.replace(changes=made.replace(memos=tuple(map(self._memo, changes.memos))))
            wrote_it = any(memo.id in self.record.gone and memo.text for memo in changes.memos)
            if step.kind == "edit" and wrote_it:
                new = new.replace(summary=FORGOTTEN)
            yield self._redacted(_emptied(new) if is_blank else new)
            was_blank = is_blank

    def _redacted(self, step: Step) -> Step:
        data = step.model_dump(mode="json", exclude={"calls"})
        if (redacted := self.redaction.of_data(data)) != data:
            step = Step.model_validate(redacted).replace(calls=step.calls)
        return step.replace(calls=tuple(map(self._call, step.calls)))

    def _call(self, call: Call) -> Call:
        data = self.redaction.of_data(call.model_dump(mode="json"))
        for message, old in zip(data["request"]["messages"], call.request.messages, strict=True):
            message["content"] = self._prompt(old.content)
            if old.tool_calls and old.tool_calls in self._called:
                message["tool_calls"] = [one | {"arguments": {}} for one in message["tool_calls"]]
        return Call.model_validate(data)

    def _prompt(self, text: str) -> str:
        """Documents are the session's, and stay whole."""
        for document in self.record.setup.task.documents:
            if TELLING <= len(document.text) <= len(text) and document.text in text:
                return document.text.join(map(self._prompt, text.split(document.text)))
        return self.redaction.of_prompt(text)

    def _memo(self, memo: Memo) -> Memo:
        if memo.id in self.record.gone:
            return Memo(id=memo.id, kind=memo.kind, text="", status="forgotten", turn=memo.turn)
        return Memo.model_validate(self.redaction.of_data(memo.model_dump()))

    def _effects(self) -> None:
        """The rows stay, so that no call is made again."""
        db = self.store.db
        for row in db.rows("SELECT id, turn, call FROM effects WHERE session = ?", (self.record.info.id,)):
            call = self.redaction.of_data(json.loads(row["call"]))
            if row["turn"] in self.turns:
                call = {"name": call["name"], "arguments": {}, "text": FORGOTTEN}
                db.execute(
                    "DELETE FROM effects WHERE id = ? AND state IN ('asked', 'approved')", (row["id"],)
                )
            db.update("effects", {"call": to_json(call)}, id=row["id"])


def _emptied(step: Step) -> Step:
    follow_up = step.changes.follow_up and step.changes.follow_up.replace(prompt=FORGOTTEN, constraints=())
    return step.replace(
        summary=step.summary if step.summary.endswith(_REMOVED) else FORGOTTEN,
        answer=None,
        calls=(),
        tool_calls=(),
        changes=step.changes.replace(follow_up=follow_up),
        progress=_unanswered(step.progress),
    )


def _unanswered(progress: Progress) -> Progress:
    inner = progress.inner and _unanswered(progress.inner)
    return progress.replace(best_answer=None, loop_answer=None, loop_fingerprint="", inner=inner)
