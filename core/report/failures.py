"""A batch's scored trials as rows to filter and group, for finding out why tasks fail."""

import functools
import re
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from core.basics.errors import InputError
from core.batch.results import BatchResults, TaskRow, TrialResult
from core.report.sample import FULL, group, samples_of, score_of
from core.text.strings import suggest

FIELDS = ("task", "recipe", "model", "category", "expected", "got", "mode", "step", "field")
GROUPINGS = ("mistake", "mode", "step", "recipe", "category", "expected", "got", "field")
_TERM = re.compile(r'(-?)(?:([a-z]+)([:=]))?(?:"((?:[^"]|"")*)"?|(\S*))')


class Row(NamedTuple):
    """One trial. The texts are the `FIELDS`."""

    trial: TrialResult
    task: str
    recipe: str
    model: str
    category: str
    expected: str
    got: str
    mode: str
    step: str
    """The stage in which the answer went wrong."""
    field: str
    """The wrong fields of a JSON answer."""
    prompt: str
    failed: bool

    @property
    def invented(self) -> bool:
        return self.trial.given is not None and self.trial.given.invented

    @property
    def first_right(self) -> bool | None:
        first = self.trial.trace.first_score if self.trial.trace else None
        return None if first is None else first >= FULL

    @property
    def mistake(self) -> str:
        return f"{self.expected} → {self.got}"

    @property
    def wrong_step(self) -> int | None:
        return self.trial.trace.wrong_step if self.trial.trace else None


Test = Callable[[Row], bool]
_KINDS: dict[str, Test] = {
    "failed": lambda row: row.failed,
    "invented": lambda row: row.invented,
    "harmed": lambda row: row.failed and row.first_right is True,
    "settled": lambda row: row.trial.trace is not None and row.trial.trace.standing == "settled",
    "passed": lambda row: not row.failed,
    "rescued": lambda row: not row.failed and row.first_right is False,
    "any": lambda row: True,
}
_BEYOND_FAILURES = ("passed", "rescued", "any")


def rows_of(results: BatchResults, *, failed_only: bool = False) -> list[Row]:
    """By recipe, then in the order of the tasks."""
    places = {task.id: place for place, task in enumerate(results.tasks)}
    return [
        _row(trial, sample.rows[trial.task], sample.condition.name, sample.condition.model)
        for sample in samples_of(results)
        for trial in sorted(sample.scored, key=lambda trial: (places[trial.task], trial.repeat))
        if not failed_only or score_of(trial) < FULL
    ]


def _row(trial: TrialResult, task: TaskRow, recipe: str, model: str) -> Row:
    given, stage = trial.given, trial.trace.wrong_stage if trial.trace else ""
    got, fields = (given.text, ", ".join(given.wrong_fields)) if given else ("", "")
    texts = task.id, recipe, model, task.category, task.expected, got, trial.failure or "", stage, fields
    return Row(trial, *texts, task.prompt, score_of(trial) < FULL)


def matching(rows: Iterable[Row], text: str) -> list[Row]:
    """The rows that meet every term of a filter. They are failures, unless an `is:` term asks for others."""
    terms = [term for term in _TERM.finditer(text) if term[4] or term[5]]
    widened = any(not t[1] and t[2] == "is" and _value(t) in _BEYOND_FAILURES for t in terms)
    found = list(rows) if widened else [row for row in rows if row.failed]
    for term in terms:
        test, wanted = _test(term), not term[1]
        found = [row for row in found if test(row) == wanted]
    return found


def _value(term: re.Match[str]) -> str:
    return (term[4].replace('""', '"') if term[4] else term[5]).casefold()


def _test(term: re.Match[str]) -> Test:
    name, value = term[2], _value(term)
    if name is None:
        in_prompt = functools.cache(lambda prompt: value in prompt.casefold())
        return lambda row: value in "\n".join(row[1:10]).casefold() or in_prompt(row.prompt)
    if name == "is":
        if value not in _KINDS:
            raise InputError(f"A trial cannot be '{value}'.", suggest(value, _KINDS))
        return _KINDS[value]
    if name not in FIELDS:
        raise InputError(f"The filter has no field '{name}'.", suggest(name, (*FIELDS, "is")))
    place = Row._fields.index(name)
    if term[3] == ":":
        return lambda row: value in str(row[place]).casefold()
    return lambda row: value == str(row[place]).casefold()


def term_for(field: str, value: str) -> str:
    """The filter for exactly this value."""
    quoted = value if re.fullmatch(r'[^\s"]+', value) else '"{}"'.format(value.replace('"', '""'))
    return f"{field}={quoted}"


def grouped(rows: Sequence[Row], by: str) -> list[tuple[str, list[Row]]]:
    """The largest group first. `by` is one of `GROUPINGS`."""
    return sorted(group(rows, attrgetter(by)).items(), key=lambda pair: -len(pair[1]))


def row_json(row: Row) -> dict[str, object]:
    trial = row.trial
    return {
        **{name: getattr(row, name) for name in ("task", "recipe", "model", "expected", "got", "mode")},
        "invented": row.invented,
        "wrong_fields": list(trial.given.wrong_fields) if trial.given else [],
        "step": row.wrong_step,
        "stage": row.step or None,
        **{name: getattr(trial, name) for name in ("repeat", "score", "reason", "session")},
    }
