"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from core.tables.grid import Table, numbered, unique

_SPACE = re.compile(r"\s*")


def json_values(text: str) -> Iterator[tuple[int, Any]]:
    """One value after another, each with its line. That covers JSON and JSON Lines. Raises ValueError."""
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
        yield line, value


def json_tables(text: str, *, lines: bool = False) -> list[Table]:
    """The records of JSON Lines, of an array, or of each array in an object. Raises ValueError."""
    values = [value for _, value in json_values(text)]
    lists = {"": values}
    if len(values) == 1 and isinstance(values[0], list):
        lists = {"": values[0]}
    elif len(values) == 1 and not lines:
        lists = dict(_arrays(values[0]))
    return [records_table(records, title) for title, records in lists.items() if records]


def _arrays(value: object, path: str = "") -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _arrays(item, f"{path} {key}".strip())
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        yield path, value


def records_table(values: Sequence[Any], title: str = "") -> Table:
    records = [value if isinstance(value, dict) else {"value": value} for value in values]
    keys = list({key: None for record in records for key in record})
    rows = [[record.get(key) for key in keys] for record in records]
    names = unique(key or f"column{place}" for place, key in enumerate(keys, 1))
    return numbered(names, rows, title)
