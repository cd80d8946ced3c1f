"""Making a table of each source, and one more of those that have the same columns."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path, PureWindowsPath
from typing import Any

import duckdb

from core.basics import limits
from core.basics.errors import InputError
from core.tables.binary import literal, quoted
from core.tables.grid import unique
from core.text.document import Document
from tools.tables.columns import Reading, readings_of
from tools.tables.logs import load_log
from tools.tables.sources import Source, Stage, columns_of, kind_of

LOADED_BYTES = 400 * limits.MB
"""A larger file is not loaded. Each query reads it again."""
_SAMPLE = 2_000
_TRIES = 8


@dataclass
class Relation:
    name: str
    columns: dict[str, str] = field(default_factory=dict)
    """Each with its type."""
    notes: list[str] = field(default_factory=list)
    column_notes: dict[str, str] = field(default_factory=dict)
    templates: list[str] = field(default_factory=list)
    """Of a log."""
    parts: list[str] = field(default_factory=list)
    """The tables that it puts together."""
    rows: int = 0


def _identifier(text: str) -> str:
    return re.sub(r"\W", "_", text)


def _stem(document: Document) -> str:
    return _identifier(PureWindowsPath(document.name).name.lstrip(".").split(".")[0]) or "t"


class Loader:
    def __init__(self, db: duckdb.DuckDBPyConnection, folder: Path) -> None:
        self._db, self._folder, self._stage = db, folder, Stage(db, folder)
        self.relations: list[Relation] = []
        self.in_place: list[Path] = []
        """The files that views read."""
        self.problems: list[str] = []
        """Why a file gave no table."""
        self.read: set[str] = set()
        """The documents that are tables from end to end."""

    def load(self, documents: Sequence[Document]) -> None:
        self._db.execute("CREATE SCHEMA raw")
        logs: dict[str, list[Document]] = defaultdict(list)
        for document in documents:
            try:
                if (kind := kind_of(document)) == "log":
                    logs[_stem(document)].append(document)
                    self.read.add(document.name)
                    continue
                sources = list(self._stage.sources(document, kind))
                for number, source in enumerate(sources, 1):
                    own = f"_{_identifier(source.title) or number}" if len(sources) > 1 else ""
                    relation = Relation(self._free(_stem(document) + own), notes=source.notes)
                    self._make(relation, source)
                    self._add(relation)
                self.read |= {document.name} if kind else set()
            except (ValueError, RecursionError, duckdb.Error) as error:
                cause = re.split(r"\n\n|\nPossible", str(error))[0].replace("\n", " ")
                self.problems.append(f"{document.name} cannot be read as a table: {cause.rstrip('. ')}.")
            except InputError as error:
                self.problems.append(str(error))
        for stem, rotated in logs.items():
            relation = Relation(self._free(stem))
            files = {one.name: self._stage.log(one) for one in rotated}
            relation.templates, relation.column_notes = load_log(self._db, relation.name, files)
            self._add(relation)
        self._unite()
        for path in set(self._folder.glob("staged-*")) - set(self.in_place):
            path.unlink()

    def _free(self, name: str) -> str:
        return unique([*(relation.name for relation in self.relations), name])[-1]

    def _first(self, query: str) -> tuple[Any, ...]:
        return self._db.execute(query).fetchall()[0]

    def _add(self, relation: Relation) -> None:
        relation.columns = columns_of(self._db, name := quoted(relation.name))
        relation.rows = relation.rows or self._first(f"SELECT count(*) FROM {name}")[0]
        self.relations.append(relation)

    def _make(self, relation: Relation, source: Source) -> None:
        try:
            self._typed(relation, source, source.sql)
        except duckdb.InvalidInputException:
            if not source.lenient:
                raise
            self._typed(relation, source, source.lenient)

    def _typed(self, relation: Relation, source: Source, sql: str) -> None:
        """Read each column as a sample suggests. Cells that do not fit join the sample, for another try."""
        columns, name = columns_of(self._db, sql), quoted(relation.name)
        texts = [quoted(column) for column, kind in columns.items() if kind == "VARCHAR" and not source.typed]
        rows = self._db.execute(f"SELECT {', '.join(texts) or 1} FROM {sql} LIMIT {_SAMPLE}").fetchall()
        samples = {
            cell: dict.fromkeys(row[place] for row in rows if row[place] is not None)
            for place, cell in enumerate(texts)
        }
        is_view = source.typed or source.path.stat().st_size > LOADED_BYTES
        for turn in range(_TRIES):
            readings = readings_of(samples, semicolons=source.semicolons)
            tested = {cell: reading for cell, reading in readings.items() if reading.sql != cell}
            cells = (f"{_guarded(c, tested[c])} AS {c}" if c in tested else c for c in map(quoted, columns))
            query = f"SELECT {', '.join(cells)} FROM {sql}"
            try:
                if is_view:
                    counts = "".join(f", count({cell})" for cell in tested)
                    relation.rows = self._first(f"SELECT count(*){counts} FROM ({query})")[0]
                    self.in_place.append(source.path)
                self._db.execute(f"CREATE {'VIEW' if is_view else 'TABLE'} {name} AS {query}")
                break
            except duckdb.InvalidInputException as error:
                if "misfit" not in str(error) or turn + 1 == _TRIES:
                    raise
            misfits = (
                " || ".join(f"{end}({cell}, 20) FILTER ({_misfit(cell, reading)})" for end in ("min", "max"))
                for cell, reading in tested.items()
            )
            found = self._first(f"SELECT {', '.join(misfits)} FROM {sql}")
            for cell, values in zip(tested, found, strict=True):
                if values and set(values) <= samples[cell].keys():  # Python reads them, and DuckDB does not.
                    values = [f"{values[0]} (as DuckDB reads it)"]
                samples[cell] |= dict.fromkeys(values or ())
        for column in columns:
            if note := readings.get(quoted(column), Reading("")).note:
                relation.column_notes[column] = note.replace("COLUMN", quoted(column))

    def _unite(self) -> None:
        alike: dict[frozenset[str], list[Relation]] = defaultdict(list)
        for relation in self.relations:
            alike[frozenset(map(str.lower, relation.columns))].append(relation)
        for columns, group in alike.items():
            if len(group) < 2:
                continue
            names = [relation.name for relation in group]
            words = zip(*(re.findall(r"[^\d_]+", name.lower()) for name in names), strict=False)
            common = "_".join(same[0] for same in takewhile(lambda same: len(set(same)) == 1, words))
            whole = Relation(self._free(f"all_{common or 'files'}"), parts=names)
            whole.rows = sum(relation.rows for relation in group)
            label = unique([*columns, "file"])[-1]
            parts = (f"SELECT *, {literal(name)} AS {label} FROM {quoted(name)}" for name in names)
            for relation in group:
                whole.notes += [f"({relation.name}) {note}" for note in relation.notes]
                whole.column_notes |= relation.column_notes
                whole.templates = list(dict.fromkeys((*whole.templates, *relation.templates)))
            with suppress(duckdb.Error):
                self._db.execute(f"CREATE VIEW {quoted(whole.name)} AS {' UNION ALL BY NAME '.join(parts)}")
                self._add(whole)


def _absent(cell: str, reading: Reading) -> str:
    return f"{cell} IS NULL" + "".join(f" OR {cell} = {literal(value)}" for value in reading.missing)


def _guarded(cell: str, reading: Reading) -> str:
    return f"CASE WHEN {_absent(cell, reading)} THEN NULL ELSE coalesce({reading.sql}, error('misfit')) END"


def _misfit(cell: str, reading: Reading) -> str:
    return f"NOT ({_absent(cell, reading)}) AND ({reading.sql}) IS NULL"
