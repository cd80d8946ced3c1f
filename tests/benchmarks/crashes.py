"""`kill -9` at 200 random moments over runs and batches. Any loss or doubling is an AssertionError."""

import random
import tempfile
from pathlib import Path

from tests.support.crashes import finish, kill_repeatedly
from tests.support.http_scripts import restless
from tests.support.model_server import ModelServer

KILLS_EACH = 100

if __name__ == "__main__":
    moments = random.Random(0)
    with tempfile.TemporaryDirectory() as folder, ModelServer(restless) as server:
        for kind in ("run", "batch"):
            unbroken = finish(kind, Path(folder) / f"{kind}.db", server.url)
            kills = rounds = 0
            while kills < KILLS_EACH:
                rounds += 1
                db = Path(folder) / f"{kind}-{rounds}.db"
                kills += kill_repeatedly(kind, db, server.url, moments, KILLS_EACH - kills)
                assert finish(kind, db, server.url) == unbroken
            print(
                f"{kind}: {kills} kills in {rounds} databases; each resumed to the same {len(unbroken)} steps"
            )
