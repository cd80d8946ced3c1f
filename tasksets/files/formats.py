"""From a file in any supported format to its rows."""

import tomllib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from core.basics import limits
from core.basics.decoding import decode
from core.basics.errors import InputError
from core.tables.binary import parquet_table, workbook_grids
from core.tables.reading import JSON_LINES, WORKBOOKS, naming, suffix_of, unpacked
from core.tables.records import json_values
from core.text.strings import storable
from tasksets.files.row import COLUMNS, Row, column_name
from tasksets.files.table import Sheet, text_sheet, workbook_sheet

_TABLES = (".csv", ".tsv", ".txt")
_SUFFIXES = (*JSON_LINES, ".json", ".yaml", ".yml", ".toml", ".parquet", *_TABLES, *WORKBOOKS)
_LISTS = ("tasks", "task", "examples", "data", "items", "questions", "rows", "samples", "cases", "tests")

_Records = Iterator[tuple[str, Any]]


def read_sheet(path: Path, encoding: str | None, wanted: Collection[str] = ()) -> Sheet:
    """`wanted` are further names that mark a table's header."""
    suffix = suffix_of(path)
    if suffix not in _SUFFIXES:
        hint = "Save it as JSONL, JSON, CSV, TSV, YAML, TOML, Parquet or an Excel workbook."
        raise InputError(f"{path} is not a kind of task file.", hint)
    data = unpacked(path, limits.TASK_FILE_BYTES)
    with naming(path):
        if suffix in WORKBOOKS:
            return workbook_sheet(workbook_grids(data), wanted)
        if suffix == ".parquet":
            return _sheet(_numbered(parquet_table(path).records()))
        if not (text := decode(data, str(path), encoding)).strip():
            return Sheet([])
        if suffix in _TABLES:
            return text_sheet(text, wanted)
        return _sheet(_tasks(list(_documents(text, suffix))))


def _documents(text: str, suffix: str) -> _Records:
    if suffix == ".toml":
        yield "task 1", tomllib.loads(text)
    elif suffix in (".yaml", ".yml"):
        from tasksets.files.safe_yaml import load_yaml

        yield from _numbered(load_yaml(text))
    else:
        yield from ((f"line {line}", value) for line, value in json_values(text))


def _numbered(records: Iterable[Any]) -> _Records:
    return ((f"task {number}", record) for number, record in enumerate(records, start=1))


def _tasks(documents: list[tuple[str, Any]]) -> _Records:
    """A lone document may be a list of tasks, or hold one under a key such as `tasks`."""
    whole = documents[0][1] if len(documents) == 1 else None
    if isinstance(whole, list):
        return _numbered(whole)
    if not isinstance(whole, dict):
        return iter(documents)
    lists = {column_name(str(key)): value for key, value in whole.items() if isinstance(value, list)}
    names = {column_name(str(key)) for key in whole}
    named = [lists[name] for name in _LISTS if name in lists]
    if not named and not names & set(COLUMNS["prompt"]):
        named = [value for value in lists.values() if value and isinstance(value[0], dict)]
    if len(named) > 1:
        raise ValueError("it holds several lists of tasks; keep one, under the key `tasks`")
    return _numbered(named[0]) if named else iter(documents)


def _sheet(records: _Records) -> Sheet:
    rows = []
    for place, record in records:
        if not isinstance(record, dict):
            raise ValueError(f"{place} is not an object with a prompt and an answer")
        rows.append(Row.of(place, _plain(record).items()))
    return Sheet(rows)


def _plain(value: Any, depth: int = 0) -> Any:
    """The value as storable JSON data. TOML's dates become text."""
    if depth > limits.NESTING:
        raise RecursionError
    if isinstance(value, dict):
        return {storable(str(key)): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item, depth + 1) for item in value]
    return value if value is None or isinstance(value, int | float) else storable(str(value))
