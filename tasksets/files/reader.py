"""Read a task file. Every row becomes a case, is skipped by name, or stops the reading with an error."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from core.basics.errors import InputError
from core.basics.frozen import explain
from core.tables.reading import naming
from core.text.numbers import check_locale
from core.text.strings import shorten
from tasksets.files.cases import case_of, indirectly_used
from tasksets.files.decimals import settle_decimals
from tasksets.files.documents import LoadDocuments, Shelf
from tasksets.files.expectations import with_expectations
from tasksets.files.formats import read_sheet
from tasksets.files.layout import Layout, known_columns, recognise, wanted_columns
from tasksets.files.reading import Reading
from tasksets.files.row import Row, SkipError
from tasksets.files.table import Sheet
from tasksets.taskset import TaskSet

_NAME_THEM = "Name its columns, as in --column prompt=NAME --column answer=NAME, or give a --template."


def read_task_file(
    path: Path, reading: Reading, scorer: str | None, load_documents: LoadDocuments | None
) -> TaskSet:
    check_locale(reading.locale)
    sheet = read_sheet(path, reading.encoding, wanted_columns(reading) or known_columns())
    with naming(path):
        layout, rows = _laid_out(path, sheet, reading)
    skipped: list[tuple[str, str]] = []
    placed: dict[str, Row] = {}
    unused: dict[str, None] = {}
    for position, row in enumerate(rows, start=1):
        with _blamed(path, row, row.text("id") or str(position), skipped):
            fields = with_expectations(layout.apply(row))
            if (case_id := fields.text("id") or str(position)) in placed:
                raise ValueError(f"the id {case_id!r} is already used by {placed[case_id].place}")
            placed[case_id] = fields
            unused |= dict.fromkeys(_unused(layout, row, fields))
    try:
        notes = settle_decimals(placed.values(), scorer, reading.locale, semicolons=sheet.semicolons)
    except ValueError as error:
        raise InputError(f"{path}, {error}.") from None
    shelf, cases = Shelf(path.parent, load_documents, reading.encoding), []
    for case_id, row in placed.items():
        with _blamed(path, row, case_id, skipped):
            case = case_of(row, case_id, scorer, shelf, reading.locale)
            cases.append(case.with_rules_given() if reading.give_rules else case)
    if unused:
        # A misspelt column would otherwise change the scores unseen.
        notes.append(f"These columns are not used: {shorten(', '.join(unused), 300)}.")
    return TaskSet(str(path), tuple(cases), (*sheet.warnings, *notes), tuple(skipped), layout.name)


def _laid_out(path: Path, sheet: Sheet, reading: Reading) -> tuple[Layout, list[Row]]:
    """The file's layout, and one row for each task."""
    layout = recognise(sheet)
    rows = layout.unnested(sheet.rows)
    if not rows:
        raise InputError(f"{path} has no tasks.", "Each task needs a prompt and an answer.")
    named = wanted_columns(reading)
    if not sheet.has_header and not (all(map(str.isdigit, named)) and (named or layout.when)):
        first = shorten(", ".join(map(str, rows[0].cells.values())), 120)
        sought = f"the column {min(named)!r}" if named else "a prompt column (prompt, question or input)"
        raise InputError(
            f"{path}: no header line names {sought}. Its first line has: {first}.",
            f"{_NAME_THEM} With no header, NAME is a position from 1.",
        )
    if not sheet.has_header and not named:
        sheet.warnings.append(f"No header was found, so {rows[0].place} is read as a task.")
    if layout.join and not any(row.source("answer") for row in rows):
        rows = _joined(rows, path.parent / layout.join / path.name, reading)
    return layout.changed_by(reading, rows, sheet.headings), rows


def _joined(rows: list[Row], path: Path, reading: Reading) -> list[Row]:
    if not path.exists():
        raise ValueError(f"its answers belong in {path}, which is missing")
    more = {row.text("id"): row.cells for row in read_sheet(path, reading.encoding).rows}
    if lost := next((row for row in rows if row.text("id") not in more), None):
        raise ValueError(f"{path} has no answer for {lost.text('id') or lost.place}")
    return [Row(row.place, more[row.text("id")] | row.cells) for row in rows]


def _unused(layout: Layout, row: Row, fields: Row) -> list[str]:
    names = list(layout.unused(row, fields))
    used = indirectly_used(fields) if names else ()
    # The original Gemento's constraints are read and left out.
    advice = ["constraints"] if "scoring_keywords" in row.cells and "constraints" in row.cells else []
    return [name for name in names if name not in used] + advice


@contextmanager
def _blamed(path: Path, row: Row, case_id: str, skipped: list[tuple[str, str]]) -> Iterator[None]:
    """Note a task that is skipped, and name the file and the row in any error."""
    try:
        yield
    except SkipError as reason:
        skipped.append((case_id, str(reason)))
    except (ValueError, OSError, RuntimeError, InputError) as error:
        cause = explain(error) if isinstance(error, ValidationError) else str(error)
        hint = _NAME_THEM if cause.startswith(("it has no prompt", "it has no answer")) else ""
        stop = "" if cause.endswith((".", "?")) else "."
        raise InputError(f"{path}, {row.place}: {cause}{stop}", hint) from None
