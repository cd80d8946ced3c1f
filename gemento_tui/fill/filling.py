"""A stored fill. It is a batch whose trials are the rows that a model is asked about."""

import hashlib
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from core.basics import limits
from core.basics.errors import InputError
from core.basics.threads import in_background
from core.batch.plan import Slot
from core.batch.results import TrialResult, TrialState
from core.batch.runner import Runner, Watcher
from core.batch.store import Batches
from core.batch.tally import duration
from core.engine.state import Setup
from core.protocols.task import Graded, Score, Task
from core.recipes.loader import recipe_toml
from core.recipes.schema import Example
from core.session import Session
from core.text.strings import counted, shorten
from gemento_tui.fill.guesses import AT_ONCE, Asked, Estimate, Guess, Guesses, chunks
from gemento_tui.fill.job import Job, Rows
from gemento_tui.wiring.workbench import Workbench
from tools.filling.options import Odds

_ENDED = ("scored", "error")
_TRIALS = (
    "SELECT task, state, session, iif(score, answer, NULL), ifnull(t.error, reason),"
    " ifnull(calls, 0), measures FROM trials t LEFT JOIN sessions s ON s.id = t.session WHERE t.batch = ?"
)


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int = 0
    total: int = 0
    seconds_left: float | None = None

    def __str__(self) -> str:
        left = "" if self.seconds_left is None else f", about {duration(self.seconds_left)} left"
        return self.stage + f": {self.done:,} of {self.total:,}{left}" * bool(self.total)


@dataclass(frozen=True)
class Summary:
    """The fields are those of `gemento fill --json`."""

    batch: str
    rows: int
    given: int
    filled: int
    failed: int
    left: int
    calls: int
    by_classifier: int
    estimate: Estimate | None


@dataclass(frozen=True)
class _Row:
    """A task with no gold. Its score tells only whether it got a value, and carries the model's odds."""

    task: Task
    id = category = ""
    gold_passages = ()

    def score(self, answer: str | None) -> Score:
        return Score(value=bool(answer), reason="")

    def gold_json(self) -> Mapping[str, object]:
        return {}


