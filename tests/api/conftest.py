import pytest

from core.model import faults
from gemento_tui import Lab
from tests.support.model_server import MODEL, ModelServer


def agreeable(body):
    """Answers 42 and accepts it."""
    if "count" in (body.get("format") or {}).get("properties", ()):
        return {"count": 42}
    if body.get("format"):
        return {"reason": "Right.", "correct": True, "wrong": []}
    return "The answer is 42."


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setattr(faults, "RETRY_DELAYS", (0, 0))
    monkeypatch.chdir(tmp_path)
    with ModelServer(agreeable, capabilities=["tools"]) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        monkeypatch.setenv("GEMENTO_MODEL", MODEL)
        yield server


@pytest.fixture
def lab(server):
    with Lab() as lab:
        yield lab
