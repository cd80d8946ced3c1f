import pytest
from hypothesis import settings

from tests.support.model_server import unused_url

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test reads or writes the user's own settings, data or server."""
    monkeypatch.setenv("GEMENTO_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GEMENTO_CONFIG", str(tmp_path / "config.toml"))
    for name in ("GEMENTO_DEFAULT_HOST", "GEMENTO_LIBRARY_URL"):
        monkeypatch.setenv(name, unused_url())
    for name in (
        "GEMENTO_MODEL",
        "GEMENTO_DB",
        "OLLAMA_HOST",
        "NO_COLOR",
        "GEMENTO_API_KEY",
        "OPENAI_API_KEY",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def scripted(tmp_path):
    from tests.support.lab import scripted_lab

    with scripted_lab(tmp_path / "scripted.db") as lab:
        yield lab
