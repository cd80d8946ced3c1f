"""Scores as CSV: reading anyone's, and writing a batch's so that it can be read back."""

import csv
import io
import json
import math
import re
from collections import Counter
from pathlib import Path
from typing import Annotated, get_args

from pydantic import Field, TypeAdapter, ValidationError

from core.basics import limits
from core.basics.decoding import decode
from core.basics.errors import InputError
from core.basics.files import read_bytes
from core.batch.results import BatchResults, Condition, FailureMode, TaskRow, TrialResult, TrialState
from core.protocols.task import Measures
from core.recipes.schema import Recipe
from core.text.measure import folded
from core.text.strings import printable, shorten
from tasksets.files.row import Row
from tasksets.files.table import Header, find_header, read_table

_REQUIRED = ("task", "recipe", "score")
_EXPORTED = (
    *_REQUIRED, "model", "category", "repeat", "seed", "state", "failure", "error", "by_model",
    "calls", "prompt_tokens", "output_tokens", "seconds", "session", "answer", "decided_by", "measures",
    "cached_tokens",
)  # fmt: skip
_HINT = "A score file has the columns task, recipe and score, with each score from 0 to 1."
_MOST_CONDITIONS = 500
_MOST_COST = 10**12
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")
# What a spreadsheet would run. An apostrophe is guarded too, so that reading can undo the guard.
_FORMULA = re.compile(r"\s*[-=+@'＝＋－＠]")
_FAILURES: dict[str, FailureMode] = {mode: mode for mode in get_args(FailureMode)}
_MEASURES = TypeAdapter(dict[str, tuple[Annotated[float, Field(ge=0, le=1)], ...]])
_UNSCORED: dict[str, TrialState] = {"error": "error", "pending": "pending", "running": "running"}


def scores_csv(results: BatchResults, baseline: str) -> str:
    """One row for each trial. The baseline's come first, which keeps it the baseline when read back."""
    conditions = {condition.key: condition for condition in results.conditions}
    categories = {row.id: row.category for row in results.tasks}
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(_EXPORTED)
    for trial in sorted(
        results.trials, key=lambda t: (conditions[t.condition].name != baseline, t.condition)
    ):
        condition = conditions[trial.condition]
        joined = {"recipe": condition.name, "model": condition.model, "category": categories[trial.task]}
        joined["measures"] = json.dumps(trial.measures) if trial.measures else ""
        writer.writerow(_guarded(joined[n] if n in joined else getattr(trial, n)) for n in _EXPORTED)
    # The mark tells Excel that this is UTF-8.
    return "\ufeff" + out.getvalue()


