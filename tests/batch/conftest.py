import json
import re

import pytest

from gemento_tui.cli.main import invoke
from tests.support.model_server import MODEL, ModelServer, prompt_of


def adder(body):
    """Adds correctly, and approves of whatever it is shown."""
    if body.get("format"):
        return {"reason": "It holds.", "correct": True}
    first, second = re.search(r"(\d+) plus (\d+)", prompt_of(body)).groups()
    return f"The answer is {int(first) + int(second)}."


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr("core.model.faults.RETRY_DELAYS", (0,))


@pytest.fixture
def server():
    with ModelServer(adder, models=(MODEL, "scripted:7b")) as running:
        yield running


@pytest.fixture
def sums(tmp_path):
    """Writes a task file of so many additions."""

    def write(count=3):
        path = tmp_path / "sums.jsonl"
        rows = [{"prompt": f"What is {n} plus 100?", "answer": n + 100} for n in range(1, count + 1)]
        path.write_text("\n".join(map(json.dumps, rows)))
        return str(path)

    return write


@pytest.fixture
def gemento(server, capsys, monkeypatch):
    """Runs a command on the scripted server, and returns its exit code, JSON and stderr."""
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    monkeypatch.setenv("GEMENTO_MODEL", MODEL)

    def run(*words):
        code = invoke([*map(str, words), "--json"])
        out, err = capsys.readouterr()
        return code, json.loads(out), err

    return run


@pytest.fixture
def store(tmp_path):
    from core.batch.store import Batches
    from core.store.database import Database

    db = Database(tmp_path / "home" / "gemento.db")
    yield Batches(db)
    db.close()
