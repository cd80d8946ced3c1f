"""What each trial answered beside what was expected, as the task's own scorer reads it."""

import functools
import re
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from core.basics.errors import InputError
from core.batch.results import BatchResults, Given, TaskRow, TrialResult
from core.batch.store import Batches
from core.protocols.task import UNCLEAR
from core.store.database import Database
from core.store.sessions import Sessions
from core.text.answers import stated_answer, undressed
from core.text.strings import shorten
from core.text.working import conclusion
from gemento_tui.migrations.old_trials import with_traces
from tasksets.case import Case
from tasksets.scorers import ChoiceGold, FieldsGold, TextGold

_SHOWN_CHARS = 200
_MOST_LABELS = 200
_LABEL_WORDS = 4
_NO_ANSWER, _UNCLEAR, _NO_LABEL = "(no answer)", "(unclear)", "(no label)"
_SET_OFF = re.compile(r'\*\*([^*\n]{1,60}[^*\n:])\*\*(?!:)|["“]([^"”\n]{1,60})["”]')
_OWN_LINE = re.compile(r"([^\n]{0,59}\w)[ \t]*\n")
"""A label comes first, and the reason for it below."""


def diagnosed(store: Sessions, batch: str) -> BatchResults:
    """All that a report needs of a stored batch."""
    batches = Batches(store.db)
    results, cases = with_traces(store, batches.results(batch)), {}
    for key, task, gold in batches.golds(results.id):
        with suppress(InputError):  # The scores are stored, so the rest of the report stands.
            cases[key] = Case.restore(task, gold)
    reader = _Reader(_labels(results, list(cases.values())))
    tasks = {row.id: reader.task(row, cases.get(row.id)) for row in results.tasks}
    trials = (
        replace(trial, given=reader.given(trial, cases[trial.task], tasks[trial.task]))
        if trial.score is not None and trial.task in cases
        else trial
        for trial in results.trials
    )
    return replace(results, labels=reader.labels, tasks=tuple(tasks.values()), trials=tuple(trials))


def diagnosed_apart(database: Path, batch: str) -> BatchResults:
    """The same on a connection of its own, for another thread."""
    with closing(Database(database)) as db:
        return diagnosed(Sessions(db), batch)


def _labels(results: BatchResults, cases: Sequence[Case]) -> tuple[str, ...]:
    """Those of a set whose answers come from a short list, because it says so or because they recur."""
    golds = [case.gold for case in cases if isinstance(case.gold, ChoiceGold | TextGold)]
    if not golds or len(golds) < len(cases):
        return ()
    stated = [label for condition in results.conditions for label in condition.recipe.answer.labels]
    stated += [
        v for case in cases for rule in case.task.constraints if rule.kind == "one_of" for v in rule.values
    ]
    for gold in golds:
        if isinstance(gold, ChoiceGold):  # Where a task lists no options, every letter stands in for them.
            stated += [label for label, text in gold.options.items() if text or len(label) > 1]
    expected = dict.fromkeys(gold.value for gold in golds)
    labels = {undressed(label) or label: label for label in dict.fromkeys((*stated, *expected))}
    recur = 3 * len(labels) <= 2 * len(golds)
    return tuple(sorted(labels.values())) if (stated or recur) and len(labels) <= _MOST_LABELS else ()


class _Reader:
    def __init__(self, labels: tuple[str, ...]) -> None:
        self.labels = labels
        self._bare = functools.cache(undressed)
        self._known = {self._bare(label) or label: label for label in labels}
        self._conclusion = functools.cache(lambda answer: shorten(conclusion(answer), _SHOWN_CHARS))

    def task(self, row: TaskRow, case: Case | None) -> TaskRow:
        if case is None:
            return row
        gold = case.gold
        if self.labels and isinstance(gold, ChoiceGold | TextGold):
            return replace(row, expected=self._known[self._bare(gold.value) or gold.value])
        fields = tuple(gold.fields) if isinstance(gold, FieldsGold) else ()
        return replace(row, expected=shorten(case.expected, _SHOWN_CHARS), fields=fields)

    def given(self, trial: TrialResult, case: Case, row: TaskRow) -> Given:
        answer, gold = (trial.answer or "").strip(), case.gold
        if not answer:
            return Given(_NO_ANSWER, wrong_fields=row.fields)
        if trial.score == 1:
            return Given(row.expected)
        if self.labels and isinstance(gold, ChoiceGold | TextGold):
            return self._label(answer, gold, case, unclear=trial.failure == UNCLEAR)
        if isinstance(gold, FieldsGold):
            alone = {name: gold.replace(fields={name: value}) for name, value in gold.fields.items()}
            wrong = (name for name, one in alone.items() if one.grade(answer, case.task).value < 1)
            return Given(self._conclusion(answer), wrong_fields=tuple(wrong))
        return Given(self._conclusion(answer))

    def _label(self, answer: str, gold: ChoiceGold | TextGold, case: Case, *, unclear: bool) -> Given:
        """The label that the scorer would have passed, or else the words given in place of one."""
        said = self._bare(answer if " " not in answer else stated_answer(answer) or answer)
        if said in self._known:
            return Given(self._known[said])
        rivals: list[ChoiceGold | TextGold]
        if isinstance(gold, ChoiceGold):
            rivals = [gold.replace(value=label) for label in self.labels if label in gold.options]
        else:
            text = answer.casefold()
            rivals = [TextGold(value=label) for bare, label in self._known.items() if bare in text]
        scores = ((rival.value, rival.grade(answer, case.task)) for rival in rivals)
        accepted = [label for label, score in scores if score.value or (score.leaning and not unclear)]
        if len(accepted) == 1:
            return Given(accepted[0])
        several = len(accepted) > 1 or (isinstance(gold, TextGold) and len(rivals) > 1)
        for marked in (_SET_OFF.search(answer), _OWN_LINE.match(answer)):
            if marked and len(said.split()) > _LABEL_WORDS:
                said = self._bare(marked[marked.lastindex or 0])
        if several or said in self._known:
            return Given(_UNCLEAR)
        if 0 < len(said.split()) <= _LABEL_WORDS:
            return Given(shorten(said.replace('"', ""), _SHOWN_CHARS), invented=True)
        return Given(_UNCLEAR if unclear else _NO_LABEL)
