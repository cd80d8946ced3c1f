"""How quick the app is, measured from outside: the real command in a 200×50 pseudo-terminal.

Run with `python -m tests.benchmarks.app`. A time ends when the expected text reaches the terminal.
"""

import asyncio
import itertools
import os
import pty
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from gemento_tui.settings import Settings
from gemento_tui.workbench import Workbench
from tests.support.model_server import MODEL, ModelServer

COMMAND = str(Path(sys.executable).with_name("gemento"))
STEPS, TOKENS_A_SECOND, STARTS, PRESSES = 1000, 200, 5, 100
UP, DOWN, LEFT, RIGHT = b"\x1b[A", b"\x1b[B", b"\x1b[D", b"\x1b[C"


class Terminal:
    def __init__(self, handle, process):
        self.handle, self.process = handle, psutil.Process(process.pid)

    def wait_for(self, text):
        seen, deadline = b"", time.perf_counter() + 60
        while text.encode() not in seen:
            if not select.select([self.handle], [], [], max(0, deadline - time.perf_counter()))[0]:
                raise TimeoutError(f"{text!r} never appeared")
            seen += os.read(self.handle, 1 << 16)

    def idle(self, seconds):
        deadline = time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            if select.select([self.handle], [], [], left)[0]:
                os.read(self.handle, 1 << 16)

    def press(self, key, expected):
        started = time.perf_counter()
        os.write(self.handle, key)
        self.wait_for(expected)
        return time.perf_counter() - started

    @property
    def cpu(self):
        return sum(self.process.cpu_times()[:2])


@contextmanager
def launch(*arguments):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, 200))
    process = subprocess.Popen([COMMAND, *arguments], stdin=theirs, stdout=theirs, stderr=theirs)
    try:
        yield Terminal(ours, process)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def time_start(name, expected, *arguments):
    runs = []
    for _ in range(STARTS):
        started = time.perf_counter()
        with launch(*arguments) as terminal:
            terminal.wait_for(expected)
            runs.append((time.perf_counter() - started, terminal.cpu, terminal.process.memory_info().rss))
    seconds, cpu, memory = map(statistics.median, zip(*runs, strict=True))
    print(f"{name}: {seconds:.2f} s ({cpu:.2f} s of CPU), {memory / 1e6:.0f} MB; median of {STARTS}")


def time_keys(terminal, name, keys, expected):
    times = []
    for key in itertools.islice(itertools.cycle(keys), PRESSES):
        times.append(1000 * terminal.press(key, expected))
        terminal.idle(0.13)
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"key to paint, {name}: median {median:.0f} ms, 95th percentile {slow:.0f} ms; {PRESSES} presses")


async def long_session(server, database):
    numbers = itertools.count(1000)

    def script(body):
        n = next(numbers)
        if body.get("format"):
            return {"reason": f"The total of {n} leaves the rejects out.", "correct": False, "wrong": []}
        return (
            f"The plant makes {n} * 3 = {n * 3} bolts.\nThen {n * 3} - 7 = {n * 3 - 7}.\nAnswer: {n * 3 - 7}"
        )

    server.script = script
    async with Workbench(Settings(host=server.url, model=MODEL, db=database)) as bench:
        recipe = bench.recipe("abc", ["early_stop=false", f"budget.loops={STEPS}"])
        session = await bench.start("How many good bolts are left?", recipe)
        await session.run(steps=STEPS - 1)
        # An edit makes the thousandth step, so that the Proposer, which writes prose, is next.
        session.edit(session.state.tattoo.add("Some bolts are rejected.", "human"))
        return session.id


def main():
    with tempfile.TemporaryDirectory() as folder, ModelServer() as server:
        database = Path(folder, "lab.db")
        os.environ.update(GEMENTO_HOME=folder, GEMENTO_CONFIG=f"{folder}/none.toml", TERM="xterm-256color")
        flags = "--host", server.url, "--model", MODEL, "--db", str(database)
        session = asyncio.run(long_session(server, database))
        time_start("gemento --help", "Commands", "--help")
        time_start("first frame", "Try the example", *flags)
        time_start(f"opening {STEPS:,} steps", "Steps", "open", session, *flags)

        lines = (" ".join(f"word{row}x{n}" for n in range(40)) for row in range(500))
        server.script, server.delay = ["\n".join(lines)], 1 / TOKENS_A_SECOND
        with launch("open", session, *flags) as terminal:
            terminal.wait_for("Steps")
            terminal.press(b"n", "word1x0")
            time_keys(terminal, "picking an assertion", (UP, DOWN), "▸")
            time_keys(terminal, "moving in time", (LEFT, LEFT, RIGHT, RIGHT), "Steps")
            terminal.wait_for("tok/s")  # The stream was still going.
            print(f"memory while streaming: {terminal.process.memory_info().rss / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
