"""What goes into each cell: the classifier's guesses, a model's answers, and the given cells as the test."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, NamedTuple

from core.model.base import Message
from core.protocols.task import Task
from core.recipes.schema import Recipe
from core.stats.intervals import Interval, wilson
from core.text.embedder import Embedder
from core.text.measure import folded
from core.text.strings import storable_json
from gemento_tui.fill.columns import in_company
from gemento_tui.fill.job import Job, Rows
from gemento_tui.fill.splicing import as_text
from tools.filling.classifier import Classifier
from tools.filling.neighbours import MOST_EXAMPLES, Neighbours
from tools.filling.options import FLOW, Chances, weigh
from tools.filling.places import ABSENT, Found, trace

AT_ONCE = 500
_FEWEST_TESTS, _MOST_TESTS = 12, 48
_WORTH_A_CALL = 0.1
"""The least chance that a call mends a row."""
_MADE_UP = "left empty, as the model's value is not in the row"
_NEAREST, _EXAMPLE_CHARS = 3, 3_000


class Asked(NamedTuple):
    """As little of a trial as will do, since there may be one for each of 100,000 rows."""

    state: str = "pending"
    session: str | None = None
    answer: str | None = None
    """Only a usable one."""
    problem: str = ""
    calls: int = 0
    odds: str | None = None
    """The trial's `measures`, as JSON."""


Trials = Mapping[str, Asked]
"""By a row's key."""


@dataclass(frozen=True, slots=True)
class Guess:
    by: str
    values: Mapping[str, Any] = field(default_factory=dict)
    """By column."""
    doubt: float = 0
    source: str = ""
    error: str = ""


@dataclass(frozen=True)
class Estimate:
    accuracy: float
    ci: Interval
    rows: int


