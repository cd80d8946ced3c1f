"""Finding sessions by their words. It needs no engine, so a listing starts quickly."""

import re
from collections.abc import Mapping
from typing import Any

from core.store.database import Database
from core.text.strings import storable

_ESCAPED = r"!\1"
_CONTAINS = (
    "s.id || ' ' || s.title || ' ' || s.recipe || ' ' || s.model || ' '"
    " || ifnull(s.task_ref, '') || ' ' || u.prompt LIKE ? ESCAPE '!'"
    " OR EXISTS (SELECT 1 FROM history h WHERE h.session = s.id"
    "  AND h.summary || ' ' || ifnull(h.answer, '') LIKE ? ESCAPE '!')"
)


def overview(
    db: Database, words: str = "", *, limit: int | None = None, status: str | None = None
) -> list[Any]:
    """A listing, newest first, with one line for all the trials of a batch."""
    columns = (
        "coalesce(s.batch, s.id) id, iif(s.batch IS NULL, s.status, 'batch') status, sum(s.steps) steps,"
        " group_concat(DISTINCT s.recipe) recipe, group_concat(DISTINCT s.model) model, coalesce((SELECT"
        " title FROM batches WHERE id = s.batch), s.title) title, count(s.batch) trials"
    )
    order = "GROUP BY 1 ORDER BY max(s.updated_at) DESC"
    return matching(db, columns, order, words, True, limit, {"status": status})


def matching(
    db: Database,
    columns: str,
    order: str,
    words: str,
    trials: bool,
    limit: int | None,
    equal: Mapping[str, Any],
) -> list[Any]:
    """The names in `equal` come from our code alone."""
    tests = [f"s.{name} = ?" for name, value in equal.items() if value]
    values: list[object] = [storable(value) for value in equal.values() if value]
    if not trials:
        tests.append("s.batch IS NULL")
    for word in storable(words).split()[:20]:
        # Plain substrings: no search syntax to trip over, and CJK needs no word breaks.
        # LIKE folds case for ASCII alone, so other words are tried in their usual spellings.
        spellings = {word} if word.isascii() else {word, word.lower(), word.capitalize(), word.upper()}
        tests.append(f"({' OR '.join([_CONTAINS] * len(spellings))})")
        values += [f"%{re.sub(r'([!%_])', _ESCAPED, one[:500])}%" for one in spellings for _ in range(2)]
    return db.rows(
        f"SELECT {columns} FROM sessions s JOIN setups u ON u.session = s.id"
        f" WHERE {' AND '.join(tests) or 1} {order}, s.rowid DESC LIMIT ?",
        (*values, limit or -1),
    )
