"""How `gemento fill` scales, with a scripted model: python -m tests.benchmarks.fill [all] [ROWS...]

It uses the embedding model of your settings, and a new cache of vectors. One row in a hundred is doubtful,
and so goes to the model. With `all`, every row does.
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

from tests.support.model_server import MODEL, ModelServer

LABELS, GIVEN = 40, 10


def rows(count):
    draw = random.Random(0)
    words = [word for word in Path(random.__file__).read_text().lower().split() if word.isalpha()]
    words = sorted(set(words), key=words.count)[: 12 * LABELS]
    for number in range(LABELS * GIVEN + count):
        label, vague = number % LABELS, draw.random() < 0.01
        text = " ".join(draw.sample(words if vague else words[label::LABELS], 8))
        yield f"{text} {number}", f"kind {label}" * (number < LABELS * GIVEN)


def measure(count, host, cut):
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "in.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("text", "kind"), *rows(count)])
        flags = f"--into kind --set doubt_cut={cut} --json --quiet --host {host} --model {MODEL}".split()
        files = [f"{folder}/in.csv", "-o", f"{folder}/out.csv", "--db", f"{folder}/lab.db"]
        command = [sys.executable, "-m", "gemento_tui", "fill", *files, *flags]
        began = time.monotonic()
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
            result = json.load(process.stdout)
            usage = os.wait4(process.pid, 0)[2]
    pace = count / (time.monotonic() - began)
    seconds = usage.ru_utime + usage.ru_stime
    print(
        f"{result['filled']:,} rows, {result['calls']:,} calls: {seconds:.1f} s of processor time,"
        f" {pace:.0f} rows a second by the clock, {usage.ru_maxrss / 1024:.0f} MB"
    )


if __name__ == "__main__":
    with ModelServer(["A"]) as server:
        server.requests = server.seen = deque(maxlen=1)
        for size in [word for word in sys.argv[1:] if word != "all"] or (10_000, 100_000):
            measure(int(size), server.url, 0 if "all" in sys.argv else 0.3)
