"""Cached web results, and the state of the one limiter that every process on a database shares."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from core.protocols.task import SearchHit
from core.text.strings import storable

if TYPE_CHECKING:
    from core.store.database import Database


@dataclass(frozen=True)
class Turn:
    """The answer to a request to search. With no wait, the turn is taken."""

    wait: float
    blocks: int
    """How many requests in a row were blocked."""


class SearchStore:
    def __init__(self, db: "Database") -> None:
        self._db = db

    def cached(self, query: str) -> list[SearchHit] | None:
        rows = self._db.rows("SELECT results FROM search_cache WHERE query = ?", [_key(query)])
        return [SearchHit(**hit) for hit in json.loads(rows[0]["results"])] if rows else None

    def keep(self, query: str, hits: Sequence[SearchHit]) -> list[SearchHit]:
        """Store results and end any backoff. The first stored are returned, so that all runs see the same."""
        row = {
            "query": _key(query),
            "results": json.dumps([hit.model_dump() for hit in hits]),
            "fetched_at": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        with self._db.write():
            self._db.insert("search_cache", row, or_ignore=True)
            self._db.execute("UPDATE search_limiter SET backoff = 0, blocks = 0")
            return self.cached(query) or []

    def pages(self, url: str) -> list[SearchHit]:
        """Every stored excerpt of a page: each query gets its own."""
        rows = self._db.rows(
            "SELECT DISTINCT hit.value FROM search_cache, json_each(results) AS hit"
            " WHERE json_extract(hit.value, '$.url') = ?",
            [storable(url)],
        )
        return [SearchHit(**json.loads(row["value"])) for row in rows]

    def take_turn(self, interval: float) -> Turn:
        with self._db.write():
            now = time.time()
            # A clock that was set back must not hold searches up until it has caught up.
            self._db.execute("UPDATE search_limiter SET last_at = ? WHERE last_at > ?", [now, now])
            state = self._db.rows("SELECT * FROM search_limiter")[0]
            wait = max(0, state["last_at"] + interval + state["backoff"] - now)
            if not wait:
                self._db.execute("UPDATE search_limiter SET last_at = ?, backoff = 0", [now])
            return Turn(wait, state["blocks"])

    def count_block(self) -> int:
        """Returns how many requests in a row have now been blocked."""
        with self._db.write():
            self._db.execute("UPDATE search_limiter SET blocks = blocks + 1")
            return int(self._db.rows("SELECT blocks FROM search_limiter")[0]["blocks"])

    def back_off(self, seconds: float) -> None:
        with self._db.write():
            self._db.execute(
                "UPDATE search_limiter SET last_at = ?, backoff = max(backoff, ?)", [time.time(), seconds]
            )


def _key(query: str) -> str:
    return " ".join(storable(query).casefold().split())
