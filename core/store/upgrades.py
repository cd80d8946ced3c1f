"""Steps of format 1 as format 2 has them, for databases and exported sessions alike.

Format 1 packed ratings, questions and rival readings into an assertion's `confidence` and `note`, and
told votes by their author. The techniques below are named as they were then, and must stay so.
"""

import json
import sqlite3
from typing import Any

Json = dict[str, Any]
Known = dict[str, Json]
"""By assertion id: its `data` so far, and whether it is `quoted` from a document."""

_RIVAL = "a rival reading of "
_RENAMED = {"merit": "rank", "best_merit": "best_rank"}


def upgrade_step(step: Json, recipe: Json, known: Known) -> Known:
    """Rewrite a step's `changes` and `progress` in place. Returns what the next step must know."""
    step["progress"] = {_RENAMED.get(key, key): value for key, value in step["progress"].items()}
    stage = recipe.get("stages", {}).get(step["role"], {})
    reply = stage.get("reply") if stage.get("check") is None else None
    learnt: Known = {}
    for added in step["changes"].get("added", ()):
        if reply == "sample" and not added.get("evidence"):
            added["kind"] = "vote"
        elif stage.get("check") == "check_working":
            added["kind"] = "attempt"
        elif added.get("note", "").startswith(_RIVAL):
            added |= {"kind": "rival", "data": {"rival_of": added.pop("note").removeprefix(_RIVAL)}}
        if added.get("evidence") or added.get("data") or added["id"] in known:
            learnt[added["id"]] = {"quoted": bool(added.get("evidence")), "data": added.get("data", {})}
    for key, values in step["changes"].get("changed", {}).items():
        before = known.get(key, {"quoted": False, "data": {}})
        if data := _unpacked(values, reply, before["quoted"]):
            values["data"] = before["data"] | data
            learnt[key] = before | {"data": values["data"]}
    return known | learnt if learnt else known


def _unpacked(values: Json, reply: str | None, quoted: bool) -> Json:
    if reply == "rating" and "confidence" in values:
        return {"rating": values.pop("confidence") if quoted else values["confidence"]}
    if reply in ("question", "lookup") and "note" in values:
        question, _, answer = values.pop("note").partition("?")
        return {"question": f"{question}?", "blind_answer": answer.strip()}
    return {}


def upgrade_steps(db: sqlite3.Connection) -> None:
    """Session by session. A step that forks share is read by each, and written by the first."""
    db.execute("CREATE TEMP TABLE upgraded (id INTEGER PRIMARY KEY, changes TEXT, progress TEXT)")
    for session, text in db.execute("SELECT session, recipe FROM setups ORDER BY rowid"):
        recipe, known = json.loads(text), Known()
        for key, role, changes, progress in db.execute(
            "SELECT id, role, changes, progress FROM history WHERE session = ? ORDER BY number", (session,)
        ):
            step = {"role": role, "changes": json.loads(changes), "progress": json.loads(progress)}
            known = upgrade_step(step, recipe, known)
            texts = (json.dumps(step[name], ensure_ascii=False) for name in ("changes", "progress"))
            db.execute("INSERT OR IGNORE INTO upgraded VALUES (?, ?, ?)", (key, *texts))
    db.execute(
        "UPDATE steps SET (changes, progress) ="
        " (SELECT changes, progress FROM upgraded u WHERE u.id = steps.id)"
        " WHERE id IN (SELECT id FROM upgraded)"
    )
    db.execute("DROP TABLE upgraded")
