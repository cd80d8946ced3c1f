"""What `gemento serve` costs, in front of a scripted model on loopback.

    python -m tests.benchmarks.serve [--requests N] [--no-store]

It measures the time added to a `raw` request and to its first token, 200 clients at once, and memory.
"""

import argparse
import json
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from tests.support.model_server import MODEL, ModelServer, Say

CLIENTS, TIMED, WARM_UP = 200, 300, 30


def echo(body):
    """Each client can tell its own reply from another's."""
    prompt = body["messages"][-1]["content"]
    return Say(
        prompt, wait=0.5 if prompt.startswith("Slow") else 0, end="stall" if "Stall" in prompt else "stop"
    )


def connect(url):
    return closing(HTTPConnection(urlsplit(url).netloc, timeout=300))


def ask(connection, model, prompt, *, stream=False):
    body = {"model": model, "messages": [{"role": "user", "content": prompt}], "stream": stream}
    connection.request("POST", "/v1/chat/completions", json.dumps(body).encode())
    response = connection.getresponse()
    return response.status, response.read().decode()


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


@contextmanager
def serving(host, database, flags):
    command = [sys.executable, "-m", "gemento_tui", "serve", "--port", "0", "--quiet", *flags]
    command += ["--host", host, "--model", MODEL, "--db", str(database)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process.stderr.readline().split()[-1], psutil.Process(process.pid)
        finally:
            process.terminate()
            print(process.stderr.read(), end="")


def whole_reply(connection, model, number):
    assert ask(connection, model, f"Question {number}")[0] == 200


def first_token(connection, model, number):
    """The model then stalls, so the token cannot have waited for the end of the reply."""
    body = {"model": model, "messages": [{"role": "user", "content": f"Stall {number}"}], "stream": True}
    connection.request("POST", "/v1/chat/completions", json.dumps(body).encode())
    assert any(b'"Stall' in line for line in connection.getresponse())
    connection.close()


def added_time(url, process, model, wait_for):
    """The two are asked in turn, so that a busy machine slows both."""
    times = {MODEL: [], "raw": []}
    with connect(model.url) as direct, connect(url) as through:
        for number in range(-WARM_UP, TIMED):
            if number == 0:
                times, cpu = {name: [] for name in times}, cpu_seconds(process)
            for name, connection in ((MODEL, direct), ("raw", through)):
                began = time.perf_counter()
                wait_for(connection, name, number)
                times[name].append(1000 * (time.perf_counter() - began))
                time.sleep(0.01)  # For the server to put the last run away.
    added = [ours - bare for bare, ours in zip(*times.values(), strict=True)]
    print(
        f"Added to the {wait_for.__name__.replace('_', ' ')}: median {statistics.median(added):.1f} ms,"
        f" 95th percentile {statistics.quantiles(added, n=20)[-1]:.1f} ms;"
        f" {1000 * (cpu_seconds(process) - cpu) / TIMED:.1f} ms of the server's CPU"
    )


def crowd(url):
    """Every other client streams."""
    together = threading.Barrier(CLIENTS)

    def client(number):
        with connect(url) as connection:
            together.wait()
            status, text = ask(connection, "raw", f"Slow question {number}.", stream=number % 2 == 0)
        return status == 200 and f" {number}." in text

    began = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        right = sum(pool.map(client, range(CLIENTS)))
    print(f"{CLIENTS} clients at once: {right} got their own answer, in {time.perf_counter() - began:.1f} s")


def memory(url, process, model, requests):
    sizes = []
    with connect(url) as connection:
        for number in range(1, requests + 1):
            assert ask(connection, "raw", f"Question {number}", stream=number % 2 == 0)[0] == 200
            if number % max(1, requests // 10) == 0:
                sizes.append(f"{process.memory_info().rss / 1e6:.1f}")
                model.requests.clear()
                model.seen.clear()
    print(f"MB after each tenth of {requests:,} requests: {', '.join(sizes)}")


def stored(database, expected):
    with closing(sqlite3.connect(database)) as db:
        [finished] = db.execute("SELECT count(*) FROM sessions WHERE status = 'finished'").fetchone()
    claims = len(list(Path(f"{database}.claims").iterdir()))
    print(f"Stored: {finished:,} finished sessions of {expected:,}; {claims} files left in the claims folder")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--no-store", action="store_true")
    given = parser.parse_args()
    print(f"Load average before: {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as folder, ModelServer(echo) as scripted:
        path = Path(folder, "serve.db")
        with serving(f"{scripted.url}/v1", path, ["--no-store"] * given.no_store) as (address, server):
            added_time(address, server, scripted, whole_reply)
            added_time(address, server, scripted, first_token)
            crowd(address)
            memory(address, server, scripted, given.requests)
        if not given.no_store:
            stored(path, WARM_UP + TIMED + CLIENTS + given.requests)
