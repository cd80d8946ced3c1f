"""A fill as it is asked for and stored, and what that makes of the file's rows."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, JsonValue

from core.basics import limits
from core.basics.decoding import decode
from core.basics.errors import InputError
from core.basics.files import read_bytes
from core.basics.frozen import Frozen
from core.recipes.templates import render, variables_in
from core.tables.reading import read_tables
from core.text.strings import storable, suggest
from gemento_tui.fill.sheet import Sheet, is_empty
from gemento_tui.fill.splicing import as_text
from tasksets.files.row import column_name

_KEY_COLUMN = re.compile(r"(?:^|_)(?:id|key|no|nr|uuid|index)$|^$")
_MOST_LABELS = 1_000


class Job(Frozen):
    """All that is kept of a row is kept by the hash of its prompt, so a changed file resumes rightly."""

    source: str
    out: str
    into: str
    template: str = ""
    labels: dict[str, str] = Field(default_factory=dict)
    """Each with its description."""
    fields: tuple[str, ...] = ()
    """The schema's properties."""
    sheet: str | None = None
    encoding: str | None = None
    locale: str = ""
    limit: int | None = None
    done: bool = False
    written: str = ""
    """The hash of `out` as it was last written. A file that differs from it holds the user's edits."""
    decided: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)
    """What a person accepted or corrected."""


class Rows:
    """Equal rows share a key."""

    def __init__(self, job: Job) -> None:
        self._template = job.template
        self.sheet = sheet = Sheet(Path(job.source), job.sheet, job.encoding, job.into)
        self.targets = [sheet.column(name) for name in job.fields or [job.into]]
        self.doubt, self.source, self.error = (
            sheet.column(f"{sheet.column(job.into)}_{part}") for part in ("doubt", "source", "error")
        )
        self._places = {name: place for place, name in enumerate(sheet.table.columns)}
        own = {*self.targets, self.doubt, self.source, self.error}
        self._variables = self._match([name for name in self._places if name not in own], own)
        self.read = [name for name in self._places if name in self._variables.values()] or [
            name for name in self._places if name not in own and not self._is_key(name)
        ]
        """The columns that the model is shown."""
        if not self.read:
            raise InputError(f"{job.source} has no other column to fill {job.into} from.")
        rows = range(len(sheet.table.rows))
        worded = [
            name for name in self.read if any(re.search(r"[^\W\d]{2}", self.cell(r, name)) for r in rows)
        ]
        self._worded = worded or self.read
        self.keys = [hashlib.blake2b(self.prompt(row).encode(), digest_size=10).hexdigest() for row in rows]
        self.open = [row for row in rows if len(self.filled(row)) < len(self.targets)]
        self.first = {key: row for row, key in reversed(list(enumerate(self.keys)))}
        self.given: dict[str, dict[str, Any]] = {}
        """A person's values. A cell with a doubt beside it is an earlier guess, and teaches nothing."""
        for row in sorted(set(rows) - set(self.open)):
            if not self.cell(row, self.doubt) and not self.problem(row):
                self.given.setdefault(self.keys[row], self.filled(row))

    def filled(self, row: int) -> dict[str, Any]:
        cells = self.sheet.table.rows[row]
        had = ((name, cells[self._places[name]]) for name in self.targets if name in self._places)
        return {name: value for name, value in had if not is_empty(value)}

    def cell(self, row: int, name: str) -> str:
        value = self.sheet.table.rows[row][self._places[name]] if name in self._places else None
        return "" if is_empty(value) else storable(as_text(value)).strip()

    def cells(self, row: int) -> dict[str, str]:
        return {name: self.cell(row, name) for name in self.read}

    def text(self, row: int) -> str:
        """What is compared with the examples: no instruction, and no figures or dates."""
        return "\n".join(self.cell(row, name) for name in self._worded)

    def prompt(self, row: int) -> str:
        if self._variables:
            return render(
                self._template, {one: self.cell(row, name) for one, name in self._variables.items()}
            )
        cells = self.cells(row)
        lines = (
            cells.values() if len(cells) == 1 else (f"{name}: {text}" for name, text in cells.items() if text)
        )
        return "\n\n".join((self._template, "\n".join(lines))).strip()

    def problem(self, row: int) -> str:
        if not (size := sum(map(len, self.cells(row).values()))):
            return f"The row has nothing in {', '.join(self.read)}."
        too_long = size + len(self._template) > limits.PROMPT_CHARS // 2
        return f"The row is longer than the limit of {limits.PROMPT_CHARS // 2:,} characters." * too_long

    def repeated_values(self) -> list[str]:
        """The given cells as labels, if they repeat as labels do."""
        counts, spelt = Counter[str](), dict[str, str]()
        for cell in (as_text(values[self.targets[0]]).strip() for values in self.given.values()):
            counts[spelt.setdefault(cell.casefold(), cell)] += 1
        # The share of values that were seen once is the chance that the next row needs a new one.
        closed = 10 * list(counts.values()).count(1) <= counts.total()
        return list(counts) if closed and 2 <= len(counts) <= _MOST_LABELS else []

    def _match(self, columns: list[str], own: set[str]) -> dict[str, str]:
        try:
            variables = variables_in(self._template)
        except InputError as error:
            hint = "Write a column as {{ name }}, with _ for a space or a hyphen in its name."
            raise InputError(f"The template cannot be read: {error.cause}", hint) from None
        known = {column_name(name): name for name in columns} | {name: name for name in columns}
        matched = {one: known.get(one) or known.get(column_name(one), "") for one in variables}
        for one in sorted(one for one, name in matched.items() if not name):
            why = "which is to be filled" if one in own else "and the file has no such column"
            raise InputError(f"The template names {one}, {why}.", suggest(one, map(column_name, columns)))
        return matched

    def _is_key(self, name: str) -> bool:
        """An id says nothing, and would keep equal rows apart."""
        if len(self._places) <= 2 - (self.targets[0] not in self._places):
            return False
        return bool(_KEY_COLUMN.search(column_name(name)))


def read_labels(path: Path) -> dict[str, str]:
    """A JSON object, a table with a header, or lines of `label: description`."""
    text = decode(read_bytes(path, limits.RECIPE_BYTES), str(path))
    pairs: list[Any]
    if path.suffix.lower() == ".json":
        try:
            data = json.loads(text)
        except ValueError as error:
            raise InputError(f"{path} is not JSON: {error}.") from None
        items = data.items() if isinstance(data, dict) else data if isinstance(data, list) else [data]
        pairs = [
            [*one.values()] if isinstance(one, dict) else one if isinstance(one, tuple) else [one]
            for one in items
        ]
    elif path.suffix.lower() in (".csv", ".tsv", ".jsonl") and (tables := read_tables(path)):
        names = tables[0].columns
        headed = {"label", "name", "category", "class", "description"} & set(map(column_name, names))
        pairs = [names] * (tables[0].has_header and not headed) + tables[0].rows
    else:
        pairs = [re.split(r":\s|\t", line, maxsplit=1) for line in text.splitlines()]
    labels = {
        as_text(label).strip(): as_text(about).strip()
        for label, about, *_ in ((*one, "", "") for one in pairs)
    }
    if not (labels := {label: about for label, about in labels.items() if label}):
        raise InputError(f"{path} holds no labels.", "Write one a line, as `billing: invoices and refunds`.")
    return labels


def check_labels(labels: Mapping[str, str]) -> None:
    if len(labels) == 1 or len(labels) > _MOST_LABELS:
        raise InputError(f"Give from 2 to {_MOST_LABELS:,} labels, not {len(labels):,}.")
