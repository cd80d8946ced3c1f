"""Processor time of the `query` recipe on a large file, with a scripted model, beside plain DuckDB.

Arguments: `csv` or `log`, and the size in MB.
"""

import asyncio
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb

from core.basics.limits import MB
from tests.support.lab import scripted_lab
from tests.support.logs import events
from tools.documents import load_documents

QUERIES = {
    "csv": (
        "SELECT count(*) FROM big WHERE status = 'open' AND price > 50",
        "SELECT city FROM big GROUP BY city ORDER BY sum(price * quantity) DESC LIMIT 1",
    ),
    "log": (
        "SELECT count(*) FROM big WHERE line LIKE '%Refused password%'",
        "SELECT ip FROM big WHERE line LIKE '%Refused password%' GROUP BY ip ORDER BY count(*) DESC LIMIT 1",
    ),
}
ORDERS = """COPY (SELECT n AS id, DATE '2030-01-01' + (n % 700)::INT AS day, 'City ' || hash(n) % 500 AS city,
    ['kettle', 'lamp', 'blanket'][1 + n % 3] AS product, 1 + n % 17 AS quantity,
    (hash(n + 1) % 10000 / 100)::DECIMAL(6, 2) AS price, ['open', 'shipped'][1 + n % 2] AS status
    FROM range({rows}) t(n)) TO '{path}'"""
PLAIN = {
    "csv": "FROM '{path}'",
    "log": "SELECT line, regexp_extract(line, 'from (\\S+)', 1) AS ip"
    " FROM read_csv('{path}', columns = {{line: 'VARCHAR'}}, delim = '\t', header = false)",
}


def write(kind, path, size):
    if kind == "csv":
        duckdb.execute(ORDERS.format(rows=size * MB // 49, path=path))
    else:
        with path.open("w") as file:
            file.writelines(event.line + "\n" for event in events(size * MB // 75))


async def measure(kind, path):
    with scripted_lab(path.with_name("lab.db")) as lab:
        started = time.process_time()
        session = await lab.run(
            "query", list(QUERIES[kind]), prompt="Count.", documents=load_documents([path])
        )
        first, answers = time.process_time(), [session.info.answer]
        session.ask("And the top one?")
        await session.run()
        ended, answers = time.process_time(), [*answers, session.info.answer]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{path.stat().st_size / MB:.0f} MB: load and count {first - started:.2f} s, ", end="")
    print(f"ranking as a follow-up {ended - first:.2f} s, peak memory {peak:.0f} MB")
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        db.execute(f"CREATE TABLE big AS {PLAIN[kind].format(path=path)}")
        right = [db.execute(query).fetchall()[0][0] for query in QUERIES[kind]]
    plain = time.process_time() - ended
    assert all(answer.endswith(f"Answer: {one}") for answer, one in zip(answers, right, strict=True)), answers
    print(f"plain DuckDB {plain:.2f} s; the lab takes {(ended - started) / plain:.1f} times that")


if __name__ == "__main__":
    kind, size, *target = sys.argv[1:]
    if target:  # In a process of its own, so that the peak is not the writer's.
        write(kind, Path(*target), int(size))
    else:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"big.{kind}")
            subprocess.run([sys.executable, "-m", __spec__.name, kind, size, path], check=True)
            asyncio.run(measure(kind, path))
