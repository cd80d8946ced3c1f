import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test reads or writes the user's own settings or data."""
    monkeypatch.setenv("GEMENTO_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GEMENTO_CONFIG", str(tmp_path / "config.toml"))
    for name in ("GEMENTO_MODEL", "GEMENTO_DB", "OLLAMA_HOST", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
