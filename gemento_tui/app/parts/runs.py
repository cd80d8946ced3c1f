"""The batches that this app is running. Their workers belong to the app, so they outlive any screen."""

from collections.abc import Collection
from contextlib import suppress
from weakref import WeakKeyDictionary

from textual.worker import WorkerCancelled

from core.basics.errors import GementoError
from core.batch.results import TrialResult
from core.batch.runner import Watcher
from core.batch.tally import Tally
from core.session import Session
from gemento_tui.app.widgets.shell import Shell
from gemento_tui.batches.batching import Batching

_RUNS: WeakKeyDictionary[Shell, dict[str, "RunningBatch"]] = WeakKeyDictionary()


class RunningBatch(Watcher):
    def __init__(
        self, app: Shell, key: str, jobs: int | None, minutes: float | None, only: Collection[int]
    ) -> None:
        self._app, self.key, self.jobs, self._only = app, key, jobs, only
        self._batching = Batching(app.bench)
        self.tally: Tally | None = None
        """Of the batch in hand, which for a race is at last its confirmation."""
        self.news = ""
        self.worker = app.run_worker(self._run(minutes), group="batches")

    @property
    def active(self) -> bool:
        return not self.worker.is_finished

    def began(self, batch: str) -> None:
        self.tally = Tally(self._batching.store.results(batch))
        self._app.changes += 1

    def changed(self, trial: TrialResult) -> None:
        if self.tally:
            self.tally.take([trial])
        self._app.changes += 1

    def notice(self, text: str) -> None:
        self.news = text
        self._app.changes += 1

    async def drive(self, session: Session) -> None:
        await session.run(lambda event: self._app.feeds.get(session.id, _unheard)(event))

    async def _run(self, minutes: float | None) -> None:
        try:
            self._app.tell(await self._finish(minutes))
        except GementoError as error:
            self.notice(str(error))
            self._app.report(error)
        finally:
            self._app.changes += 1

    async def _finish(self, minutes: float | None) -> str:
        if self._batching.store.find(self.key).plan.tuning:
            from gemento_tui.tuning.tune import Tuner

            tuned = await Tuner(self._batching, self.key, self, jobs=self.jobs).run(minutes)
            outcome = f"{tuned.conclusion} Wrote {tuned.winner.name} to {tuned.path}"
            self.notice(f"{outcome}\n{tuned.diff}".strip())
            return outcome
        results = await self._batching.run(self.key, self, jobs=self.jobs, only=self._only)
        errors = sum(trial.state == "error" for trial in results.trials)
        return ("The rerun is done." if self._only else f"Batch {self.key} is done.") + (
            f" Trials with an error: {errors}." if errors else ""
        )


def _unheard(event: object) -> None:
    """No screen shows this trial."""


def run_of(app: Shell, key: str) -> RunningBatch | None:
    """The run that is at work on a batch, or else the batch's latest."""
    runs = _RUNS.get(app, {})
    working = (run for run in runs.values() if run.active and run.tally and run.tally.results.id == key)
    return next(working, runs.get(key))


def is_running(app: Shell, key: str) -> bool:
    return (run := run_of(app, key)) is not None and run.active


def start(
    app: Shell, key: str, jobs: int | None = None, minutes: float | None = None, only: Collection[int] = ()
) -> None:
    """Run what is left of a batch, with as many jobs as last time unless told."""
    if not is_running(app, key):
        _RUNS.setdefault(app, {})[key] = RunningBatch(app, key, jobs, minutes, only)


async def stop(app: Shell, key: str) -> bool:
    """Pause a batch, and wait until its claim is free. False if this app was not running it."""
    if (run := run_of(app, key)) is None or not run.active:
        return False
    run.worker.cancel()
    with suppress(WorkerCancelled):
        await run.worker.wait()
    return True
