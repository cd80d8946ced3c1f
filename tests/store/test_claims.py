import pytest

from core.basics.errors import BusyError
from core.store import claims
from core.store.claims import claim


def test_no_file_outlives_its_claim_and_a_sweep_spares_live_ones(tmp_path):
    database, folder = tmp_path / "lab.db", tmp_path / "lab.db.claims"
    with claim(database, "batch", "live"):
        (folder / "session-killed").touch()
        claims._sweep_once.cache_clear()  # As in a new process.
        with pytest.raises(BusyError), claim(database, "batch", "live"):
            pass
        assert [path.name for path in folder.iterdir()] == ["batch-live"]
    with pytest.raises(OSError, match="not ours"), claim(database, "batch", "live"):
        raise OSError("not ours")
    assert not list(folder.iterdir())
