"""Opening the database safely, and writing to it in transactions."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from core.basics.errors import InputError, StoreError, UnusableDatabaseError
from core.store.private import create_private, keep_private
from core.store.schema import APPLICATION_ID, FORMAT_VERSION, migrate

IN_MEMORY = Path(":memory:")
"""SQLite's name for a database that has no file."""
_BUSY_SECONDS = 30
_ELSEWHERE = "Name another file with --db."


def beside(database: Path, ending: str) -> Path:
    return Path(os.path.realpath(database) + ending)


def files_of(database: Path) -> list[Path]:
    """The database, and all that is kept beside it."""
    endings = ("", "-wal", "-shm", "-journal", "-scratch", ".claims", ".vectors")
    return [beside(database, ending) for ending in endings]


class Database:
    """One connection, for one thread at a time. Every SQLite failure leaves it as a `StoreError`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.closed = self._erase_next = False
        try:
            if path != IN_MEMORY:
                create_private(path)
        except OSError as error:
            raise StoreError(f"Cannot create {path.parent}: {error.strerror}.", _ELSEWHERE) from error
        with self._plain_errors():
            self._connection = sqlite3.connect(
                path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare()
            except BaseException:
                self._connection.close()
                raise

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
        with self._plain_errors():
            cursor = self._connection.execute(sql, parameters)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(sql, parameters).fetchone()
        return row and row[0]

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> sqlite3.Cursor:
        with self._plain_errors():
            return self._connection.execute(sql, parameters)

    def insert(self, table: str, row: dict[str, Any], *, or_ignore: bool = False) -> int:
        """Insert one row and return its rowid. Table and column names come from our code alone."""
        # Not Table.insert: that inspects the schema on every call, and creates a mistyped table.
        names, marks = ", ".join(f'"{name}"' for name in row), ", ".join("?" * len(row))
        verb = "INSERT OR IGNORE" if or_ignore else "INSERT"
        cursor = self.execute(f"{verb} INTO {table} ({names}) VALUES ({marks})", list(row.values()))
        return cursor.lastrowid or 0

    def update(self, table: str, row: dict[str, Any], **where: Any) -> None:
        columns, tests = ([f'"{name}" = ?' for name in names] for names in (row, where))
        sql = f"UPDATE {table} SET {', '.join(columns)} WHERE {' AND '.join(tests)}"
        self.execute(sql, (*row.values(), *where.values()))

    @contextmanager
    def write(self) -> Iterator[None]:
        """A transaction; one inside another joins it. Never await in one: tasks share the connection."""
        with self._plain_errors():
            if self._connection.in_transaction:
                yield
                return
            # A deferred BEGIN fails at once when another process writes first; this one waits.
            self._connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._connection.execute("COMMIT")
            except BaseException:
                self._connection.rollback()
                self._erase_next = False
                raise
        if self._erase_next:
            self._erase_next = False
            self._erase()

    def erase_on_commit(self) -> None:
        """Have what this transaction removes gone from the files too, and not only from the tables."""
        self._erase_next = self.path != IN_MEMORY

    @contextmanager
    def durable_write(self) -> Iterator[None]:
        """A transaction that outlasts a power cut. It cannot be inside another."""
        self.execute("PRAGMA synchronous = FULL")
        try:
            with self.write():
                yield
        finally:
            self.execute("PRAGMA synchronous = NORMAL")

    def revision(self) -> int:
        """A number that changes when another connection writes. Asking costs next to nothing."""
        return int(self.value("PRAGMA data_version"))

    def close(self) -> None:
        self.closed = True
        self._connection.close()

    def _erase(self) -> None:
        try:
            for folder in beside(self.path, "-scratch").glob("*"):  # Where trials' tools work.
                if not self.rows("SELECT 1 FROM sessions WHERE id = ?", (folder.name,)):
                    shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):  # A cache of vectors, from which a text can be guessed.
                beside(self.path, ".vectors").unlink()
            # SQLite leaves copies of a row where it once stood, so only a fresh file is sure to hold none.
            self.execute("VACUUM")
            if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
                raise StoreError(f"Another program is in the middle of reading {self.path}.")
        except StoreError as error:
            raise StoreError(
                f"It is removed, but a copy may be left in the files. {error.cause}",
                "Put that right; the next forget or delete then clears this too.",
            ) from error

    def _prepare(self) -> None:
        # Look before any write, so that a file that is not ours is left as it was.
        version = self._check_format()
        keep_private(*files_of(self.path))  # SQLite gives the files beside it the same rights.
        self._enable_wal()
        # With WAL this survives a killed process; a power cut can cost the last steps, never the file.
        self.execute("PRAGMA synchronous = NORMAL")
        self.execute("PRAGMA foreign_keys = ON")
        self.execute("PRAGMA secure_delete = ON")
        if version < FORMAT_VERSION:
            with self.write():
                migrate(self._connection)
                self.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                self.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _check_format(self) -> int:
        owner, version, tables = self.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if owner != APPLICATION_ID and (owner or version or tables):
            raise UnusableDatabaseError(
                f"{self.path} is another program's database, not Gemento's.", _ELSEWHERE
            )
        if version > FORMAT_VERSION:
            raise UnusableDatabaseError(
                f"{self.path} has format {version}, from a newer Gemento lab.",
                "Upgrade Gemento lab, or name another file with --db.",
            )
        return int(version)

    def _enable_wal(self) -> None:
        # Switching to WAL ignores the busy timeout, so two first-time openers can collide.
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if "locked" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._explain(error) from error
        except UnicodeEncodeError as error:
            raise InputError(
                f"{error.object[:80]!a} is not valid text.", "Check the terminal's encoding."
            ) from error

    def _explain(self, error: sqlite3.Error) -> StoreError:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            return StoreError(
                f"Cannot write {self.path}: the disk is full or failing ({error}).",
                "Free some space and resume; committed steps are safe.",
            )
        if name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
            return UnusableDatabaseError(
                f"{self.path} is corrupt or not a database.", f"Restore a backup. {_ELSEWHERE}"
            )
        if name.startswith("SQLITE_READONLY") or not os.access(self.path.parent, os.W_OK):
            return StoreError(f"{self.path} or its folder is read-only.", f"Allow writing. {_ELSEWHERE}")
        if name.startswith("SQLITE_BUSY"):
            return StoreError(
                f"{self.path} is locked by another program.", "Close that program and try again."
            )
        return StoreError(f"Cannot use the database {self.path}: {error}.", _ELSEWHERE)