class Filling(Watcher):
    rows: Rows
    """There once `revise` has read the file."""
    guesses: Guesses
    """There once `learn` has run."""

    def __init__(self, bench: Workbench, reference: str) -> None:
        self.bench, self._store = bench, Batches(bench.store.db)
        info = self._store.find(reference)
        if info.plan.fill is None:
            raise InputError(f"Batch {info.id} fills no file.", f"Use: gemento batch --resume {info.id}")
        self.id, self.title, self.job = info.id, info.title, Job.model_validate(info.plan.fill)
        self.condition = self._store.conditions(info.id)[0]
        self.trials = dict(self._trials())
        self._report: Callable[[Progress], None] = lambda progress: None
        self._stage, self._total, self._began = "", 0, (0.0, 0)
        self._open: set[str] = set()

    @property
    def compares(self) -> bool:
        """Whether it has any use for embeddings."""
        return bool(self.job.labels or self.rows.given)

    def refresh(self) -> None:
        """Take in what another process has stored."""
        self.job = Job.model_validate(self._store.find(self.id).plan.fill)
        self.trials.update(self._trials())

    def _trials(self, where: str = "", *values: str) -> Iterator[tuple[str, Asked]]:
        rows = self._store.db.execute(f"{_TRIALS} {where}", (self.id, *values))
        return ((key, Asked(*fields)) for key, *fields in rows)

    def update(self, change: Callable[[Job], Job]) -> None:
        """Read again first, as the app may store a correction while a command runs."""
        with self._store.db.write():
            plan = self._store.find(self.id).plan
            self.job = change(Job.model_validate(plan.fill))
            self._store.update_plan(self.id, plan.replace(fill=self.job.model_dump(mode="json")))

    async def revise(self, changes: Mapping[str, Any], *, writes: bool = True) -> None:
        """Read the file as it is now. Changes to the job, such as another `out`, are kept if they work."""
        job = self.job.replace(**changes)
        self.rows = await in_background(lambda: Rows(job))
        if writes:
            self._check_output(job)
        self.update(lambda stored: stored.replace(**changes))

    async def learn(self, report: Callable[[Progress], None] = lambda progress: None) -> None:
        """Learn from the examples and any corrections, and rank every row."""
        rows, job, recipe, registry = self.rows, self.job, self.condition.recipe, self.bench.registry
        defaults = {name: switch.default for name, switch in registry.switches.items()}
        settings = recipe.switches.replace(**defaults | (recipe.switches.model_extra or {}))
        report(Progress("Learning from the examples"))
        guesses = await in_background(lambda: Guesses(rows, job, recipe, settings, registry.embedder))
        began, total = time.monotonic(), len(guesses.todo)
        for number, part in enumerate(chunks(guesses.todo) if job.labels else ()):
            await in_background(partial(guesses.rank, part))
            done = number * AT_ONCE + len(part)
            left = (time.monotonic() - began) * (total / done - 1)
            report(Progress("Ranking the labels", done, total, left))
        self.guesses = guesses

    async def run(self, report: Callable[[Progress], None], jobs: int | None = None) -> None:
        """Do what is left, and try errors again. Cancel it to pause."""
        self._report = report
        with self._store.claim(self.id):
            self.update(lambda job: job.replace(done=False))
            self.refresh()
            await self.learn(report)
            guesses = self.guesses
            tested = await self._ask("Testing the model on given rows", guesses.to_test(), jobs, errors=True)
            asked = guesses.doubtful(guesses.todo, guesses.cut(self.trials))
            await self._ask("Asking the model", asked, jobs, errors=not tested)
            self._store.drop_open_trials(self.id)  # Those of rows that the file no longer has.
            self.update(lambda job: job.replace(done=True))

    async def _ask(self, stage: str, keys: Sequence[str], jobs: int | None, *, errors: bool) -> bool:
        """Give each row a trial, and run all that are open. False if none of these rows needed that."""
        plan, db = self._store.find(self.id).plan, self._store.db
        for part in chunks([key for key in keys if key not in self.trials]):
            tasks = await in_background(partial(self.guesses.tasks, part))
            with db.write():
                for key, task in zip(part, tasks, strict=True):
                    rest = task.model_dump_json(exclude={"prompt", "documents"}, exclude_defaults=True)
                    row = {"batch": self.id, "id": key, "position": len(self.trials), "prompt": task.prompt}
                    row |= {"category": "", "has_claims": False, "task": rest, "gold": "null"}
                    db.insert("batch_tasks", row, or_ignore=True)
                    self.trials[key] = Asked()
                self._store.add_trials(self.id, plan, (Slot(key, 0, 0) for key in part))
        states: tuple[TrialState, ...] = ("pending", "running", "error") if errors else ("pending", "running")
        self._open = {key for key, trial in self.trials.items() if trial.state in states}
        if self._open.isdisjoint(keys):
            return False
        self._stage, self._total = stage, len(self._open.union(keys))
        self._began = time.monotonic(), len(self._open)
        self._report(Progress(stage, self._total - len(self._open), self._total))
        hosts = (self.bench.host,) if self.bench.host else plan.hosts or (None,)
        runner = Runner(self.bench.store, self.bench.resources, self, self.id, hosts, self)
        await runner.run(jobs or 1, states)
        return True

    def changed(self, trial: TrialResult) -> None:
        self.trials.update(self._trials("AND task = ?", trial.task))
        if trial.state in _ENDED:
            self._open.discard(trial.task)
            (since, at_first), left = self._began, len(self._open)
            pace = (time.monotonic() - since) / max(at_first - left, 1)
            self._report(Progress(self._stage, self._total - left, self._total, pace * left))

    def case_of(self, session: Session) -> Graded:
        return _Row(session.setup.task)

    async def score(self, session: Session) -> Score | None:
        if session.info.status != "finished":
            return None
        state = session.state
        if state.progress.refused_by or self.condition.recipe.answer.parse(state.answer) is None:
            said = next((step.summary for step in reversed(session.steps)), "")
            return Score(value=0, reason=shorten(said, 300) or f"No answer ({session.info.stop_reason}).")
        odds = Odds.of(state.tattoo).chances
        return Score(value=1, reason="", measures={name: (chance,) for name, chance in odds.items()})

    def cells(self) -> dict[str, Guess]:
        return self.guesses.cells(dict(self.trials), finished=self.job.done)

    def decide(self, key: str, values: Mapping[str, Any] | None) -> None:
        """Store a person's values for a row and its equals, or drop them. `learn` makes them an example."""

        def change(job: Job) -> Job:
            others = {other: one for other, one in job.decided.items() if other != key}
            return job.replace(decided=others if values is None else others | {key: dict(values)})

        self.update(change)

    def session(self, key: str) -> Session:
        """The row's run. For a row that needed none, a new one that would ask the model."""
        if key in self.trials and (stored := self.trials[key].session):
            return self.bench.open(stored)
        (task,), model = self.guesses.tasks([key]), self.condition.model
        setup = Setup(task=task, recipe=self.condition.recipe, model=model, host=self.bench.host)
        return Session.create(self.bench.store, self.bench.resources, setup)

    def summary(self, cells: Mapping[str, Guess]) -> Summary:
        rows = self.guesses.rows
        got = [cell for row in self.guesses.wanted if (cell := cells.get(rows.keys[row]))]
        failed = sum(bool(cell.error) for cell in got)
        return Summary(
            batch=self.id,
            rows=len(rows.keys),
            given=len(rows.keys) - len(rows.open),
            filled=len(got) - failed,
            failed=failed,
            left=len(rows.open) - len(got),
            calls=sum(trial.calls for trial in self.trials.values()),
            by_classifier=sum(cell.by == "classifier" for cell in got),
            estimate=self.guesses.estimate(self.trials),
        )

    def describe(self, summary: Summary) -> list[str]:
        counts = {name: getattr(summary, name) for name in ("given", "filled", "failed", "left")}
        parts = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        lines = [f"{counted(summary.rows, 'row')}: {parts}. {counted(summary.calls, 'model call')}."]
        if summary.by_classifier:
            lines[0] += f" The classifier took {counted(summary.by_classifier, 'row')}."
            if summary.calls and self.guesses.cut(self.trials) >= 1:
                lines[0] += " On the given rows the model did not improve on it."
        if estimate := summary.estimate:
            low, high = estimate.ci
            measure = "right" if self.job.labels else "the same as a given cell"
            lines.append(
                f"About {estimate.accuracy:.0%} {measure} (95% interval {low:.0%} to {high:.0%}),"
                f" by leaving out each of {counted(estimate.rows, 'given row')}."
            )
        elif not self.guesses.tests:
            wanted = max(50, 5 * len(self.job.labels))
            lines.append(f"No estimate of accuracy. For one, label about {wanted} rows, picked at random.")
        if (classifier := self.guesses.classifier) and classifier.unseen and self.guesses.tests:
            lines.append(f"No given row tests {shorten(', '.join(classifier.unseen), 100)}.")
        if strays := len(self.guesses.rows.given) - len(self.guesses.tests):
            lines.append(
                f"Not used as examples, as they hold none of the labels: {counted(strays, 'given row')}."
            )
        return lines

    def _check_output(self, job: Job) -> None:
        self.bench.check_outputs([out := Path(job.out)], [Path(job.source)])
        self.rows.sheet.check_output(out)
        if job.written and out.is_file() and _digest(out) != job.written:
            raise InputError(f"{out} was changed after it was written.", "Name another file with -o.")

    def write(self) -> Summary:
        """Save the file with all that is known so far."""
        self.refresh()
        self._check_output(self.job)
        rows, cells, out = self.guesses.rows, self.cells(), Path(self.job.out)
        new: list[Mapping[str, Any]] = [{}] * len(rows.keys)
        for row in self.guesses.wanted:
            if (cell := cells.get(rows.keys[row])) and cell.error:
                new[row] = {rows.error: cell.error}
            elif cell:
                had = rows.filled(row)
                new[row] = {name: value for name, value in cell.values.items() if name not in had}
                # What a person decided is a given cell from now on, so it has no doubt.
                doubt = None if cell.by == "you" else round(min(max(cell.doubt, 0), 1), 4)
                new[row] = {**new[row], rows.doubt: doubt, rows.source: cell.source or None}
            if cell and not cell.error and rows.cell(row, rows.error):
                new[row] = {**new[row], rows.error: ""}
        failed = any(rows.error in one for one in new)
        columns = [*rows.targets, rows.doubt, *[rows.source] * bool(self.job.fields), *[rows.error] * failed]
        rows.sheet.write(out, columns, new)
        self.update(lambda job: job.replace(written=_digest(out) if out.is_file() else ""))
        return self.summary(cells)

    def check_savable(self) -> None:
        if not (self.job.labels and "rank" in self.condition.recipe.stages):
            raise InputError("Only a fill of labels by the recipe fill can be saved as a recipe.")

    def as_recipe(self) -> str:
        """What was learnt, as a recipe's file, to run on texts that come later. See `check_savable`."""
        recipe, guesses = self.condition.recipe, self.guesses
        assert guesses.classifier
        described = ((about, label) for label, about in self.job.labels.items())
        pairs = [*guesses.classifier.examples.items(), *described]
        examples = tuple(Example(task=text, reply=label) for text, label in pairs if text)
        stages = recipe.stages | {"rank": recipe.stages["rank"].replace(examples=examples)}
        switches = recipe.switches.replace(doubt_cut=max(guesses.cut(self.trials), 0.0), withhold=True)
        text = recipe_toml(recipe.replace(stages=stages, switches=switches))
        if len(text.encode()) > limits.RECIPE_BYTES:
            raise InputError(f"The examples are more than the {limits.RECIPE_BYTES:,} bytes of a recipe.")
        return text


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
