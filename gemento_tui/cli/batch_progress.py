"""A batch's progress on stderr: bars at a terminal, and a line for each trial in a log."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from core.batch.results import TrialResult
from core.batch.runner import Watcher
from core.batch.store import Batches
from core.batch.tally import Tally, duration
from core.text.strings import printable, shorten
from gemento_tui.cli.output import console, tell

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def showing_progress(store: Batches, *, quiet: bool) -> Iterator[Watcher]:
    if quiet or not sys.stderr.isatty():
        yield _Log(store, quiet=quiet)
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    label, note = (TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[note]}"))
    columns = label, BarColumn(), MofNCompleteColumn(), note
    with Progress(*columns, console=console(stderr=True), refresh_per_second=2, transient=True) as bars:
        yield _Bars(store, bars)


class _Log(Watcher):
    """If it is quiet, it tells only of errors."""

    def __init__(self, store: Batches, *, quiet: bool) -> None:
        self._store, self._quiet = store, quiet
        self._errors: set[str] = set()

    def began(self, batch: str) -> None:
        self._tally = Tally(self._store.results(batch))
        # A race adds trials as it goes, so their count says nothing of the time left.
        self._racing = self._store.find(batch).plan.tuning is not None

    def changed(self, trial: TrialResult) -> None:
        self._tally.take([trial])
        name = f"task {shorten(trial.task, 40)}, {self._tally.label(trial.condition)}"
        # A dead host would say the same a thousand times.
        if trial.error and trial.error not in self._errors:
            self._errors.add(trial.error)
            self.notice(f"Error in {name}: {trial.error}")
        elif trial.score is not None and not self._quiet:
            failure = f" ({trial.failure})" if trial.failure else ""
            tell(
                f"[{self._tally.ended()}/{self._tally.count()}] {name}: {trial.score:.2g}{failure}"
                f" in {trial.seconds:.1f} s  {self._time_left()}".rstrip()
            )

    def notice(self, text: str) -> None:
        tell(text)

    def _time_left(self) -> str:
        seconds = self._tally.seconds_left()
        return "" if seconds is None or self._racing else f"about {duration(seconds)} left"


class _Bars(_Log):
    """One for each condition, and the last for all."""

    def __init__(self, store: Batches, bars: "Progress") -> None:
        super().__init__(store, quiet=True)
        self._bars = bars

    def began(self, batch: str) -> None:
        super().began(batch)
        for row in self._bars.task_ids:
            self._bars.remove_task(row)
        for key in (*range(len(self._tally.results.conditions)), None):
            label = "all" if key is None else shorten(printable(self._tally.label(key)), 40)
            self._bars.add_task(label, total=self._tally.count(condition=key), note="")
            self._redraw(key)

    def changed(self, trial: TrialResult) -> None:
        super().changed(trial)
        self._redraw(trial.condition)
        self._redraw(None)

    def notice(self, text: str) -> None:
        self._bars.console.print(printable(text))

    def _redraw(self, key: int | None) -> None:
        if key is None:
            note = self._time_left()
        else:
            mean, errors = self._tally.mean(key), self._tally.count("error", condition=key)
            note = ("" if mean is None else f"mean {mean:.2f}") + (f"  errors {errors}" if errors else "")
        row = self._bars.task_ids[-1 if key is None else key]
        self._bars.update(row, completed=self._tally.ended(key), note=note)
