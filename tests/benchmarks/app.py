"""How quick the app is, measured from outside: the real command in a 200×50 pseudo-terminal.

Run with `python -m tests.benchmarks.app`. A time ends when the expected text reaches the terminal.
"""

import asyncio
import itertools
import os
import statistics
import tempfile
import time
from pathlib import Path

from gemento_tui.wiring.settings import Settings
from gemento_tui.wiring.workbench import Workbench
from tests.support.model_server import MODEL, ModelServer
from tests.support.terminal import launch

STEPS, TOKENS_A_SECOND, STARTS, PRESSES = 1000, 200, 5, 100
UP, DOWN, LEFT, RIGHT = b"\x1b[A", b"\x1b[B", b"\x1b[D", b"\x1b[C"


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
    times, before = [], terminal.cpu
    for key in itertools.islice(itertools.cycle(keys), PRESSES):
        times.append(1000 * terminal.press(key, expected))
        terminal.idle(0.13)
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    cpu = 1000 * (terminal.cpu - before) / PRESSES
    print(
        f"key to paint, {name}: median {median:.0f} ms, 95th percentile {slow:.0f} ms; {PRESSES} presses, "
        f"with {cpu:.0f} ms of CPU from one to the next"
    )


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
        # An installed package has its bytecode, whatever this shell says about writing it.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.setdefault("PYTHONPYCACHEPREFIX", f"{folder}/bytecode")
        flags = "--host", server.url, "--model", MODEL, "--db", str(database)
        session = asyncio.run(long_session(server, database))
        time_start("gemento --help", "Commands", "--help")
        time_start("first frame", "Try the example", *flags)
        time_start("with the recent sessions", "good bolts", *flags)
        time_start("a new conversation", "Ask anything", "chat", *flags)
        time_start(f"opening {STEPS:,} steps", "Steps", "open", session, *flags)

        lines = (" ".join(f"word{row}x{n}" for n in range(40)) for row in range(1000))
        server.script, server.delay = ["\n".join(lines)], 1 / TOKENS_A_SECOND
        with launch("open", session, *flags) as terminal:
            terminal.wait_for("Steps")
            terminal.press(b"n", "word1x0")
            time_keys(terminal, "picking an assertion", (UP, DOWN), "▸")
            time_keys(terminal, "moving in time", (LEFT,) * 10 + (RIGHT,) * 10, "Steps")
            terminal.wait_for("tok/s")  # The stream was still going.
            terminal.press(b"A", "anything")
            terminal.press(b"\x1b", "stopped")
            terminal.press(b"Go on.\r", "word1x0")
            time_keys(terminal, "typing in the conversation", (b"#", b"\x7f#"), "#")
            print(f"memory while streaming: {terminal.process.memory_info().rss / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