class Guesses:
    """It learns from the examples. With labels, `rank` must then be given every key of `todo`."""

    def __init__(self, rows: Rows, job: Job, recipe: Recipe, settings: Any, embedder: Embedder) -> None:
        self.rows, self._job, self._form, self._embedder = rows, job, recipe.answer, embedder
        decided = {key: values for key, values in job.decided.items() if key in rows.first}
        self.known: dict[str, Mapping[str, Any]] = {**decided, **rows.given, **decided}
        """Corrections come first, so that they count even where there are too many examples."""
        self.wanted = rows.open[: job.limit]
        keys = dict.fromkeys(rows.keys[row] for row in self.wanted if not rows.problem(row))
        self.todo = [key for key in keys if key not in self.known]
        self._labels = {key: self._label(values) for key, values in self.known.items() if job.labels}
        self.tests = [key for key in rows.given if not job.labels or self._labels[key]]
        """The given rows that can show how well the filling goes."""
        self._typed = {label: self.known[key][rows.targets[0]] for key, label in self._labels.items()}
        self._traces: dict[tuple[str, str], dict[str, Found]] = {}
        self._near: tuple[list[str], Neighbours] | None = None
        self.classifier: Classifier | None = None
        self.priors: dict[str, Chances] = {}
        self._own, self._sure, self._forced = recipe.flow == FLOW, -1.0, settings.doubt_cut
        if job.labels:
            examples = {self._text(key): label for key, label in self._labels.items() if label}
            self.classifier = Classifier(job.labels, examples, embedder, settings.shortlist)
            for part in chunks(self.tests):
                self.rank(part)
            if self._own:
                self._sure = self.classifier.cut([(self.priors[k], self._labels[k]) for k in self.tests])

    def rank(self, keys: Sequence[str]) -> None:
        assert self.classifier
        self.priors.update(zip(keys, self.classifier.chances([*map(self._text, keys)]), strict=True))

    def doubtful(self, keys: Sequence[str], cut: float) -> list[str]:
        return [key for key in keys if self._doubt(key) > cut]

    def to_test(self) -> list[str]:
        """The given rows to try the model on: a sample of the doubtful, no larger than the work itself."""
        cut = self._forced if self._forced >= 0 and self._own and self.priors else self._sure
        if not (work := len(self.doubtful(self.todo, cut))):
            return []
        ranked = sorted(self.tests, key=self._doubt, reverse=True)
        pool = ranked[: max(len(self.doubtful(ranked, cut)), _FEWEST_TESTS)]
        return sorted(pool)[: min(max(work, _FEWEST_TESTS), _MOST_TESTS)]  # Keys are hashes, so at random.

    def cut(self, trials: Trials) -> float:
        """The classifier takes the rows whose doubt is no higher, and the model gets the rest."""
        if not (self.classifier and self._own):
            return -1
        if self._forced >= 0 or not self.classifier.covers:
            return float(self._forced)
        tried = sorted(self._gains(self.tests, trials).items(), key=lambda one: -self._doubt(one[0]))
        gains = [gain for _, gain in tried]
        if len(self.tests) < max(50, 5 * len(self._job.labels)):
            # So few examples prove little, so the model keeps its rows unless it is plainly worse.
            return 1 if _beyond_chance([-gain for gain in gains]) else self._sure
        worth = [0, *accumulate(gain - _WORTH_A_CALL for gain in gains)]
        if not _beyond_chance(gains[: (count := worth.index(max(worth)))]):
            return 1
        return max(self._sure, self._doubt(tried[count][0]) if count < len(tried) else -1)

    def estimate(self, trials: Trials) -> Estimate | None:
        """The classifier is tested on every given row, and what the model adds on a sample of its share."""
        asked = self.doubtful(self.tests, self.cut(trials))
        gains = list(self._gains(asked, trials).values())
        if not self.tests or (asked and not gains):
            return None
        count, sampled = len(self.tests), max(len(gains), 1)
        if len(asked) == count:
            mean = sum(self._alone(key) + gain for key, gain in self._gains(asked, trials).items()) / sampled
            return Estimate(mean, wilson(mean, sampled), sampled)
        mean = min(max((sum(map(self._alone, self.tests)) + sum(gains) * len(asked) / sampled) / count, 0), 1)
        unseen = len(asked) * (len(asked) / sampled - 1) / count**2
        return Estimate(mean, wilson(mean, 1 / (1 / count + unseen)), count)

    def cells(self, trials: Trials, *, finished: bool) -> dict[str, Guess]:
        """By key. A row that waits for the model has none."""
        cut, cells = self.cut(trials), dict[str, Guess]()
        answers = self._answers(self.doubtful(self.todo, cut), trials)
        for key in self.todo:
            # A correction can make a row doubtful after the model's turn is over.
            late = finished and self.priors and key not in trials
            if key in answers:
                cells[key] = answers[key]
            elif self._doubt(key) <= cut or late:
                cells[key] = Guess(
                    "classifier", self.labelled(next(iter(self.priors[key]))), self._doubt(key)
                )
        for key, values in self.known.items():
            cells[key] = Guess("you" if key in self._job.decided else "an equal row", values)
        for row in self.wanted:
            if problem := self.rows.problem(row):
                cells.setdefault(self.rows.keys[row], Guess("", error=problem))
        return cells

    def tasks(self, keys: Sequence[str]) -> list[Task]:
        """None of them shows a given row its own value."""
        prompts, texts = [self.rows.prompt(self.rows.first[key]) for key in keys], [*map(self._text, keys)]
        tasks = [Task(prompt=prompt, locale=self._job.locale) for prompt in prompts]
        if self.classifier and self._own:
            options = self.classifier.options(texts, self.classifier.chances(texts))
            return [task.replace(assertions=shown) for task, shown in zip(tasks, options, strict=True)]
        if self._near is None:
            short = [key for key in self.known if len(self._text(key)) <= _EXAMPLE_CHARS][:MOST_EXAMPLES]
            self._near = short, Neighbours([*map(self._text, short)], self._embedder if short else Embedder())
        examples, near = self._near
        for place, likeness in enumerate(near.likeness(texts)):
            nearest = [examples[at] for at in (-likeness).argsort(kind="stable")[: _NEAREST + 1]]
            shown = [key for key in nearest if key != keys[place]][:_NEAREST]
            turns = tuple(message for key in reversed(shown) for message in self._exchange(key))
            tasks[place] = tasks[place].replace(history=turns)
        return tasks

    def labelled(self, label: str) -> dict[str, Any]:
        typed = self._typed.get(label)  # A column of numbers stays one.
        return {self.rows.targets[0]: typed if isinstance(typed, int | float) else label}

    def _exchange(self, key: str) -> tuple[Message, Message]:
        values = [self.known[key].get(name) for name in self.rows.targets]
        reply = as_text(dict(zip(self._job.fields, values, strict=False)) or values[0])
        asked = self.rows.prompt(self.rows.first[key])
        return Message(role="user", content=asked), Message(role="assistant", content=reply)

    def _text(self, key: str) -> str:
        return self.rows.text(self.rows.first[key])

    def _label(self, values: Mapping[str, Any]) -> str:
        return self._form.label_in(as_text(values.get(self.rows.targets[0]))) or ""

    def _doubt(self, key: str) -> float:
        return 1 - next(iter(self.priors[key].values())) if self.priors else 1

    def _alone(self, key: str) -> bool:
        return bool(self.priors) and next(iter(self.priors[key])) == self._labels[key]

    def _gains(self, keys: Sequence[str], trials: Trials) -> dict[str, float]:
        """How much better the model made each given row that it was tried on, from -1 to 1."""
        scored = [key for key in keys if key in trials and trials[key].state == "scored"]
        gains = {}
        for key, cell in self._answers(scored, trials).items():
            right = [_same(cell.values.get(name), value) for name, value in self.known[key].items()]
            score = self._label(cell.values) == self._labels[key] if self.priors else sum(right) / len(right)
            gains[key] = score - self._alone(key)
        return gains

    def _answers(self, keys: Sequence[str], trials: Trials) -> dict[str, Guess]:
        cells, traced = {}, {}
        for key in keys:
            if (trial := trials.get(key)) is None or trial.state not in ("scored", "error"):
                continue
            odds = {name: chance for name, (chance,) in json.loads(trial.odds or "{}").items()}
            value = self._form.parse(trial.answer)
            if value is None:
                cells[key] = Guess("model", error=trial.problem)
            elif self.classifier:
                prior = self.priors[key] if self.classifier.trusts(self.priors[key]) else {}
                choice = max(odds, key=odds.__getitem__) if odds and prior else value
                label, doubt = weigh(prior, choice, odds)
                cells[key] = Guess("model", self.labelled(label), doubt)
            elif self._job.fields:
                # The model doubted these fields, and may have dropped a right one.
                unsure = {name: 0.5 for name, chance in odds.items() if chance < 0.5}
                found = self._trace(key, str(trial.answer), value).items()
                traced[key] = {k: replace(one, doubt=max(one.doubt, unsure.get(k, 0))) for k, one in found}
            else:
                cells[key] = Guess("model", {self.rows.targets[0]: value.strip()}, 1 - odds.get("", 0.5))
        columns = (in_company([found[name] for found in traced.values()]) for name in self._job.fields)
        return cells | dict(zip(traced, map(self._extracted, zip(*columns, strict=True)), strict=True))

    def _trace(self, key: str, answer: str, record: Any) -> dict[str, Found]:
        if (key, answer) not in self._traces:
            cells, schema = self.rows.cells(self.rows.first[key]), self._form.json_schema or {}
            self._traces[key, answer] = trace(storable_json(record), schema, cells, self._job.locale)
        return self._traces[key, answer]

    def _extracted(self, fields: Sequence[Found]) -> Guess:
        found = dict(zip(self.rows.targets, fields, strict=True))
        notes = [
            f"{name}: {_MADE_UP if one.value is None else one.place or 'by the model'}"
            for name, one in found.items()
            if one.value is not None or one.doubt >= ABSENT
        ]
        doubts = [one.doubt for one in fields]
        values = {name: one.value for name, one in found.items()}
        return Guess("model", values, 0.9 * max(doubts) + 0.1 * sum(doubts) / len(doubts), "; ".join(notes))


def chunks(keys: Sequence[str]) -> list[Sequence[str]]:
    return [keys[start : start + AT_ONCE] for start in range(0, len(keys), AT_ONCE)]


def _beyond_chance(gains: Sequence[float]) -> bool:
    """A sign test, one-sided at 10%."""
    return sum(gains) > 1.28 * math.sqrt(sum(map(abs, gains)))


def _same(value: object, given: object) -> bool:
    try:
        return bool(float(as_text(value)) == float(as_text(given)))
    except ValueError:
        return folded(as_text(value)).strip(" .") == folded(as_text(given)).strip(" .").removesuffix(" 00:00")
