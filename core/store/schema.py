"""The tables, as ordered migrations. A released migration is never edited: add another."""

from importlib import resources

from sqlite_utils import Database, Migrations

APPLICATION_ID = 0x47454D4F  # "GEMO"
FORMAT_VERSION = 1

migrations = Migrations("gemento")


def _run(db: Database, folder: str) -> None:
    for file in sorted((resources.files("core.store") / folder).iterdir(), key=lambda file: file.name):
        # One by one, since executescript would commit the surrounding transaction.
        for statement in file.read_text("utf-8").split(";\n\n"):
            db.execute(statement)


@migrations(name="001_tables")
def _tables(db: Database) -> None:
    _run(db, "format_1")
