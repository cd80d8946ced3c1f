"""Stored sessions: making, finding, advancing and deleting them."""

import functools
import json
import secrets
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from typing import Any, Literal

from core.basics.errors import InputError
from core.basics.frozen import Frozen
from core.engine.state import Setup, Step
from core.protocols.task import Task
from core.recipes.schema import Recipe
from core.store import texts
from core.store.claims import claim
from core.store.database import IN_MEMORY, Database
from core.store.listing import matching
from core.store.search import sweep_searches
from core.store.steps import hash_of, insert_step, read_steps
from core.store.texts import to_json
from core.text.document import Document
from core.text.strings import shorten, storable

Status = Literal["paused", "finished", "failed"]
_CHATS = ("history", "tool_turns")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def new_id() -> str:
    # The leading letter keeps spreadsheets and shells from reading an id as a number.
    return secrets.choice("abcdf") + secrets.token_hex(4)[1:]


def free_id(db: Database, table: Literal["sessions", "batches"]) -> str:
    while db.rows(f"SELECT 1 FROM {table} WHERE id = ?", (key := new_id(),)):
        pass
    return key


def keep_document(db: Database, document: Document) -> dict[str, str | None]:
    """Store its text once, and give the columns that refer to it."""
    digest = hash_of(document.text)
    db.insert("documents", {"hash": digest, "text": document.text}, or_ignore=True)
    file = document.file.model_dump_json() if document.file else None
    return {"name": document.name, "hash": digest, "file": file}


def read_documents(db: Database, table: str, where: str, *values: str) -> list[dict[str, Any]]:
    rows = db.rows(
        f"SELECT name, text, file FROM {table} JOIN documents USING (hash) WHERE {where} ORDER BY position",
        values,
    )
    return [row | {"file": row["file"] and json.loads(row["file"])} for row in rows]


@functools.lru_cache(maxsize=32)  # A batch's trials share a few.
def _parsed_recipe(text: str) -> Recipe:
    return Recipe.model_validate(json.loads(text))


class SessionInfo(Frozen):
    """A row of the `sessions` table."""

    id: str
    title: str
    created_at: str
    updated_at: str
    status: Status = "paused"
    stop_reason: str | None = None
    error: str | None = None
    answer: str | None = None
    recipe: str
    model: str
    digest: str = ""
    host: str | None = None
    seed: int = 0
    task_ref: str | None = None
    batch: str | None = None
    parent: str | None = None
    forked_at: int | None = None
    steps: int = 0
    loops: int = 0
    calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0


