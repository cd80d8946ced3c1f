"""Web results, frozen for a batch or a replay, and the one limiter that a database's processes share."""

import json
import time
from dataclasses import dataclass
from datetime import UTC, datetime

from core.protocols.task import SearchHit
from core.store.database import Database
from core.text.strings import storable

_SCOPE = """
    WITH RECURSIVE line (id, parent, batch, depth) AS (
        SELECT id, parent, batch, 0 FROM sessions WHERE id = ?1
        UNION ALL SELECT s.id, s.parent, s.batch, depth + 1 FROM sessions s JOIN line ON s.id = line.parent
    )
    SELECT ifnull(batch, id) || ':' || ifnull(
        (SELECT id FROM history WHERE session = ?1 AND kind = 'follow-up' ORDER BY number DESC), 0
    ) FROM line ORDER BY batch IS NULL, CASE WHEN batch IS NULL THEN -depth ELSE depth END
"""


@dataclass(frozen=True)
class Slot:
    """The answer to a request to search. With no wait, the slot is taken."""

    wait: float
    blocks: int
    """How many requests in a row were blocked."""


class SearchStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    def scope_of(self, session: str) -> str:
        """What shares results with a session's present turn: its batch, or else the forks of that turn."""
        return self._db.value(_SCOPE, session) or ""

    def cached(self, scope: str, query: str) -> list[SearchHit] | None:
        sql = "SELECT results FROM search_cache WHERE scope = ? AND query = ?"
        rows = self._db.rows(sql, (scope, _key(query))) if scope else []
        return [SearchHit(**hit) for hit in json.loads(rows[0]["results"])] if rows else None

    def keep(self, scope: str, query: str, hits: list[SearchHit]) -> list[SearchHit]:
        """Store results and end any backoff. A scope's first are returned, so all its runs see the same."""
        results = json.dumps([hit.model_dump() for hit in hits], ensure_ascii=False)
        row = (scope, _key(query), storable(results), datetime.now(UTC).isoformat(timespec="seconds"))
        with self._db.write():
            conflict = "IGNORE" if scope else "REPLACE"
            self._db.execute(f"INSERT OR {conflict} INTO search_cache VALUES (?, ?, ?, ?)", row)
            self._db.execute("UPDATE search_limiter SET backoff = 0, blocks = 0")
            first = self.cached(scope, query)
            return hits if first is None else first

    def pages(self, scope: str, url: str) -> list[SearchHit]:
        """A page's excerpts, one for each query: those of this scope, or else of the latest that has any."""
        rows = self._db.rows(
            "WITH hits AS (SELECT scope, fetched_at, c.rowid AS place, value"
            "  FROM search_cache c, json_each(results) WHERE json_extract(value, '$.url') = ?)"
            " SELECT DISTINCT value FROM hits"
            " WHERE scope = (SELECT scope FROM hits ORDER BY scope = ? DESC, fetched_at DESC, place DESC)",
            (storable(url), scope),
        )
        return [SearchHit(**json.loads(row["value"])) for row in rows]

    def take_turn(self, interval: float) -> Slot:
        with self._db.write():
            now = time.time()
            # A clock that was set back must not hold searches up until it has caught up.
            self._db.execute("UPDATE search_limiter SET last_at = ? WHERE last_at > ?", [now, now])
            state = self._db.rows("SELECT * FROM search_limiter")[0]
            wait = max(0, state["last_at"] + interval + state["backoff"] - now)
            if not wait:
                self._db.execute("UPDATE search_limiter SET last_at = ?, backoff = 0", [now])
            return Slot(wait, state["blocks"])

    def count_block(self) -> int:
        """Returns how many requests in a row have now been blocked."""
        with self._db.write():
            self._db.execute("UPDATE search_limiter SET blocks = blocks + 1")
            return int(self._db.value("SELECT blocks FROM search_limiter"))

    def back_off(self, seconds: float) -> None:
        sql = "UPDATE search_limiter SET last_at = ?, backoff = max(backoff, ?)"
        self._db.execute(sql, (time.time(), seconds))


def sweep_searches(db: Database) -> None:
    """Drop the results of what was deleted, and those of no scope, which cannot be told apart."""
    db.execute(
        "DELETE FROM search_cache WHERE substr(scope, 1, instr(scope, ':') - 1)"
        " NOT IN (SELECT id FROM sessions UNION SELECT id FROM batches)"
        " OR CAST(substr(scope, instr(scope, ':') + 1) AS INTEGER)"
        " NOT IN (SELECT id FROM steps UNION SELECT 0)"
    )


def _key(query: str) -> str:
    return " ".join(storable(query).casefold().split())
