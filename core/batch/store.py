"""Stored batches. Each holds its own recipes and tasks, so it resumes after their files have changed."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import version
from typing import Any

from core.basics.errors import BusyError, InputError, StoreError
from core.batch.marking import Course, Marks
from core.batch.plan import Plan, Slot
from core.batch.results import Attempt, BatchResults, Condition, TaskRow, Trace, TrialResult, UnmetOption
from core.protocols.task import Graded, Task
from core.store.claims import claim
from core.store.database import Database
from core.store.sessions import Sessions, free_id, keep_document, now, read_documents
from core.store.texts import to_json
from core.text.strings import storable

_GLANCE_SECONDS = 0.05
_SLOT = "batch = ? AND task = ? AND condition = ? AND repeat = ?"
_TRIALS = (
    "SELECT task, condition, repeat, t.seed, session, state, score, reason, by_model, failure, t.error,"
    " answer, ifnull(calls, 0), ifnull(prompt_tokens, 0), ifnull(output_tokens, 0), ifnull(seconds, 0),"
    " course, decided_by, measures, (SELECT sum(json_extract(reply, '$.cached_tokens')) FROM session_steps p"
    " JOIN calls USING (step) WHERE p.session = t.session)"
    " FROM trials t LEFT JOIN sessions s ON s.id = t.session WHERE t."
)
_UNMET = """
    WITH replies AS (
        SELECT t.id, condition, reply FROM trials t JOIN session_steps USING (session) JOIN calls USING (step)
        WHERE t.batch = ? AND (instr(reply, '"left_out"') OR instr(reply, '"thought_anyway"'))
    )
    SELECT condition, value, count(DISTINCT replies.id) FROM replies, json_each(reply, '$.left_out')
    GROUP BY 1, 2
    UNION ALL
    SELECT condition, 'think', count(DISTINCT id) FROM replies WHERE json_extract(reply, '$.thought_anyway')
    GROUP BY 1
"""
_CONDITIONS = """
    SELECT key, name, model, recipe, ifnull(digests, '') AS digest FROM batch_conditions LEFT JOIN (
        SELECT model, group_concat(DISTINCT digest) AS digests FROM sessions
        WHERE batch = ?1 AND digest != '' GROUP BY model
    ) USING (model) WHERE batch = ?1 ORDER BY key
