"""DuckDB, locked down once the tables are in."""

import math
import re
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any

import duckdb

from core.basics import limits
from core.basics.errors import InputError, ToolError
from core.tables.binary import NO_EXTENSIONS, literal
from core.text.document import Document
from core.text.strings import shorten, storable
from tools.tables.files import check_unchanged
from tools.tables.loading import Loader, Relation
from tools.tables.statements import Node, checked, nodes

SECONDS = 30.0
"""For one query, and as much again for each 300 MB that it must read from files."""
MEMORY = "600MB"
SPILL = "10GB"
ROWS = 100_000
RESULT_CHARS = 20 * limits.MB
NO_TABLE = "The documents hold no table or log. Name one with --doc."
_loading = threading.Lock()


@dataclass
class Result:
    columns: list[str]
    rows: list[list[Any]]
    """As JSON data."""
    notes: list[str]
    """How the tables and columns that it used were read."""
    tree: Node


class Database:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="gemento-")
        folder = Path(self._folder.name)
        sizes = {"memory_limit": MEMORY, "max_temp_directory_size": SPILL}
        files: dict[str, Any] = {"temp_directory": str(folder / "spill"), "enable_external_file_cache": False}
        self._db = duckdb.connect(config=NO_EXTENSIONS | sizes | files)
        self._set(TimeZone="'UTC'", python_enable_replacements="false")
        self._db.execute("SET enable_progress_bar = false")
        loader = Loader(self._db, folder)
        loader.load(documents)
        self.relations, self.problems, self.read = loader.relations, loader.problems, loader.read
        if not self.relations:
            raise InputError(" ".join(self.problems) or NO_TABLE)
        size = sum(path.stat().st_size for path in loader.in_place)
        self._seconds = SECONDS * (1 + size // (300 * limits.MB))
        self._set(
            allowed_paths=f"[{', '.join(literal(str(path.resolve())) for path in loader.in_place)}]",
            max_execution_time=str(int(1000 * self._seconds)),
            enable_external_access="false",
            lock_configuration="true",
        )

    def _set(self, **settings: str) -> None:
        for name, value in settings.items():
            self._db.execute(f"SET GLOBAL {name} = {value}")

    @contextmanager
    def reading(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A connection for this thread, which can change nothing."""
        with closing(self._db.cursor()) as db:
            db.execute("BEGIN TRANSACTION READ ONLY")
            yield db

    def ask(self, sql: str, *values: object) -> list[Any]:
        """For SQL of our own."""
        with self.reading() as db:
            return db.execute(sql, list(values)).fetchall()

    def run(self, sql: str) -> Result:
        """For anyone's SQL. Raises ToolError, with what the writer needs to mend it."""
        names = [name for relation in self.relations for name in (relation.name, *relation.columns)]
        tree: Node = {}
        try:
            with self.reading() as db:
                sql, tree = checked(db, sql, names)
                result = db.execute(sql)
                columns = [column[0] for column in result.description or ()]
                rows: list[list[Any]] = []
                size = 0
                while batch := result.fetchmany(100):
                    rows += ([_plain(cell) for cell in row] for row in batch)
                    if len(rows) > ROWS or (size := size + len(repr(batch))) > RESULT_CHARS:
                        most = f"{ROWS:,} rows or {RESULT_CHARS:,} characters"
                        hint = "Count or group the rows, or add a LIMIT."
                        raise ToolError(f"The result is past the limit of {most}.", hint)
        except duckdb.InterruptException:
            raise ToolError(f"The query took more than {self._seconds:g} s.", "Ask for less.") from None
        except duckdb.OutOfMemoryException:
            raise ToolError(f"The query needs more than {MEMORY} of memory.", "Ask for less.") from None
        except (duckdb.Error, OverflowError) as error:
            cause = re.split(r"\n\s*(?:LINE \d|Candidate|Did you mean|Either add)", str(error))[0]
            hint = " ".join((self._advice(cause), *self._notes(tree))).strip()
            raise ToolError(f"{shorten(cause, 400).rstrip('.!')}.", hint) from None
        return Result(columns, rows, self._notes(tree), tree)

    def used(self, tree: Node) -> list[Relation]:
        named = {str(node.get("table_name")).lower() for node in nodes(tree)}
        return [relation for relation in self.relations if relation.name.lower() in named]

    def _notes(self, tree: Node) -> list[str]:
        named = {name.lower() for node in nodes(tree) for name in node.get("column_names", ())}
        notes = []
        for relation in self.used(tree):
            notes += [f"The table {relation.name} {note}." for note in relation.notes]
            notes += [f"The column {c} {n}." for c, n in relation.column_notes.items() if c.lower() in named]
        return list(dict.fromkeys((*notes, *self.problems)))

    def _advice(self, cause: str) -> str:
        if cause.startswith("Catalog Error: Table") or "Permission" in cause:
            return shorten(f"The tables are: {', '.join(relation.name for relation in self.relations)}.", 600)
        if missing := re.search(r'Referenced table "([^"]+)"', cause):
            return f"JOIN {missing[1]} before you use its columns."
        if "VARCHAR" in cause:
            return "A column is text unless all of its cells are numbers, or all are dates."
        if "GROUP BY clause" in cause:
            return "Add it to GROUP BY."
        if not (found := re.search(r'(?:column|column named) "([^"]+)"', cause, re.IGNORECASE)):
            return ""
        if owners := [one.name for one in self.relations if found[1].lower() in map(str.lower, one.columns)]:
            return f"{found[1]} is a column of {' and '.join(owners)}: take it from there."
        if unnamed := [c for one in self.relations for c in one.columns if re.fullmatch(r"field\d+", c)]:
            return f"There is no {found[1]}. Use the one of {', '.join(unnamed[:8])} that holds it."
        columns = "; ".join(f"{one.name}({', '.join(one.columns)})" for one in self.relations)
        return f"No table has that column, and text goes in single quotes. There are: {shorten(columns, 600)}"


def database_for(documents: Sequence[Document]) -> Database:
    """Loaded once in a process. Raises InputError, also where a file is no longer the one that was given."""
    for document in documents:
        if document.file:
            check_unchanged(document.file)
    with _loading:
        return _cached(tuple(documents))


@lru_cache(4)
def _cached(documents: tuple[Document, ...]) -> Database:
    return Database(documents)


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        whole = value == value.to_integral_value()
        return int(value) if whole else float(value) if Decimal(repr(float(value))) == value else str(value)
    if isinstance(value, float):
        return float(f"{value:.15g}") if math.isfinite(value) else str(value)
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value if value is None or isinstance(value, int) else storable(str(value))
