"""The trials of each task with their transcripts, within a size that a browser can open."""

from collections.abc import Iterator
from dataclasses import dataclass

from core.batch.results import TaskRow, TrialResult
from core.report import Report
from core.report.sample import Sample, group
from core.store.sessions import Sessions
from gemento_tui.wording.session_text import step_heading, tool_line

MOST_TRANSCRIPTS = 1_000
_TEXT_CHARS = 6_000
_TRANSCRIPT_CHARS = 50_000


@dataclass(frozen=True)
class TrialView:
    label: str
    trial: TrialResult
    answer: str
    steps: list[tuple[str, str]]
    """A heading and its text."""


@dataclass(frozen=True)
class TaskView:
    row: TaskRow
    prompt: str
    scores: list[float | None]
    """One for each condition."""
    trials: list[TrialView]


def task_views(report: Report, store: Sessions | None) -> Iterator[TaskView]:
    """The tasks on which the conditions differ most come first, and are the last to lose transcripts."""
    samples = report.samples
    begun = group((t for t in report.results.trials if t.state != "pending"), lambda trial: trial.task)
    left = MOST_TRANSCRIPTS
    for row in sorted(report.results.tasks, key=lambda row: -_spread(samples, row.id)):
        views = []
        for trial in sorted(begun.get(row.id, ()), key=lambda trial: (trial.condition, trial.repeat)):
            steps = list(_steps(store, trial.session)) if store and trial.session and left > 0 else []
            left -= 1
            views.append(TrialView(samples[trial.condition].label, trial, _cut(trial.answer or ""), steps))
        yield TaskView(row, _cut(row.prompt), [sample.means.get(row.id) for sample in samples], views)


def _spread(samples: list[Sample], task: str) -> float:
    scores = [sample.means[task] for sample in samples if task in sample.means]
    return max(scores, default=0) - min(scores, default=0)


def _steps(store: Sessions, session: str) -> Iterator[tuple[str, str]]:
    room = _TRANSCRIPT_CHARS
    for step in store.steps(session, store.setup(store.find(session))):
        if room <= 0:
            yield f"{step.number} onwards", f"See the rest with: gemento show {session}"
            return
        text = _cut("\n".join((*map(tool_line, step.tool_calls), step.summary)))
        room -= len(text)
        yield step_heading(step), text


def _cut(text: str) -> str:
    extra = len(text) - _TEXT_CHARS
    return text if extra <= 0 else f"{text[:_TEXT_CHARS]}\n… and {extra:,} more characters"
