"""Steps, with their model and tool calls, as rows and back."""

import functools
import hashlib
import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from core.engine.state import Call, Step
from core.model.base import Message
from core.store.database import Database
from core.store.texts import ChatReader, keep_chat, keep_text, message_from, message_json, read_text, to_json
from core.text.document import Document

_REPLY_COLUMNS = {"text", "thinking", "finish", "prompt_tokens", "output_tokens", "seconds"}
_TOOL_JSON = ("arguments", "result", "evidence")
_STEP_ID = "SELECT step FROM session_steps WHERE session = ? AND number = ?"
_SHORTEST_SHARED = 200
"""Characters. A shorter document stays inline in the prompts that hold it."""


@functools.lru_cache(maxsize=64)
def hash_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def insert_step(db: Database, session: str, step: Step, documents: Sequence[Document]) -> None:
    """Append a step to a session, inside the caller's transaction."""
    key = db.insert("steps", _step_row(step) | {"parent": db.value(_STEP_ID, session, step.number - 1)})
    db.insert("session_steps", {"session": session, "number": step.number, "step": key})
    _insert_calls(db, key, step, documents)


def rewrite_step(db: Database, session: str, step: Step, documents: Sequence[Document]) -> None:
    """Replace the step of that number, in every session that shares it. Only forgetting may do this."""
    key = db.value(_STEP_ID, session, step.number)
    db.update("steps", _step_row(step), id=key)
    for table in ("calls", "tool_calls"):
        db.execute(f"DELETE FROM {table} WHERE step = ?", (key,))
    _insert_calls(db, key, step, documents)


def _step_row(step: Step) -> dict[str, Any]:
    return step.model_dump(exclude={"calls", "tool_calls", "changes", "progress"}) | {
        "changes": to_json(step.changes.model_dump(mode="json", exclude_defaults=True)),
        "progress": step.progress.model_dump_json(exclude_defaults=True),
    }


def _insert_calls(db: Database, key: int, step: Step, documents: Sequence[Document]) -> None:
    for position, call in enumerate(step.calls):
        db.insert("calls", {"step": key, "position": position} | _call_row(db, call, documents))
    for position, tool_call in enumerate(step.tool_calls):
        row = tool_call.model_dump(mode="json")
        row |= {name: to_json(row[name]) for name in _TOOL_JSON}
        db.insert("tool_calls", {"step": key, "position": position} | row)


def read_steps(
    db: Database, session: str, documents: Sequence[Document], after: int = 0, last: int = sys.maxsize
) -> list[Step]:
    """A session's steps from number `after + 1` to `last`."""

    def rows(table: str, key: str, order: str) -> list[dict[str, Any]]:
        return db.rows(
            f"SELECT t.* FROM session_steps s JOIN {table} t ON t.{key} = s.step"
            f" WHERE s.session = ? AND s.number > ? AND s.number <= ? ORDER BY s.number{order}",
            (session, after, last),
        )

    # Steps first: should another process add one meanwhile, only its calls are read, and dropped.
    if not (steps := rows("steps", "id", "")):
        return []
    texts = {hash_of(document.text): document.text for document in documents}
    attached = "SELECT hash, text FROM session_documents JOIN documents USING (hash) WHERE session = ?"
    for row in db.rows(f"{attached} AND position >= ?", (session, len(documents))):  # By another process.
        texts[row["hash"]] = row["text"]
    calls, tool_calls, chats = defaultdict(list), defaultdict(list), ChatReader(db, texts)
    for row in rows("calls", "step", ", t.position"):
        messages = chats.messages(row["earlier"])
        messages += (message_from(one, texts) for one in json.loads(row["messages"]))
        calls[row["step"]].append(_call_data(db, row, messages))
    for row in rows("tool_calls", "step", ", t.position"):
        key, _ = row.pop("step"), row.pop("position")
        tool_calls[key].append(row | {name: json.loads(row[name]) for name in _TOOL_JSON})
    found = []
    for row in steps:
        key, _ = row.pop("id"), row.pop("parent")
        row |= {name: json.loads(row[name]) for name in ("changes", "progress")}
        found.append(Step.model_validate(row | {"calls": calls[key], "tool_calls": tool_calls[key]}))
    return found


def _call_row(db: Database, call: Call, documents: Sequence[Document]) -> dict[str, Any]:
    messages = [message_json(one, _share(one.content, documents)) for one in call.request.messages]
    tools = [tool.model_dump(mode="json") for tool in call.request.tools]
    return call.reply.model_dump(include=_REPLY_COLUMNS) | {
        "model": call.request.model,
        "host": call.host,
        "digest": call.digest,
        "problem": call.problem,
        "earlier": keep_chat(db, messages[:-1]),
        "messages": to_json(messages[-1:]),
        "tools": keep_text(db, to_json(tools)) if tools else None,
        "request": call.request.model_dump_json(exclude={"model", "messages", "tools"}),
        "reply": call.reply.model_dump_json(exclude=_REPLY_COLUMNS, exclude_defaults=True),
    }


def _call_data(db: Database, row: dict[str, Any], messages: list[Message]) -> dict[str, Any]:
    tools = {"tools": json.loads(read_text(db, row["tools"]))} if row["tools"] else {}
    return {
        "request": json.loads(row["request"]) | {"model": row["model"], "messages": messages} | tools,
        "reply": json.loads(row["reply"]) | {name: row[name] for name in _REPLY_COLUMNS},
    } | {name: row[name] for name in ("host", "digest", "problem")}


def _share(content: str, documents: Sequence[Document]) -> list[str | dict[str, str]]:
    """A prompt with its whole documents replaced by their hashes, so that each is stored once."""
    parts: list[str | dict[str, str]] = []
    for document in documents:
        if _SHORTEST_SHARED <= len(document.text) <= len(content) and document.text in content:
            before, _, content = content.partition(document.text)
            parts += [before, {"document": hash_of(document.text)}]
    return [*parts, content]
