"""Saving rows."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from core.basics.errors import InputError
from core.basics.files import write_text
from core.tables.grid import unique

_SUFFIXES = (".csv", ".tsv", ".jsonl", ".json")
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠](?![\d.,]*\s*$)")


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in (*_SUFFIXES, ""):
        raise InputError(f"Rows cannot be saved as {path.suffix}.", f"Use {', '.join(_SUFFIXES)}.")


def write_rows(
    path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]], delimiter: str = ","
) -> None:
    """In the format that the name ends in. In CSV, text that a spreadsheet would run starts with `'`."""
    check_suffix(path)
    suffix, text, names = path.suffix.lower(), io.StringIO(), unique(columns)
    if suffix in (".jsonl", ".json"):
        records = [_json(dict(zip(names, row, strict=True))) for row in rows]
        text.write("[\n" + ",\n".join(records) + "\n]\n" if suffix == ".json" else "\n".join([*records, ""]))
    else:
        writer = csv.writer(text, delimiter="\t" if suffix == ".tsv" else delimiter)
        writer.writerows([csv_cell(value) for value in row] for row in (columns, *rows))
    write_text(path, text.getvalue())


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def csv_cell(value: object) -> object:
    if isinstance(value, list | dict | bool):
        return _json(value)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
