"""Layouts: which column is which field of a task. `--column` and `--template` make one too."""

import dataclasses
import functools
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import resources
from typing import Self

from core.basics.errors import InputError
from core.recipes.templates import render, variables_in
from core.text.strings import shorten
from tasksets.files.paths import as_path, columns_in, value_at
from tasksets.files.reading import Reading
from tasksets.files.row import COLUMNS, Row, SkipError, as_text, column_name, is_blank
from tasksets.files.table import Sheet

_GOLD_FIELDS = ("answer", "aliases", "keywords", "promptfoo_checks", "reference")
_ROWS_TRIED = 20


@dataclass(frozen=True)
class Layout:
    name: str = "plain columns"
    when: str = ""
    """Holds for some of the first rows of such a file."""
    unnest: Sequence[str] = ()
    """Lists within lists, down to the tasks. Each task also has the cells of what holds it."""
    join: str = ""
    """A folder beside the file, where a file of the same name holds more columns, by id."""
    columns: dict[str, str] = dataclasses.field(default_factory=dict)
    """For each field, where its value is. Other fields are found by their usual names."""
    template: str = ""
    scorer: str = ""
    skip: dict[str, str] = dataclasses.field(default_factory=dict)
    """For each reason to leave a task out, when it holds."""

    def fits(self, row: Row) -> bool:
        try:
            return _holds(self.when, row)
        except ValueError:
            return False

    def changed_by(self, reading: Reading, rows: Sequence[Row], headings: Sequence[str]) -> Self:
        """With the user's columns and template on top. Raises ValueError for a column that is not there."""
        present = dict.fromkeys((*filter(None, headings), *(name for row in rows for name in row.cells)))
        named = {field: as_path(name, set(present)) for field, name in reading.named_columns().items()}
        for name in sorted(_variables(reading.template or "").union(*map(columns_in, named.values()))):
            if name not in present:
                raise ValueError(f"it has no column {name!r}, only {shorten(', '.join(present), 300)}")
        columns = self.columns | named
        if reading.template:
            columns.pop("prompt", None)
        changed = f"{self.name}, changed by you" if self.when else "your own"
        name = changed if named or reading.template else self.name
        template = reading.template or ("" if "prompt" in named else self.template)
        return replace(self, name=name, columns=columns, template=template)

    def unnested(self, rows: list[Row]) -> list[Row]:
        for name in self.unnest:
            rows = [inner for row in rows for inner in _inner_rows(row, name)]
        return rows

    def apply(self, row: Row) -> Row:
        """The row with its values under their fields' names. Raises ValueError or SkipError."""
        for reason, condition in self.skip.items():
            if _holds(condition, row):
                raise SkipError(reason)
        cells = {name: value for name, value in row.cells.items() if name not in self._gone}
        for field, path in self.columns.items():
            value = value_at(path, row)
            if not is_blank(value) or (field == "answer" and value == []):
                cells[field] = value
        if self.template:
            cells["prompt"] = self._rendered(row)
        self._keep_gold_out(row)
        return Row(row.place, cells, self.scorer)

    def unused(self, row: Row, placed: Row) -> Iterator[str]:
        """The columns of `row` that gave nothing to `placed`, which `apply` made of it."""
        used = {name for field, name in placed.sources.items() if field not in self._fields}
        return (name for name in row.cells if name and name not in used and name not in self._read)

    @functools.cached_property
    def _fields(self) -> set[str]:
        return {*self.columns, *(["prompt"] if self.template else [])}

    @functools.cached_property
    def _shown(self) -> set[str]:
        return _variables(self.template)

    @functools.cached_property
    def _read(self) -> set[str]:
        return self._shown.union(*map(columns_in, (*self.columns.values(), *self.skip.values())))

    @functools.cached_property
    def _gone(self) -> set[str]:
        """The columns that are placed, and those that would be taken for the same fields by their names."""
        in_prompt = self._shown & {*COLUMNS["context"], *COLUMNS["documents"]}
        return in_prompt.union(*map(columns_in, self.columns.values()), *(COLUMNS[f] for f in self._fields))

    def _rendered(self, row: Row) -> str:
        cells = {name: row.cells.get(column_name(name), "") for name in variables_in(self.template)}
        return render(self.template, {name: as_text(value) for name, value in cells.items()})

    def _keep_gold_out(self, row: Row) -> None:
        for field in _GOLD_FIELDS:
            path = self.columns.get(field)
            if path and path == self.columns.get("prompt"):
                raise ValueError(f"the prompt and the {field} are the same column")
            if leaked := self._shown & (columns_in(path) if path else {row.source(field)}):
                raise ValueError(
                    f"the template names the column {min(leaked)!r}, which holds the gold {field}; "
                    f"take it out, or name another with --column {field}=NAME"
                )


def _holds(condition: str, row: Row) -> bool:
    value = value_at(condition, row)
    return not (value is False or is_blank(value) or value == {})


def _inner_rows(row: Row, name: str) -> Iterator[Row]:
    items = row.cells.get(name, [])
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise ValueError(f"{row.place}: its {name} are not a list of objects")
    outer = {key: value for key, value in row.cells.items() if key != name}
    for number, item in enumerate(items, start=1):
        inner = Row.of(f"{row.place}, {name} {number}", item.items())
        yield Row(inner.place, outer | inner.cells)


def _variables(template: str) -> set[str]:
    try:
        return set(map(column_name, variables_in(template)))
    except InputError as error:
        hint = "Write a column as {{ name }}, with _ for a space or a hyphen in its name."
        raise InputError(f"The template cannot be read: {error.cause}", hint) from None


def wanted_columns(reading: Reading) -> set[str]:
    """The names by which the user's flags let a table's header be found."""
    return _variables(reading.template or "") | set(map(column_name, reading.named_columns().values()))


@functools.cache
def _known() -> list[Layout]:
    tables = tomllib.loads((resources.files(__package__) / "layouts.toml").read_text("utf-8"))
    return [Layout(name=name, **table) for name, table in tables.items()]


def known_columns() -> set[str]:
    """The names by which layouts are recognised."""
    return {name for layout in _known() for name in columns_in(layout.when) if not name.isdigit()}


def recognise(sheet: Sheet) -> Layout:
    rows = sheet.rows[: _ROWS_TRIED if sheet.has_header else 1]
    return next((layout for layout in _known() if any(map(layout.fits, rows))), Layout())
