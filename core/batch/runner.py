"""Running a batch's trials. All progress is stored, so to pause is to cancel, and to resume is to run."""

import asyncio
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Protocol

from core.basics.errors import GementoError, RunError, ServerError, StoreError
from core.basics.open_files import allow_open_files
from core.batch.hosts import Host, HostPool
from core.batch.marking import Marks, mark, mark_overflow, overflowed
from core.batch.plan import Slot, partner_of
from core.batch.results import TrialResult, TrialState
from core.batch.store import Batches
from core.engine.context import Resources
from core.engine.state import Setup
from core.events.kinds import ignore
from core.protocols.task import Graded, Score
from core.recipes.schema import Recipe
from core.recipes.validation import check_names
from core.session import Session
from core.store.sessions import Sessions

_STAGGER_SECONDS = 0.005
"""Jobs that start together stay in step, so the server idles while we do the work of all of them."""
_FILES_PER_JOB = 4


class Grader(Protocol):
    def case_of(self, session: Session) -> Graded | None: ...

    async def score(self, session: Session) -> Score | None:
        """The score of a finished session. It may ask a model."""


class Watcher:
    """Follows a batch. This one shows nothing."""

    def began(self, batch: str) -> None:
        """The runner is about to work through this batch's open trials."""

    def changed(self, trial: TrialResult) -> None:
        """A trial has started or ended."""

    def notice(self, text: str) -> None:
        """Something that a person should know."""

    async def drive(self, session: Session) -> None:
        """Run a trial's session to its end, showing its events if need be."""
        await session.run(ignore)


def slot_of(trial: TrialResult) -> Slot:
    return Slot(trial.task, trial.condition, trial.repeat)


class Runner:
    """The caller holds the batch's claim."""

    def __init__(
        self,
        store: Sessions,
        resources: Resources,
        grader: Grader,
        batch: str,
        hosts: Sequence[Host],
        watcher: Watcher,
    ) -> None:
        self._store, self._resources, self._grader, self._watcher = store, resources, grader, watcher
        self._batches = Batches(store.db)
        self._batch, self._plan = batch, self._batches.find(batch).plan
        self._conditions = self._batches.conditions(batch)
        self._hosts = HostPool(resources, hosts)
        self._queue: deque[Slot] = deque()
        self._open: set[Slot] = set()

    async def run(self, jobs: int, states: Sequence[TrialState], only: Collection[int] = ()) -> None:
        """Run the trials that are in one of these states, of all conditions or `only` of some."""
        trials = (one for one in self._batches.trials(self._batch) if not only or one.condition in only)
        begun = {slot_of(one): one.session for one in trials if one.state in states}
        self._queue = deque(begun)
        self._open = set(self._queue)
        for key in sorted({slot.condition for slot in self._queue}):
            check_names(self._conditions[key].recipe, self._resources.registry)
        self._watcher.began(self._batch)
        allow_open_files(256 + _FILES_PER_JOB * jobs)
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(jobs, len(self._queue))):
                    group.create_task(self._work(begun))
                    await asyncio.sleep(_STAGGER_SECONDS)
        except* GementoError as errors:
            raise errors.exceptions[0] from None

    async def _work(self, begun: Mapping[Slot, str | None]) -> None:
        # A trial that waits for its partner is left to the worker that runs the partner.
        while slot := next((slot for slot in self._queue if self._partner(slot) not in self._open), None):
            self._queue.remove(slot)
            try:
                self._batches.record(self._batch, slot, await self._try(slot, begun[slot]))
            except StoreError:
                raise
            except GementoError as error:
                self._batches.fail(self._batch, slot, str(error))
            except Exception as error:  # A bug that one odd reply sets off must not block every resume.
                self._batches.fail(self._batch, slot, f"Internal error: {error!r}. Please report it.")
            self._open.remove(slot)
            self._watcher.changed(self._batches.trial(self._batch, slot))
            await asyncio.sleep(0)

    async def _try(self, slot: Slot, key: str | None) -> Marks:
        """Raises what kept the trial from getting a score."""
        session = Session.open(self._store, self._resources, key) if key else None
        if session is None or session.next:
            session = await self._finish(slot, session)
        case = self._grader.case_of(session)
        if overflowed(session):
            return mark_overflow(session, case)
        if case is None or (score := await self._grader.score(session)) is None:
            raise RunError(session.info.error or "The session did not finish.")
        return mark(session, case, score)

    async def _finish(self, slot: Slot, session: Session | None) -> Session:
        """Run the trial on one host, and go on from the same step on another if that one fails."""
        tried: list[Host] = []
        only = self._plan.model_hosts.get(self._conditions[slot.condition].model)
        while hosts := self._hosts.offer(slot, tried, session.setup.host if session else None, only):
            if tried and session:
                self._watcher.notice(f"{session.info.error} Task {slot.task} moves to {hosts[0]}.")
            tried.append(host := hosts[0])
            session = self._begin(slot, session, host)
            with self._hosts.using(host):
                await self._drive(session)
            if session.info.stop_reason != ServerError.stop_reason:
                self._hosts.worked(host, slot)
                return session
            await self._hosts.failed(host, slot, session.info.error or "")
        if tried and session:
            return session
        raise ServerError(f"Not tried, as no host is working. {self._hosts.last_error}")

    async def _drive(self, session: Session) -> None:
        """With tool servers of its own, so that no trial sees what another has changed."""
        shared = session.resources
        apart = shared.apart(session.scratch) if shared.apart else nullcontext(shared.registry)
        async with apart as registry:
            session.resources = replace(shared, registry=registry)
            try:
                await self._watcher.drive(session)
                # A doubt, and nobody here to settle it.
                while (asked := session.pending) and asked.call.hint:
                    session.refuse(asked.question)
                    await self._watcher.drive(session)
            finally:
                session.resources = shared
        if (pending := session.pending) and not session.info.error:
            see = f"See `gemento resume {session.id}`."
            remedy = see if pending.unknown else "Run the batch with --allow-writes."
            raise RunError(f"It waits at {pending.call.signature}. {pending.question}", remedy)

    def _begin(self, slot: Slot, session: Session | None, host: Host) -> Session:
        # One transaction, so that a crash leaves no session without its trial.
        with self._store.db.write():
            if session is None:
                task, gold = self._batches.task(self._batch, slot.task)
                model, seed = self._conditions[slot.condition].model, self._plan.seed_of(slot.repeat)
                setup = Setup(task=task, recipe=self._recipe(slot), model=model, host=host, seed=seed)
                reference = f"{self._plan.set_name}:{slot.task}"
                session = Session.create(
                    self._store, self._resources, setup, gold, batch=self._batch, task_ref=reference
                )
            session.adjust(host=host)
            self._batches.begin(self._batch, slot, session.id)
        self._watcher.changed(self._batches.trial(self._batch, slot))
        return session

    def _partner(self, slot: Slot) -> Slot | None:
        partner = partner_of(self._conditions[slot.condition], self._conditions)
        return slot._replace(condition=partner.key) if partner else None

    def _recipe(self, slot: Slot) -> Recipe:
        recipe = self._conditions[slot.condition].recipe
        if (partner := self._partner(slot)) is None:
            return recipe
        spent = self._batches.trial(self._batch, partner)
        if spent.state != "scored":
            raise RunError(f"Not tried, as {recipe.switches.match} has no result on this task to match.")
        return recipe.replace(budget=recipe.budget.replace(tokens=max(spent.tokens, 1)))
