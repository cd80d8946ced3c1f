"""A condition beside its baseline, task by task."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from core.report.sample import Sample
from core.stats.intervals import Floats
from core.stats.paired import rounded
from core.stats.verdict import Differences


@dataclass(frozen=True)
class Pair:
    sample: Sample
    baseline: Sample

    @cached_property
    def tasks(self) -> list[str]:
        return [task for task in self.sample.means if task in self.baseline.means]

    @property
    def picked(self) -> bool:
        return self.sample.picked or self.baseline.picked

    def moved(self, direction: int) -> tuple[str, ...]:
        """The tasks that scored higher than under the baseline, or with -1 lower."""
        changes = zip(self.tasks, self.differences(self.tasks).tolist(), strict=True)
        return tuple(task for task, change in changes if change * direction > 0)

    def differences(self, tasks: Iterable[str]) -> Floats:
        ours, theirs = self.sample.means, self.baseline.means
        return rounded(ours[task] - theirs[task] for task in tasks)

    def to_test(self) -> Differences:
        """Tasks that were picked for having failed would favour anything, even another seed."""
        tasks = [] if self.picked else self.tasks
        parts = {name: self.differences(own) for name, own in self.sample.by_category(tasks).items()}
        return Differences(self.differences(tasks), parts)

    def ratio(self, cost: str) -> float | None:
        """`cost` names a figure of a trial."""
        spent = attrgetter(cost)
        ours, theirs = (
            sum(sum(map(spent, trials)) / len(trials) for trials in map(side.by_task.__getitem__, self.tasks))
            for side in (self.sample, self.baseline)
        )
        return ours / theirs if ours and theirs else None


def pairs_of(samples: Sequence[Sample], baseline: str) -> list[Pair]:
    """Each condition meets the baseline on its own model, or else the first baseline condition."""
    bases = [sample for sample in samples if sample.condition.name == baseline]
    others = [sample for sample in samples if sample.condition.name != baseline]
    if not others:
        return [Pair(sample, bases[0]) for sample in bases[1:]]
    on_model = {base.model: base for base in bases}
    return [Pair(sample, on_model.get(sample.model, bases[0])) for sample in others]
