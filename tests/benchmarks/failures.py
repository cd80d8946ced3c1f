"""The failures table at 10,000 trials of a labelling set: the real command in a 200×50 pseudo-terminal.

Run with `python -m tests.benchmarks.failures`.
"""

import os
import tempfile
from contextlib import closing
from pathlib import Path

from core.store.database import Database
from tests.benchmarks.app import DOWN, time_keys
from tests.benchmarks.report import TRIALS, store_batch
from tests.support.model_server import MODEL, ModelServer
from tests.support.terminal import launch

PAGE_DOWN, BACKSPACE = b"\x1b[6~", b"\x7f"


def main():
    with tempfile.TemporaryDirectory() as folder, ModelServer() as server:
        path = Path(folder, "lab.db")
        with closing(Database(path)) as db:
            store_batch(db, 1, labelled=True)
        os.environ.update(GEMENTO_HOME=folder, GEMENTO_CONFIG=f"{folder}/none.toml", TERM="xterm-256color")
        with launch("--host", server.url, "--model", MODEL, "--db", str(path)) as terminal:
            terminal.wait_for("Try the example")
            terminal.press(b"b", "benchmark")
            before, seconds = terminal.cpu, terminal.press(b"f", "scored trials")
            print(f"opening {TRIALS:,} trials: {seconds:.2f} s ({terminal.cpu - before:.2f} s of CPU)")
            terminal.wait_for("It scored")  # The statistics are done.
            time_keys(terminal, "moving the cursor", (DOWN,), "▸")
            time_keys(terminal, "turning a page", (PAGE_DOWN,), "▸")
            time_keys(terminal, "grouping", (b"g",), "scored trials")
            terminal.press(b"/", "filter")
            time_keys(terminal, "filtering", (b"s", b"p", BACKSPACE, BACKSPACE), "scored trials")
            print(f"memory: {terminal.process.memory_info().rss / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
