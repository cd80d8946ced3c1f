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
_READ_AS = re.compile(r'The answer is "(.{1,80}?)"[;,] ')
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
    rows = {row.id: row for row in results.tasks}
    for key, case in cases.items():
        reader.expect(rows[key], case)
    for trial in results.trials:
        if trial.score is not None and trial.task in cases:
            trial.given = reader.given(trial, cases[trial.task], rows[trial.task])
    return replace(results, labels=reader.labels)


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
        names = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
        self._mentions = re.compile(rf"(?i)(?<!\w)(?:{names})(?!\w)").findall
        self._conclusion = functools.cache(lambda answer: shorten(conclusion(answer), _SHOWN_CHARS))

    def expect(self, row: TaskRow, case: Case) -> None:
        gold = case.gold
        if self.labels and isinstance(gold, ChoiceGold | TextGold):
            row.expected = self._known[self._bare(gold.value) or gold.value]
        else:
            row.expected = shorten(case.expected, _SHOWN_CHARS)
            row.fields = tuple(gold.fields) if isinstance(gold, FieldsGold) else ()

    def given(self, trial: TrialResult, case: Case, row: TaskRow) -> Given:
        answer, gold = (trial.answer or "").strip(), case.gold
        if not answer:
            return Given(_NO_ANSWER, wrong_fields=row.fields)
        if trial.score == 1:
            return Given(row.expected)
        if self.labels and isinstance(gold, ChoiceGold | TextGold):
            return self._label(answer, trial, row, lettered=isinstance(gold, ChoiceGold))
        if isinstance(gold, FieldsGold):
            alone = {name: gold.replace(fields={name: value}) for name, value in gold.fields.items()}
            wrong = (name for name, one in alone.items() if one.grade(answer, case.task).value < 1)
            return Given(self._conclusion(answer), wrong_fields=tuple(wrong))
        return Given(self._conclusion(answer))

    def _label(self, answer: str, trial: TrialResult, row: TaskRow, *, lettered: bool) -> Given:
        """The label that the scorer read, or else the only one named, or else the words in place of one."""
        if (read := _READ_AS.search(trial.reason)) and self._bare(read[1]) in self._known:
            return Given(self._known[self._bare(read[1])])
        named = set() if lettered else {self._known.get(self._bare(one)) for one in self._mentions(answer)}
        if len(named) == 1 and trial.failure != UNCLEAR and not named & {None, row.expected}:
            return Given(str(*named))
        said = stated_answer(answer) or answer
        if len(said.split()) > _LABEL_WORDS and (
            marked := _SET_OFF.search(answer) or _OWN_LINE.match(answer)
        ):
            said = marked[marked.lastindex or 0]
        said = self._bare(said)
        if named or said in self._known:
            return Given(_UNCLEAR if trial.failure == UNCLEAR else self._known.get(said, _UNCLEAR))
        if 0 < len(said.split()) <= _LABEL_WORDS:
            return Given(shorten(said.replace('"', ""), _SHOWN_CHARS), invented=True)
        return Given(_UNCLEAR if trial.failure == UNCLEAR else _NO_LABEL)
