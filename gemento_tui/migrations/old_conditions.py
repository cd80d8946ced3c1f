"""Going on with a batch whose recipes have changed, so that no condition holds two versions of one."""

from collections.abc import Collection

from core.batch.results import Condition
from core.batch.store import Batches
from core.plugins.registry import Registry
from core.store.renewal import Renewal, renewal

_EARLIER = " (earlier version)"


def renew_conditions(store: Batches, batch: str, registry: Registry, only: Collection[int] = ()) -> list[str]:
    """Give today's recipe to each outdated condition with trials to run. Returns what to tell the user."""
    sql = "SELECT DISTINCT condition FROM trials WHERE batch = ? AND state != 'scored'"
    with store.db.write():
        unfinished = {key for (key,) in store.db.execute(sql, (batch,)).fetchall() if not only or key in only}
        tuning = store.find(batch).plan.tuning
        racing = tuning and not tuning.confirmation  # It may yet add trials to any of them.
        return [
            _renew(store, batch, one, found)
            for one in store.conditions(batch)
            if (racing or one.key in unfinished) and (found := renewal(one.recipe, registry))
        ]


def _renew(store: Batches, batch: str, condition: Condition, renewed: Renewal) -> str:
    """The condition keeps its name and key, to which the plan refers, and its scores move to a new one."""
    db, plan, own = store.db, store.find(batch).plan, (batch, condition.key)
    trials = "FROM trials WHERE batch = ? AND condition = ?"
    if condition.name.endswith(_EARLIER):
        db.execute(f"DELETE {trials} AND state != 'scored'", own)
        return f"{condition.name} cannot run any more."
    note = f"{renewed.note} All of its trials run under today's recipe."
    planned = db.rows(f"SELECT * {trials}", own)
    scored = [row for row in planned if row["state"] == "scored" and not plan.tuning]  # A race keeps none.
    for row in planned:
        if not (row["state"] == "scored" and scored):  # It becomes a session like any other.
            db.update("sessions", {"batch": None}, id=row["session"])
    db.execute(f"DELETE {trials}", own)
    for row in planned:
        db.insert(
            "trials", {name: row[name] for name in ("id", "batch", "task", "condition", "repeat", "seed")}
        )
    if scored:
        earlier = condition.replace(key=len(store.conditions(batch)), name=condition.name + _EARLIER)
        store.add_condition(batch, earlier)
        for row in scored:
            db.insert("trials", row | {"id": None, "condition": earlier.key})
        note += f" Those scored so far are kept apart, as {earlier.name}."
    db.update(
        "batch_conditions", {"recipe": renewed.recipe.model_dump_json()}, batch=batch, key=condition.key
    )
    return note
