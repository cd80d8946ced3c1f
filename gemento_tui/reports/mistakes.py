"""The tables that show why tasks failed: labels, fields, two recipes side by side, and each failure."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core.batch.results import TrialResult
from core.report import Report
from core.report.failures import Row, grouped
from core.report.figures import Summary
from core.report.process import Confusion
from core.report.sample import Sample, score_of
from core.text.strings import counted, shorten
from gemento_tui.reports.table import Table, table_of
from gemento_tui.reports.wording import MISSING, rate

INVENTED = "✱"
_INVENTED_NOTE = f"{INVENTED} Invented: none of the set's labels."
_MATRIX_LABELS = 8
_MOST_INVENTED = 12
_MOST_PAIRS = 20
_ANSWER_CHARS = 60


class Beside(NamedTuple):
    """A task under two recipes."""

    change: str
    task: str
    expected: str
    before: TrialResult
    after: TrialResult


def got(trial: TrialResult) -> str:
    return trial.given.text + f" {INVENTED}" * trial.given.invented if trial.given else ""


def step(row: Row) -> str:
    return f"{row.wrong_step} {row.step}" if row.wrong_step else ""


def answer_tables(conditions: Sequence[Summary]) -> Iterator[Table]:
    for c in conditions:
        if c.confusion:
            wide = len(c.confusion.counts) > _MATRIX_LABELS
            yield (_mix_ups if wide else _matrix)(c.label + " (picked)" * c.picked, c.confusion)
    names = dict.fromkeys(name for c in conditions for name in c.fields)
    rows = ((name, c.label, rate(c.fields[name])) for name in names for c in conditions if name in c.fields)
    yield table_of("Accuracy by field", "field|recipe|right", rows, words=2)


def _matrix(name: str, confusion: Confusion) -> Table:
    """Answers run downwards, since there may be any number of them."""
    counts = confusion.counts
    shown, rest = confusion.invented[:_MOST_INVENTED], confusion.invented[_MOST_INVENTED:]
    given = dict.fromkeys(text for answers in counts.values() for text in answers)
    labels = [label for label in confusion.labels if label in counts or label in given]
    lines = {text: [text] for text in labels} | {f"{text} {INVENTED}": [text] for text in shown}
    lines |= {f"{len(rest):,} more {INVENTED}": list(rest)} if rest else {}
    lines |= {text: [text] for text in given if text not in (*labels, *confusion.invented)}
    rows = (
        (heading, *(sum(answers.get(text, 0) for text in texts) or "·" for answers in counts.values()))
        for heading, texts in lines.items()
    )
    note = "Trials by answer and expected label. "
    note += _INVENTED_NOTE * bool(shown)
    return table_of(f"Labels under {name}", ["got ↓ expected →", *counts], rows, note)


def _mix_ups(name: str, confusion: Confusion) -> Table:
    """With too many labels for a matrix, its fullest cells off the diagonal."""
    invented = set(confusion.invented)
    pairs = [
        (expected, text + f" {INVENTED}" * (text in invented), count)
        for expected, answers in confusion.counts.items()
        for text, count in answers.items()
        if text != expected
    ]
    pairs.sort(key=lambda pair: -pair[2])
    note = f"The commonest of {counted(len(pairs), 'mix-up')}. " + _INVENTED_NOTE * bool(invented)
    return table_of(f"Labels under {name}", "expected|got|trials", pairs[:_MOST_PAIRS], note, words=2)


def beside(before: Sample, after: Sample, change: str, tasks: Sequence[str]) -> Iterator[Beside]:
    """Of a task's repeats, those that show the change: one side's worst and the other's best."""
    old, new = (min, max) if change == "rescued" else (max, min)
    for task in tasks:
        trials = old(before.by_task[task], key=score_of), new(after.by_task[task], key=score_of)
        yield Beside(change, task, before.rows[task].expected, *trials)


def side_by_side(report: Report, listed: int) -> Iterator[Table]:
    for c in report.comparisons:
        pair = report.samples[c.baseline_key], report.samples[c.key]
        # Harm comes first, as it is the easier to overlook, but leaves room for what was rescued.
        harmed = c.harmed[: max(listed // 2, listed - len(c.rescued))]
        rescued = c.rescued[: listed - len(harmed)]
        changes = [*beside(*pair, "harmed", harmed), *beside(*pair, "rescued", rescued)]
        rows = (
            (one.change, one.task, _cell(one.expected), _answer(one.before), _answer(one.after))
            for one in changes
        )
        note = f"{c.label} rescued {c.wins:,} and harmed {c.losses:,} of {counted(c.tasks, 'task')}."
        note += f" {len(changes):,} are shown." * (len(changes) < c.wins + c.losses)
        columns = ["change", "task", "expected", c.baseline_label, c.label]
        yield table_of(f"{c.label} beside {c.baseline_label}", columns, rows, note, words=len(columns))


def failure_tables(report: Report, listed: int, group: str | None) -> Iterator[Table]:
    failures, results = report.failures, report.results
    if group:
        counts = ((_cell(value), len(rows)) for value, rows in grouped(failures, group))
        yield table_of(f"Failures by {group}", [group, "trials"], counts)
    if not results.created_at:  # A score file has no answers to show.
        return
    labels = {c.key: c.label for c in report.conditions}
    cells = [
        {
            "task": row.task,
            "recipe": labels[row.trial.condition] if len(labels) > 1 else "",
            "expected": row.expected,
            "got": got(row.trial),
            "wrong fields": row.field,
            "mode": row.mode,
            "at step": step(row),
        }
        for row in failures[:listed]
    ]
    names = [name for name in (cells[0] if cells else ()) if any(row[name] for row in cells)]
    note = f"The first {listed:,} of {len(failures):,}. For all: gemento report {results.id} --failures. "
    note = note * (listed < len(failures)) + _INVENTED_NOTE * any(row.invented for row in failures[:listed])
    rows = ([_cell(row[name]) for name in names] for row in cells)
    yield table_of("Failures", names, rows, note, words=len(names))


def _answer(trial: TrialResult) -> str:
    return _cell(got(trial)) if trial.given else f"scored {score_of(trial):.2g}"


def _cell(text: str) -> str:
    return shorten(text, _ANSWER_CHARS) or MISSING
