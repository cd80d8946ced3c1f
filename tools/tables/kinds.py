"""Telling tables and logs from prose, by a file's name and its opening."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from core.tables.delimited import delimiter_of, opening_of
from core.tables.reading import JSON_LINES, SQLITE, WORKBOOKS, suffix_of
from core.tables.records import json_tables
from core.text.document import Document
from tools.tables.logs import cleaned, starts_entry

Kind = Literal["delimited", "json", "log", "workbook", "parquet", "sqlite"]
OPENING = 200_000
_PROSE = (".md", ".markdown", ".html", ".htm", ".xhtml", ".docx", ".pptx", ".pdf", ".rst", ".py")
_LOG_NAME = re.compile(r"(\.log|(^|[/\\_])(sys)?log)([-._][-\d]+)?(\.gz)?$", re.IGNORECASE)
_RULER = re.compile(r"^[ >]*\|? *:?-+:? *\|[-:| ]*$", re.MULTILINE)


def binary_kind(name: str, opening: bytes) -> Kind | None:
    if suffix_of(name) in WORKBOOKS:
        return "workbook"
    return "sqlite" if opening.startswith(SQLITE) else "parquet" if suffix_of(name) == ".parquet" else None


def text_kind(name: str, text: str) -> Kind | None:
    suffix, opening = suffix_of(name), cleaned(text[:OPENING])
    if suffix in (".csv", ".tsv"):
        return "delimited"
    lines = [line for line in opening.split("\n", 300)[:-1] if line.strip()] or [opening]
    if suffix in (".json", *JSON_LINES) or all(re.fullmatch(r'\s*\{ ?".*\}\s*', line) for line in lines):
        return "json"
    if _LOG_NAME.search(name):
        return "log"
    if suffix in _PROSE or len(lines) < 3 or _RULER.search(opening):
        return None
    header, *rows = (row for row in opening_of(opening, delimiter_of(opening)) if row)
    # Logs and prose have commas too, but they do not begin with a row of short names.
    names = all(len(cell.split()) <= 4 and not re.search(r"[.!?:]$|\d:\d", cell) for cell in header)
    even = sum(len(row) == len(header) for row in rows) >= 0.8 * len(rows) > 0
    if names and even and len(header) > 1 and header[-1]:
        return "delimited"
    unindented = [line for line in lines if not line[:1].isspace()]
    return "log" if 2 * sum(map(starts_entry, unindented)) > len(unindented) >= 5 else None


def holds_tables(documents: Sequence[Document]) -> bool:
    """Some document is a table or a log, or has a table in it."""
    return any(map(_holds_table, documents))


def only_tables(documents: Sequence[Document]) -> bool:
    """Nearly all of their text is tables and logs, which are no use read as prose."""
    prose = sum(len(one.text) for one in documents if not (one.file or text_kind(one.name, one.text)))
    return holds_tables(documents) and 20 * prose < sum(len(one.text) for one in documents)


@lru_cache(64)
def _holds_table(document: Document) -> bool:
    kind = text_kind(document.name, document.text)
    if document.file is None and kind == "json" and suffix_of(document.name) == ".json":
        try:
            return bool(json_tables(document.text))
        except (ValueError, RecursionError):
            return False
    return bool(document.file or kind) or has_ruler(document.text)


def has_ruler(text: str) -> bool:
    """The line under the header of a table in Markdown."""
    return "-" in text and "|" in text and bool(_RULER.search(text))
