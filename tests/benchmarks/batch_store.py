"""How long a batch of 10,000 scored trials takes to store and to load."""

import tempfile
import time
from pathlib import Path

from core.batch.marking import Marks
from core.batch.plan import Plan, in_order
from core.batch.results import Attempt, Condition
from core.batch.store import Batches
from core.engine.state import Setup
from core.protocols.task import Score
from core.store.database import Database
from core.store.sessions import Sessions
from tasksets.catalog import load_set
from tests.support.recipes import load_recipe


def fill(store):
    cases = {case.id: case for case in load_set("arithmetic", split="dev", count=500).cases}
    recipes = [load_recipe(name) for name in ("raw", "loop", "abc", "pevr")]
    conditions = [Condition(key=key, name=r.name, model="m", recipe=r) for key, r in enumerate(recipes)]
    slots, plan = list(in_order(list(cases), conditions, 5)), Plan(set_name="arithmetic", repeats=5)
    began = time.perf_counter()
    key = store.create("benchmark", plan, conditions, list(cases.values()), slots)
    print(f"create {len(slots):,} trials: {time.perf_counter() - began:.2f} s")
    attempts = (Attempt(0, True, True, True), Attempt(1, False, True, False))
    marks = Marks(Score(value=1, reason="Right."), None, ((0, 1), attempts, None))
    with store.db.write():
        for slot in slots:
            setup = Setup(task=cases[slot.task].task, recipe=recipes[slot.condition], model="m")
            store.begin(key, slot, Sessions(store.db).create(setup, None, batch=key, answer="42").id)
            store.record(key, slot, marks)
    return key


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        batches = Batches(Database(Path(folder) / "benchmark.db"))
        batch = fill(batches)
        wall, cpu = time.perf_counter(), time.process_time()
        batches.results(batch)
        print(f"load: {time.perf_counter() - wall:.2f} s ({time.process_time() - cpu:.2f} s of CPU)")
        batches.db.close()
