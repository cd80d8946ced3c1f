"""A batch's progress on stderr: bars at a terminal, and a line for each trial in a log."""

import sys
from typing import Self

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn
from rich.text import Text

from core.batch.results import TrialResult
from core.batch.runner import Watcher
from core.batch.store import Batches
from core.batch.tally import Tally, duration
from core.text.strings import printable, shorten
from gemento_tui.cli.output import console, tell


class BatchProgress(Watcher):
    _tally: Tally
    _racing: bool
    """A race adds trials as it goes, so their count says nothing of the time left."""

    def __init__(self, store: Batches, *, quiet: bool) -> None:
        self._store, self._quiet = store, quiet
        self._errors: set[str] = set()
        self._rows: dict[int | None, TaskID] = {}
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("{task.fields[note]}", markup=False),
            console=console(stderr=True),
            refresh_per_second=2,
            transient=True,
        )
        self._live = sys.stderr.isatty() and not quiet

    def __enter__(self) -> Self:
        if self._live:
            self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._bars.stop()

    def began(self, batch: str) -> None:
        self._tally = tally = Tally(self._store.results(batch))
        self._racing = self._store.find(batch).plan.tuning is not None
        for row in self._rows.values():
            self._bars.remove_task(row)
        labels: dict[int | None, str] = {one.key: tally.label(one.key) for one in tally.results.conditions}
        self._rows = {
            key: self._bars.add_task(shorten(printable(label), 40), total=tally.count(condition=key), note="")
            for key, label in (labels | {None: "all"}).items()
        }
        for key in self._rows:
            self._redraw(key)

    def changed(self, trial: TrialResult) -> None:
        self._tally.take([trial])
        for key in (trial.condition, None) if self._live else ():
            self._redraw(key)
        name = f"task {shorten(trial.task, 40)}, {self._tally.label(trial.condition)}"
        # A dead host would say the same a thousand times.
        if trial.error and trial.error not in self._errors:
            self._errors.add(trial.error)
            self.notice(f"Error in {name}: {trial.error}")
        elif trial.score is not None and not self._live and not self._quiet:
            failure = f" ({trial.failure})" if trial.failure else ""
            tell(
                f"[{self._tally.ended()}/{self._tally.count()}] {name}: {trial.score:.2g}{failure}"
                f" in {trial.seconds:.1f} s  {self._time_left()}".rstrip()
            )

    def notice(self, text: str) -> None:
        if self._live:
            self._bars.console.print(Text(printable(text)))
        else:
            tell(text)

    def _redraw(self, key: int | None) -> None:
        if key is None:
            note = self._time_left()
        else:
            mean, errors = self._tally.mean(key), self._tally.count("error", condition=key)
            note = ("" if mean is None else f"mean {mean:.2f}") + (f"  errors {errors}" if errors else "")
        self._bars.update(self._rows[key], completed=self._tally.ended(key), note=note)

    def _time_left(self) -> str:
        seconds = self._tally.seconds_left()
        return "" if seconds is None or self._racing else f"about {duration(seconds)} left"
