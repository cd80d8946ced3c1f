import pytest

from core.model import faults
from tests.support.model_server import unused_url


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    """No Ollama is running or on PATH, and nothing can be downloaded."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    for name in ("GEMENTO_DEFAULT_HOST", "GEMENTO_LIBRARY_URL"):
        monkeypatch.setenv(name, unused_url())
    monkeypatch.setattr(faults, "RETRY_DELAYS", ())