"""
_BATCHES = (
    "SELECT b.*, count(t.id) AS trials, count(t.score) AS scored, count(t.error) AS errors"
    " FROM batches b LEFT JOIN trials t ON t.batch = b.id WHERE {} GROUP BY b.id ORDER BY b.rowid DESC"
)


@dataclass(frozen=True)
class BatchInfo:
    id: str
    title: str
    created_at: str
    plan: Plan
    trials: int
    scored: int
    errors: int
    running: bool = False
    """Some process is at work on it. Only a listing finds that out."""

    @property
    def status(self) -> str:
        if self.running:
            return "running"
        racing = self.plan.tuning and not self.plan.tuning.written
        filling = self.plan.fill and not self.plan.fill.get("done")
        if racing or filling or self.scored + self.errors < self.trials:
            return "paused"
        return "failed" if self.errors else "finished"


class Batches:
    def __init__(self, db: Database) -> None:
        self.db = db

    def create(
        self,
        title: str,
        plan: Plan,
        conditions: Sequence[Condition],
        cases: Sequence[Graded],
        slots: Iterable[Slot],
    ) -> str:
        plan = plan.replace(version=version("gemento-lab"))
        with self.db.write():
            key = free_id(self.db, "batches")
            row = {"id": key, "title": title, "created_at": now(), "plan": plan.model_dump_json()}
            self.db.insert("batches", row)
            for one in conditions:
                self.add_condition(key, one)
            for position, case in enumerate(cases):
                self._add_task(key, position, case)
            self.add_trials(key, plan, slots)
        return key

    def add_condition(self, key: str, condition: Condition) -> None:
        row = condition.model_dump(include={"key", "name", "model"})
        self.db.insert("batch_conditions", row | {"batch": key, "recipe": condition.recipe.model_dump_json()})

    def _add_task(self, key: str, position: int, case: Graded) -> None:
        task = case.task
        row = {"batch": key, "id": case.id, "position": position, "category": case.category}
        row |= {"has_claims": bool(task.assertions), "prompt": task.prompt, "gold": to_json(case.gold_json())}
        self.db.insert("batch_tasks", row | {"task": task.model_dump_json(exclude={"prompt", "documents"})})
        for place, document in enumerate(task.documents):
            row = {"batch": key, "task": case.id, "position": place}
            self.db.insert("batch_documents", row | keep_document(self.db, document))

    def add_trials(self, key: str, plan: Plan, slots: Iterable[Slot]) -> None:
        """Trials that are there already stay as they are."""
        with self.db.write():
            for slot in slots:
                row = slot._asdict() | {"batch": key, "seed": plan.seed_of(slot.repeat)}
                self.db.insert("trials", row, or_ignore=True)

    def update_plan(self, key: str, plan: Plan) -> None:
        self.db.update("batches", {"plan": plan.model_dump_json()}, id=key)

    def listing(self) -> list[BatchInfo]:
        """Newest first."""
        return [
            replace(info, running=info.status != "finished" and self.is_running(info.id))
            for info in self._infos("1")
        ]

    def is_running(self, key: str) -> bool:
        try:
            with claim(self.db.path, "batch", key):
                return False
        except BusyError:
            return True
        except StoreError:  # Nothing can run where nothing can be written.
            return False

    def rename(self, key: str, title: str) -> None:
        self.db.execute("UPDATE batches SET title = ? WHERE id = ?", (storable(title), key))

    def find(self, reference: str) -> BatchInfo:
        """The batch with this id, or with the only id that starts so."""
        reference = storable(reference)
        found = self._infos("b.id >= ?1 AND b.id < ?1 || '~'", reference) if reference else []
        if not found:
            hint = "List them with `gemento batch --list`."
            raise InputError(f"There is no batch '{reference}' in {self.db.path}.", hint)
        if len(found) > 1:
            raise InputError(f"Several batches start with '{reference}'.", "Give more of the id.")
        return found[0]

    def results(self, reference: str) -> BatchResults:
        info = self.find(reference)
        if info.plan.fill:
            raise InputError(
                f"Batch {info.id} fills a file, so it has no scores.", f"Use: gemento fill --resume {info.id}"
            )
        tasks = self.db.execute(
            "SELECT id, category, prompt, has_claims, json_array_length(task, '$.search_results')"
            " FROM batch_tasks WHERE batch = ? ORDER BY position",
            (info.id,),
        )
        return BatchResults(
            id=info.id,
            title=info.title,
            created_at=info.created_at,
            tasks=tuple(
                TaskRow(key, kind, text, bool(claims), bool(hits)) for key, kind, text, claims, hits in tasks
            ),
            conditions=self.conditions(info.id),
            trials=self.trials(info.id),
            unmet=tuple(map(UnmetOption._make, self.db.execute(_UNMET, (info.id,)))),
            **{name: value for name, value in info.plan if name in BatchResults.__annotations__},
        )

    def conditions(self, key: str) -> tuple[Condition, ...]:
        """A model that changed on the server midway has several digests, joined by commas."""
        rows = self.db.rows(_CONDITIONS, (key,))
        return tuple(Condition.model_validate(row | {"recipe": json.loads(row["recipe"])}) for row in rows)

    def trials(self, key: str) -> tuple[TrialResult, ...]:
        """In the order of running."""
        return tuple(map(_trial, self.db.execute(f"{_TRIALS}batch = ? ORDER BY t.id", (key,))))

    def trial(self, key: str, slot: Slot) -> TrialResult:
        return _trial(self.db.execute(_TRIALS + _SLOT, (key, *slot)).fetchone())

    def task(self, key: str, task: str) -> tuple[Task, dict[str, Any]]:
        """A task, and apart from it its gold answer."""
        (row,) = self.db.rows("SELECT * FROM batch_tasks WHERE batch = ? AND id = ?", (key, task))
        documents = read_documents(self.db, "batch_documents", "batch = ? AND task = ?", key, task)
        fields = json.loads(row["task"]) | {"prompt": row["prompt"], "documents": documents}
        return Task.model_validate(fields), json.loads(row["gold"])

    def golds(self, key: str) -> Iterator[tuple[str, Task, dict[str, Any]]]:
        """Each task's id, the task without its documents, and its gold answer."""
        rows = self.db.execute("SELECT id, prompt, task, gold FROM batch_tasks WHERE batch = ?", (key,))
        # Most tasks differ in their prompts alone.
        bare = lru_cache(16)(lambda text: Task.model_validate(json.loads(text) | {"prompt": "?"}))
        for name, prompt, task, gold in rows.fetchall():
            yield name, bare(task).replace(prompt=prompt), json.loads(gold)

    def replace_gold(self, key: str, task: str, gold: Mapping[str, object]) -> None:
        values = (to_json(gold), key, task)
        with self.db.write():
            self.db.execute("UPDATE batch_tasks SET gold = ? WHERE batch = ? AND id = ?", values)
            self.db.execute(
                "UPDATE setups SET gold = ?"
                " WHERE session IN (SELECT session FROM trials WHERE batch = ? AND task = ?)",
                values,
            )

    def begin(self, key: str, slot: Slot, session: str) -> None:
        self._update(key, slot, session=session, state="running", error=None)

    def fail(self, key: str, slot: Slot, error: str) -> None:
        self._update(key, slot, state="error", error=storable(error))

    def record(self, key: str, slot: Slot, marks: Marks) -> None:
        score = marks.score
        self._update(
            key, slot, state="scored", error=None, score=score.value, reason=storable(score.reason),
            by_model=score.by_model, failure=marks.failure, course=to_json((*marks.course, marks.trace)),
            decided_by=score.decided_by, measures=to_json(score.measures) if score.measures else None,
        )  # fmt: skip

    def record_trace(self, key: str, slot: Slot, trace: Trace) -> None:
        self.db.execute(
            f"UPDATE trials SET course = json_set(course, '$[3]', json(?)) WHERE {_SLOT}",
            (to_json(trace), key, *slot),
        )

    def past_trial_seconds(self, model: str, recipe: str, set_name: str) -> float | None:
        """The mean time of this recipe's finished sessions on a set."""
        seconds: float | None = self.db.execute(
            "SELECT avg(seconds) FROM sessions"
            " WHERE status = 'finished' AND model = ? AND recipe = ? AND instr(task_ref, ? || ':') = 1",
            (model, recipe, set_name),
        ).fetchone()[0]
        return seconds

    def past_call_seconds(self, model: str) -> float | None:
        sql = "SELECT sum(seconds) / sum(calls) FROM sessions WHERE model = ?"
        seconds: float | None = self.db.execute(sql, (model,)).fetchone()[0]
        return seconds

    def drop_open_trials(self, key: str) -> None:
        with self.db.write():
            self.db.execute("DELETE FROM trials WHERE batch = ? AND state IN ('pending', 'running')", (key,))
            self._drop_loose_sessions(key)

    def delete(self, key: str) -> None:
        """Remove a batch with its trials' sessions. Forks of those keep their steps."""
        with self.claim(key), self.db.write():
            self.db.execute("DELETE FROM batches WHERE id = ?", (key,))
            self._drop_loose_sessions(key)

    @contextmanager
    def claim(self, key: str) -> Iterator[None]:
        with ExitStack() as held:
            try:
                held.enter_context(claim(self.db.path, "batch", key))
            except BusyError:  # Perhaps only another process's `is_running`.
                time.sleep(_GLANCE_SECONDS)
                held.enter_context(claim(self.db.path, "batch", key))
            yield

    def _drop_loose_sessions(self, key: str) -> None:
        loose = (
            "SELECT id FROM sessions s WHERE batch = ?"
            " AND NOT EXISTS (SELECT 1 FROM trials t WHERE t.session = s.id)"
        )
        self.db.execute(f"UPDATE sessions SET forked_at = NULL WHERE parent IN ({loose})", (key,))
        self.db.execute(f"DELETE FROM sessions WHERE id IN ({loose})", (key,))
        Sessions(self.db).sweep()

    def _infos(self, where: str, *values: str) -> list[BatchInfo]:
        return [
            BatchInfo(plan=Plan.model_validate_json(row.pop("plan")), **row)
            for row in self.db.rows(_BATCHES.format(where), values)
        ]

    def _update(self, key: str, slot: Slot, **columns: object) -> None:
        self.db.update("trials", columns, batch=key, **slot._asdict())


@lru_cache(maxsize=4096)  # Most trials take one of a few courses.
def _course(text: str | None) -> tuple[*Course, Trace | None]:
    # A trial of format 1 has no trace until it is first reported.
    stored: list[Any] = [*json.loads(text or "[[], [], null]"), None]
    loops, attempts, before, trace = stored[:4]
    return tuple(loops), tuple(map(Attempt._make, attempts)), before, trace and Trace(*trace)


def _trial(row: Sequence[Any]) -> TrialResult:
    """The columns of `_TRIALS` are in the order of the fields."""
    *fields, course, decided_by, measures, cached = row
    loops, attempts, before, trace = _course(course)
    figures = {name: tuple(values) for name, values in json.loads(measures).items()} if measures else {}
    fields[8] = bool(fields[8])
    fields += loops, attempts, before, decided_by, figures, trace, cached
    return TrialResult(*fields)
