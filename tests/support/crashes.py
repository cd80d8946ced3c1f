"""Killing real `gemento` processes at random moments, and checking what they leave behind."""

import contextlib
import io
import multiprocessing
import sqlite3
import sys
from contextlib import closing

from gemento_tui.cli.main import invoke
from tests.support.model_server import MODEL

# Children are forked with their imports done, so that a kill lands in the work and not in start-up.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(
    [
        __name__,
        "gemento_tui.cli.driver",
        "gemento_tui.batches.batching",
        "core.model.ollama",
        "tools.registry",
        "tools.techniques",
        "jinja2.sandbox",
        "httpcore",
        "numpy",
    ]
)


def _quietly(arguments):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as errors:
        code = invoke(arguments)
    if code:
        sys.exit(errors.getvalue())


def launch(arguments):
    process = _processes.Process(target=_quietly, args=([str(one) for one in arguments],))
    process.start()
    return process


def query(db, sql):
    if not db.exists():
        return []
    with closing(sqlite3.connect(db, timeout=30)) as connection:
        made = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'history'").fetchall()
        return connection.execute(sql).fetchall() if made else []


def steps(db):
    return sorted(
        query(
            db,
            "SELECT s.recipe, s.seed, s.title, number, role, summary"
            " FROM history JOIN sessions s ON s.id = session",
        )
    )


def command(kind, db, host):
    """The command that starts the work in this database, or goes on with it."""
    where = ["--db", db, "--host", host]
    if kind == "run":
        started = query(db, "SELECT id FROM sessions")
        fresh = ["run", "What is 12 * 12?", "--recipe", "abc-tools:loops=25", "--model", MODEL]
        return [*(["resume", started[0][0]] if started else fresh), *where]
    started = query(db, "SELECT id FROM batches")
    fresh = [
        "quick",
        "--limit",
        3,
        "--repeats",
        2,
        "--recipe",
        "raw",
        "--recipe",
        "abc:loops=4",
        "--model",
        MODEL,
    ]
    return ["batch", *(["--resume", started[0][0]] if started else fresh), "--jobs", 2, *where]


def finish(kind, db, host):
    process = launch(command(kind, db, host))
    process.join()
    assert process.exitcode == 0
    return steps(db)


def kill_repeatedly(kind, db, host, random, most):
    """Kill the work up to `most` times. Return how many kills hit a live process."""
    for kills in range(most):
        process = launch(command(kind, db, host))
        process.join(random.uniform(0, 0.4))
        committed = steps(db)
        process.kill()
        process.join()
        assert query(db, "PRAGMA integrity_check") in ([], [("ok",)])
        assert query(db, "PRAGMA foreign_key_check") == []
        assert set(committed) <= set(steps(db))
        assert (
            query(
                db,
                "SELECT 1 FROM sessions "
                "WHERE steps != (SELECT count(*) FROM history WHERE session = sessions.id)",
            )
            == []
        )
        if process.exitcode >= 0:
            assert process.exitcode == 0
            return kills
    return most