class Sessions:
    def __init__(self, db: Database) -> None:
        self.db = db

    def create(self, setup: Setup, gold: Mapping[str, object] | None, **columns: Any) -> SessionInfo:
        """Store a session. Given `parent` and `forked_at`, it starts with that many of the parent's steps."""
        with self.db.write():
            key = free_id(self.db, "sessions")
            given = {"title": shorten(setup.task.prompt, 80), "created_at": now(), "updated_at": now()}
            info = SessionInfo(
                id=key,
                recipe=setup.recipe.name,
                model=setup.model,
                host=setup.host,
                seed=setup.seed,
                **given | columns,
            )
            self.db.insert("sessions", info.model_dump())
            row = {"session": key, "gold": None if gold is None else to_json(gold)}
            self.db.insert("setups", row | self._setup_row(setup))
            self._keep_documents(key, setup)
            self.db.execute(
                "INSERT INTO session_steps"
                " SELECT ?, number, step FROM session_steps WHERE session = ? AND number <= ?",
                (key, info.parent, info.forked_at),
            )
        return info

    def find(self, reference: str) -> SessionInfo:
        """The session with this id, or with the only id that starts so."""
        reference = storable(reference)
        rows = self.db.rows("SELECT * FROM sessions WHERE id >= ?1 AND id < ?1 || '~' LIMIT 2", (reference,))
        if not rows or not reference:
            raise InputError(
                f"There is no session '{reference}' in {self.db.path}.", "List them with `gemento sessions`."
            )
        if len(rows) > 1:
            raise InputError(f"Several sessions start with '{reference}'.", "Give more of the id.")
        return SessionInfo.model_validate(rows[0])

    def search(
        self, words: str = "", *, trials: bool = True, limit: int | None = None, **equal: str | None
    ) -> list[SessionInfo]:
        """Newest first. Every word must occur somewhere in a session, and the named columns must match."""
        rows = matching(self.db, "s.*", "ORDER BY s.updated_at DESC", words, trials, limit, equal)
        return [SessionInfo.model_validate(row) for row in rows]

    def family(self, key: str) -> list[SessionInfo]:
        """The whole tree of forks that a session belongs to, oldest first."""
        rows = self.db.rows(
            "WITH RECURSIVE up (id, parent) AS (SELECT id, parent FROM sessions WHERE id = ?"
            "  UNION SELECT s.id, s.parent FROM sessions s JOIN up ON s.id = up.parent),"
            " down (id) AS (SELECT id FROM up"
            "  UNION SELECT s.id FROM sessions s JOIN down ON s.parent = down.id)"
            " SELECT * FROM sessions WHERE id IN down ORDER BY rowid",
            (key,),
        )
        return [SessionInfo.model_validate(row) for row in rows]

    def setup(self, info: SessionInfo) -> Setup:
        (row,) = self.db.rows("SELECT * FROM setups WHERE session = ?", (info.id,))
        documents = read_documents(self.db, "session_documents", "session = ?", info.id)
        task = json.loads(row["task"]) | {"prompt": row["prompt"], "documents": documents}
        for name in filter(row.get, _CHATS):
            task[name] = texts.ChatReader(self.db, {}).messages(row[name])
        if row["functions"]:
            task["functions"] = json.loads(texts.read_text(self.db, row["functions"]))
        recipe = _parsed_recipe(row["recipe"] or texts.read_text(self.db, row["shared_recipe"]))
        return Setup(
            task=Task.model_validate(task), recipe=recipe, model=info.model, host=info.host, seed=info.seed
        )

    def _setup_row(self, setup: Setup) -> dict[str, Any]:
        task = setup.task
        functions = [function.model_dump(mode="json") for function in task.functions]
        chats = {name: list(map(texts.message_json, getattr(task, name))) for name in _CHATS}
        return {name: texts.keep_chat(self.db, messages) for name, messages in chats.items()} | {
            "prompt": task.prompt,
            "task": task.model_dump_json(exclude={"prompt", "documents", "functions", *_CHATS}),
            "recipe": "",
            "shared_recipe": texts.keep_text(self.db, setup.recipe.model_dump_json()),
            "functions": texts.keep_text(self.db, to_json(functions)) if functions else None,
        }

    def gold(self, key: str) -> dict[str, Any] | None:
        text = self.db.value("SELECT gold FROM setups WHERE session = ?", key)
        return None if text is None else dict(json.loads(text))

    def steps(self, key: str, setup: Setup, after: int = 0) -> list[Step]:
        return read_steps(self.db, key, setup.task.documents, after)

    def append(self, key: str, setup: Setup, step: Step) -> None:
        with self.db.write():
            insert_step(self.db, key, step, setup.task.documents)

    def update(self, key: str, **columns: Any) -> SessionInfo:
        with self.db.write():
            self.db.update("sessions", columns | {"updated_at": now()}, id=key)
            return self.find(key)

    def update_setup(self, key: str, setup: Setup) -> SessionInfo:
        with self.db.write():
            self.db.update("setups", self._setup_row(setup), session=key)
            self._keep_documents(key, setup)
            return self.update(key, host=setup.host, model=setup.model, recipe=setup.recipe.name)

    def _keep_documents(self, key: str, setup: Setup) -> None:
        """A follow-up may add to them, and those that are there stay."""
        for position, document in enumerate(setup.task.documents):
            row = {"session": key, "position": position} | keep_document(self.db, document)
            self.db.insert("session_documents", row, or_ignore=True)

    def rename(self, key: str, title: str) -> SessionInfo:
        if not title.strip():
            raise InputError("A title cannot be empty.")
        return self.update(key, title=shorten(storable(title), 200))

    def delete(self, key: str) -> None:
        """Remove a session. Its forks keep the steps that they share with it."""
        with self.claim(key), self.db.write():
            info = self.find(key)
            if info.batch:
                raise InputError(
                    f"Session {key} is a trial of batch {info.batch}.", "Delete the batch instead."
                )
            self.db.execute(_BEQUEATH_EFFECTS, (key,))
            self.db.execute(
                "UPDATE sessions SET parent = ?, forked_at = min(forked_at, ?) WHERE parent = ?",
                (info.parent, info.forked_at, key),
            )
            self.db.execute("DELETE FROM sessions WHERE id = ?", (key,))
            self.sweep()

    def sweep(self) -> None:
        """Erase what no session uses any more. A trigger spares the documents of batches."""
        with self.db.write():
            self.db.execute("DELETE FROM steps WHERE id NOT IN (SELECT step FROM session_steps)")
            self.db.execute("DELETE FROM documents WHERE hash NOT IN (SELECT hash FROM session_documents)")
            texts.sweep_texts(self.db)
            sweep_searches(self.db)
            self.db.erase_on_commit()

    def claim(self, key: str) -> AbstractContextManager[None]:
        return nullcontext() if self.db.path == IN_MEMORY else claim(self.db.path, "session", key)


# A fork must still know what was done, so as not to do it again, but not what came of later steps.
_BEQUEATH_EFFECTS = """
    INSERT INTO effects (session, turn, step, job, key, nth, state, call)
    SELECT s.id, turn, step, job, key, nth, state, CASE WHEN step <= forked_at THEN call
        ELSE json_object('name', json_extract(call, '$.name'), 'arguments', json('{}'), 'text', '[deleted]')
    END
    FROM effects e JOIN sessions s ON s.parent = e.session
    WHERE e.session = ? AND state IN ('started', 'made', 'unknown') ORDER BY e.id
"""
