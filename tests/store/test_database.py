import sqlite3
from contextlib import closing

import pytest

from core.basics.errors import StoreError
from core.store.claims import claim
from core.store.database import Database
from gemento_tui.wiring.settings import load_settings


def foreign(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE sessions (id)")


def newer(path):
    with closing(Database(path)) as db:
        db.execute("PRAGMA user_version = 99")


def truncated(path):
    Database(path).close()
    path.write_bytes(path.read_bytes()[:5000])


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (foreign, "another program"),
        (newer, "newer Gemento"),
        (truncated, "corrupt"),
        (lambda path: path.write_text("notes " * 99), "not a database"),
    ],
)
def test_a_file_that_is_not_ours_to_use_is_left_as_it_was(tmp_path, make, named):
    path = tmp_path / "lab.db"
    make(path)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=named):
        Database(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("pragma", "undo", "named"),
    [
        ("max_page_count = 1", "max_page_count = 99999", "disk is full"),
        ("query_only = ON", "query_only = OFF", "read-only"),
    ],
)
async def test_a_step_that_cannot_be_written_is_not_half_written(scripted, pragma, undo, named):
    session = scripted.start("abc", ["Answer: " + "long " * 5000, {"correct": True}])
    scripted.store.db.execute(f"PRAGMA {pragma}")
    with pytest.raises(StoreError, match=named):
        await session.run()
    scripted.store.db.execute(f"PRAGMA {undo}")
    assert (
        session.steps
        == scripted.open(session.id).steps
        == scripted.store.db.rows("SELECT * FROM steps")
        == []
    )
    await session.run(steps=1)
    assert scripted.open(session.id).info.steps == 1


def test_a_new_file_uses_wal_and_foreign_keys(tmp_path):
    with closing(Database(tmp_path / "new" / "lab.db")) as db:
        assert db.rows("SELECT * FROM pragma_journal_mode, pragma_foreign_keys") == [
            {"journal_mode": "wal", "foreign_keys": 1}
        ]


def test_the_files_are_for_their_user_alone(tmp_path):
    (config := tmp_path / "config.toml").write_text('db = "new/lab.db"')
    config.chmod(0o644)
    path = load_settings().db
    for _ in ("new", "as an earlier release left it"):
        with closing(Database(path)) as db, claim(path, "session", "a1"):
            db.insert("inputs", {"path": "x"}, or_ignore=True)
            files = [config, path.parent, *path.parent.rglob("*")]
            assert len(files) == 7
            assert [file.name for file in files if file.stat().st_mode & 0o077] == []
        path.chmod(0o644)
