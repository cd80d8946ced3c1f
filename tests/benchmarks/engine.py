"""The engine's own time and storage for each step, commit included, over a 1,000-step session.

The model answers at once from the same process, so that only our work is measured. Times are processor time.
"""

import asyncio
import statistics
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from tests.support.lab import never_settling, scripted_lab


def stored_bytes(db):
    return db.rows("SELECT page_count * page_size AS n FROM pragma_page_count, pragma_page_size")[0]["n"]


async def measure(lab, recipe):
    session = lab.start(f"{recipe}:loops=1000,early_stop=false", never_settling)
    empty, moments, sizes = stored_bytes(lab.store.db), [time.process_time()], {}

    def note(session):
        moments.append(time.process_time())
        if len(session.steps) % 250 == 0:
            sizes[len(session.steps)] = stored_bytes(lab.store.db) - empty
        return False

    await session.run(steps=1012, until=note)
    spans = [1000 * (b - a) for a, b in pairwise(moments)]
    early, late = statistics.median(spans[4:28]), statistics.median(spans[-24:])
    print(f"{recipe}: median {early:.2f} ms a step around step 10, {late:.2f} ms around step 1,000")
    print("  bytes a step: " + ", ".join(f"{size // steps:,} at {steps}" for steps, size in sizes.items()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, scripted_lab(Path(folder) / "lab.db") as lab:
        for name in ("abc", "abc-tools"):
            asyncio.run(measure(lab, name))
