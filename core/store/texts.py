"""What many rows would repeat, stored once: recipes, lists of functions and the messages of a chat."""

import hashlib
import itertools
import json
from collections.abc import Mapping, Sequence
from typing import Any

from core.model.base import Message
from core.store.database import Database

Json = dict[str, Any]

_UNUSED_CHATS = """
    WITH RECURSIVE used (id) AS (
        SELECT history FROM setups UNION SELECT tool_turns FROM setups UNION SELECT earlier FROM calls
        UNION SELECT earlier FROM chats JOIN used USING (id)
    )
    DELETE FROM chats WHERE id NOT IN (SELECT id FROM used WHERE id NOT NULL)
"""
_UNUSED_TEXTS = """
    WITH used (id) AS (
        SELECT message FROM chats UNION SELECT tools FROM calls
        UNION SELECT shared_recipe FROM setups UNION SELECT functions FROM setups
    )
    DELETE FROM texts WHERE id NOT IN (SELECT id FROM used WHERE id NOT NULL)
"""


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def keep_text(db: Database, text: str) -> int:
    digest = _hash(b"", text)
    key: int | None = db.value("SELECT id FROM texts WHERE hash = ?", digest)
    return key or db.insert("texts", {"hash": digest, "text": text})


def read_text(db: Database, key: int) -> str:
    return str(db.value("SELECT text FROM texts WHERE id = ?", key))


def message_json(message: Message, parts: Sequence[object] = ()) -> Json:
    """`parts` are the content, with a document's hash in place of its text."""
    return message.model_dump(mode="json", exclude_defaults=True) | {"content": parts or [message.content]}


def message_from(data: Json, documents: Mapping[str, str]) -> Message:
    """The reverse, given each document's text by its hash."""
    parts = (part if isinstance(part, str) else documents[part["document"]] for part in data["content"])
    return Message.model_validate(data | {"content": "".join(parts)})


def keep_chat(db: Database, messages: Sequence[Json]) -> int | None:
    """The id of the chain that holds these messages. Only those past a stored beginning are written."""
    # System messages go last, since clients put the time in them, and a new one would break the chain.
    texts = [to_json(one) for one in messages if one["role"] != "system"]
    texts += [to_json(one | {"place": n}) for n, one in enumerate(messages) if one["role"] == "system"]
    digests = list(itertools.accumulate(texts, _hash, initial=b""))
    known, key = len(texts), None
    while known and not (key := db.value("SELECT id FROM chats WHERE hash = ?", digests[known])):
        known -= 1
    for text, digest in zip(texts[known:], digests[known + 1 :], strict=True):
        key = db.insert("chats", {"hash": digest, "earlier": key, "message": keep_text(db, text)})
    return key


class ChatReader:
    """It reads each link once, however many chains run through it."""

    def __init__(self, db: Database, documents: Mapping[str, str]) -> None:
        self._db, self._documents = db, documents
        self._links: dict[int, tuple[int | None, int | None, Message]] = {}

    def messages(self, key: int | None) -> list[Message]:
        chain = []
        while key:
            key, place, message = self._links.get(key) or self._read(key)
            chain.append((place, message))
        messages: list[Message] = []
        for place, message in reversed(chain):
            messages.insert(len(messages) if place is None else place, message)
        return messages

    def _read(self, key: int) -> tuple[int | None, int | None, Message]:
        sql = "SELECT earlier, text FROM chats JOIN texts ON texts.id = message WHERE chats.id = ?"
        earlier, text = self._db.execute(sql, (key,)).fetchone()
        data = json.loads(text)
        self._links[key] = earlier, data.pop("place", None), message_from(data, self._documents)
        return self._links[key]


def sweep_texts(db: Database) -> None:
    db.execute(_UNUSED_CHATS)
    db.execute(_UNUSED_TEXTS)


def _hash(before: bytes, text: str) -> bytes:
    return hashlib.sha256(before + text.encode()).digest()[:16]
