"""From a file in any supported format to its rows."""

import json
import re
import tomllib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from core.basics import limits
from core.basics.decoding import decode
from core.basics.errors import InputError
from core.basics.files import read_bytes
from core.text.strings import storable
from tasksets.files.binary import parquet_records, workbook_sheet
from tasksets.files.row import COLUMNS, Row, column_name
from tasksets.files.sheet import Sheet
from tasksets.files.table import text_sheet

_TABLES = (".csv", ".tsv", ".txt")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SUFFIXES = (".jsonl", ".ndjson", ".json", ".yaml", ".yml", ".toml", ".parquet", *_TABLES, *_WORKBOOKS)
_LISTS = ("tasks", "task", "examples", "data", "items", "questions", "rows", "samples", "cases", "tests")
_SPACE = re.compile(r"\s*")

_Records = Iterator[tuple[str, Any]]


def read_sheet(path: Path, encoding: str | None, wanted: Collection[str] = ()) -> Sheet:
    """`wanted` are further names that mark a table's header."""
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        raise InputError(
            f"{path} is not a kind of task file.",
            "Save it as JSONL, JSON, CSV, TSV, YAML, TOML, Parquet or an Excel workbook.",
        )
    data = read_bytes(path, limits.TASK_FILE_BYTES)
    try:
        if suffix in _WORKBOOKS:
            return workbook_sheet(data, wanted)
        if suffix == ".parquet":
            return Sheet([_row(*numbered) for numbered in _numbered(parquet_records(data))])
        if not (text := decode(data, str(path), encoding)).strip():
            return Sheet([])
        if suffix in _TABLES:
            return text_sheet(text, wanted)
        return Sheet([_row(place, record) for place, record in _tasks(list(_documents(text, suffix)))])
    except RecursionError:
        raise InputError(f"{path} is nested more than {limits.NESTING} levels deep.") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}.") from None


def _documents(text: str, suffix: str) -> _Records:
    if suffix == ".toml":
        yield "task 1", tomllib.loads(text)
    elif suffix in (".yaml", ".yml"):
        from tasksets.files.safe_yaml import load_yaml

        yield from _numbered(load_yaml(text))
    else:
        yield from _json_values(text)


def _json_values(text: str) -> _Records:
    """One value after another, which covers JSON, JSON Lines and either under the other's name."""
    decoder = json.JSONDecoder(strict=False)
    start = end = 0
    line = 1
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            spot = f"{error.msg} at line {error.lineno}, column {error.colno}".replace(" at at ", " at ")
            raise ValueError(f"the JSON that starts on line {line} is not valid ({spot})") from None
        yield f"line {line}", value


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


def _row(place: str, record: Any) -> Row:
    if not isinstance(record, dict):
        raise ValueError(f"{place} is not an object with a prompt and an answer")
    return Row.of(place, _plain(record).items())


def _plain(value: Any, depth: int = 0) -> Any:
    """The value as storable JSON data. TOML's dates become text."""
    if depth > limits.NESTING:
        raise RecursionError
    if isinstance(value, dict):
        return {storable(str(key)): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item, depth + 1) for item in value]
    return value if value is None or isinstance(value, int | float) else storable(str(value))
