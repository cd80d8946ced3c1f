"""A bench on a scripted server. Set `server.script` to change what the model says."""

import itertools

import pytest

from core.model import faults
from core.store import sessions
from gemento_tui.app.app import LabApp
from gemento_tui.wiring.settings import Settings
from gemento_tui.wiring.workbench import Workbench
from tests.support.model_server import MODEL, ModelServer


def agreeable(body):
    """Proposes 42 and accepts it, so `abc` settles in three steps."""
    if body.get("format"):
        return {"reason": "The sum is right.", "correct": True, "wrong": []}
    return "6 * 7 = 42.\nThe answer is 42."


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(faults, "RETRY_DELAYS", (0, 0))
    with ModelServer(agreeable) as server:
        yield server


@pytest.fixture
def bench(server, tmp_path):
    bench = Workbench(Settings(host=server.url, model=MODEL, db=tmp_path / "lab.db"))
    yield bench
    bench.close()


@pytest.fixture
def app(bench):
    """Leaving `app.run_test()` closes the bench, so assert on the store inside it."""
    return LabApp(bench)


@pytest.fixture
def steady_ids(monkeypatch):
    """Session ids and dates that are the same in every run, for snapshots."""
    numbers = itertools.count(1)
    monkeypatch.setattr(sessions, "new_id", lambda: f"a{next(numbers):07d}")
    monkeypatch.setattr(sessions, "now", lambda: "2026-01-01T12:00:00.000+00:00")