def _guarded(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if _FORMULA.match(text) else text


class _Spellings:
    """Names that differ only in case or Unicode form are one name, spelt as it is first met."""

    def __init__(self) -> None:
        self._first: dict[tuple[str, str], str] = {}
        self._merged: dict[str, None] = {}

    def of(self, row: Row, column: str) -> str:
        name = _name(row, column) if column in _REQUIRED else _text(row, column)
        # A row with a session is a batch's own export, whose names are exact.
        if _text(row, "session"):
            return name
        first = self._first.setdefault((column, folded(name)), name)
        if first != name:
            self._merged[f"the {column} {name!r} as {first!r}"] = None
        return first

    def notices(self) -> tuple[str, ...]:
        listed = shorten(", ".join(self._merged), 300)
        return (f"Names that differ only in case or Unicode form are read as one: {listed}.",) * bool(listed)


def read_scores(path: Path, encoding: str | None = None) -> BatchResults:
    spellings = _Spellings()
    conditions: dict[tuple[str, str], int] = {}
    categories: dict[str, str] = {}
    repeats: Counter[tuple[str, int]] = Counter()
    trials = []
    for row in _rows(path, encoding):
        try:
            task, recipe, model, category = (
                spellings.of(row, column) for column in ("task", "recipe", "model", "category")
            )
            key = conditions.setdefault((recipe, model), len(conditions))
            if key >= _MOST_CONDITIONS:
                raise ValueError(f"there are more than {_MOST_CONDITIONS} recipes and models")
            categories[task] = categories.get(task) or category
            if category not in ("", categories[task]):
                raise ValueError(f"task {task!r} is in the category {categories[task]!r} on an earlier line")
            trials.append(_trial(row, task, key, repeats[task, key]))
            repeats[task, key] += 1
        except ValueError as error:
            raise InputError(f"{path}, {row.place}: {error}.", _HINT) from None
    return BatchResults(
        id=str(path),
        conditions=tuple(
            Condition(key=key, name=name, model=model, recipe=Recipe(name=name))
            for (name, model), key in conditions.items()
        ),
        tasks=tuple(TaskRow(task, category) for task, category in categories.items()),
        trials=tuple(trials),
        repeats=min(repeats.values()),
        notices=spellings.notices(),
    )


def _rows(path: Path, encoding: str | None) -> list[Row]:
    text = decode(read_bytes(path, limits.TASK_FILE_BYTES), str(path), encoding)
    try:
        rows = read_table(text, _header(text)) if text.strip() else []
    except ValueError as error:
        raise InputError(f"{path}: {error}.", _HINT) from None
    if not rows:
        raise InputError(f"{path} has no scores.", _HINT)
    return rows


def _header(text: str) -> Header:
    try:
        header = find_header(text)  # `task` is among the names that it looks for.
    except ValueError:
        raise ValueError("no header line has a column called task") from None
    if missing := [name for name in _REQUIRED if name not in header.names]:
        raise ValueError(f"the header on line {header.line} has no column called {' or '.join(missing)}")
    if doubled := [name for name in _EXPORTED if header.names.count(name) > 1]:
        raise ValueError(f"the header on line {header.line} has two columns called {doubled[0]}")
    return header


def _trial(row: Row, task: str, condition: int, repeat: int) -> TrialResult:
    state = _UNSCORED.get(_text(row, "state").lower(), "scored")
    return TrialResult(
        task,
        condition,
        repeat,
        state=state,
        score=_score(row) if state == "scored" else None,
        by_model=_text(row, "by_model").lower() == "true",
        failure=_FAILURES.get(_text(row, "failure")),
        error=_text(row, "error") or None,
        answer=_text(row, "answer") or None,
        calls=round(_cost(row, "calls")),
        prompt_tokens=round(_cost(row, "prompt_tokens")),
        output_tokens=round(_cost(row, "output_tokens")),
        seconds=_cost(row, "seconds"),
        decided_by=_text(row, "decided_by"),
        measures=_measures(row),
        cached_tokens=round(_cost(row, "cached_tokens")) if _text(row, "cached_tokens") else None,
    )


def _measures(row: Row) -> Measures:
    """Someone else's file may use the heading for something else, which is then passed over."""
    try:
        return _MEASURES.validate_json(text) if (text := _text(row, "measures")) else {}
    except ValidationError:
        return {}


def _text(row: Row, column: str) -> str:
    text: str = row.cells.get(column, "").strip()
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def _name(row: Row, column: str) -> str:
    if not (text := _text(row, column)):
        raise ValueError(f"the {column} is empty")
    return text


def _number(text: str) -> float:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.nan


def _score(row: Row) -> float:
    text = _name(row, "score")
    truth = {"true": 1.0, "false": 0.0}.get(text.lower())
    score = _number(text[:-1].strip()) / 100 if text.endswith("%") else _number(text)
    if truth is None and not 0 <= score <= 1:
        raise ValueError(f"the score {shorten(text, 40)!r} is not a number from 0 to 1")
    return score if truth is None else truth


def _cost(row: Row, column: str) -> float:
    text = _text(row, column)
    cost = _number(text) if text else 0
    if not 0 <= cost <= _MOST_COST:
        raise ValueError(f"{shorten(text, 40)!r} is not a number of {column.replace('_', ' ')}")
    return round(cost, 6)
