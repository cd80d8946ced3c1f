"""The tables, as ordered migrations. A released migration is never edited: add another."""

import functools
import sqlite3
from importlib import resources
from typing import TYPE_CHECKING

from core.store.upgrades import upgrade_steps

if TYPE_CHECKING:
    from sqlite_utils import Database

APPLICATION_ID = 0x47454D4F  # "GEMO"
_FOLDERS = ("format_1", "format_2", "format_3")
FORMAT_VERSION = len(_FOLDERS)


def migrate(connection: sqlite3.Connection) -> None:
    """Apply each folder of SQL files that this database has not had yet."""
    # Imported only now, since it loads NumPy, which would slow every start.
    from sqlite_utils import Database, Migrations

    migrations = Migrations("gemento")
    for folder in _FOLDERS:
        migrations(name=folder)(functools.partial(_run, folder))  # type: ignore[type-var]
    migrations(name="format_2_steps")(lambda db: upgrade_steps(db.conn))
    migrations.apply(Database(connection, execute_plugins=False))


def _run(folder: str, db: "Database") -> None:
    for file in sorted((resources.files("core.store") / folder).iterdir(), key=lambda file: file.name):
        # One by one, since executescript would commit the surrounding transaction.
        for statement in file.read_text("utf-8").split(";\n\n"):
            db.execute(statement)
