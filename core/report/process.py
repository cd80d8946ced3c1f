"""What trials show beyond their scores: the answers, verification, planted errors, loops and later stages."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise, zip_longest
from statistics import fmean

from core.batch.results import Given, TrialResult
from core.report.sample import FULL, Sample, group, score_of
from core.stats.intervals import wilson

_SOUND = "sound"
"""The category of tasks whose starting claims hold no error."""
_NO_CLAIM_NAMED = ("no answer", "format collapse", "timeout", "context overflow")


class Rate:
    def __init__(self, cases: Iterable[tuple[str, bool]]) -> None:
        """Of (task, outcome) pairs. Cases of one task are not independent, so the interval counts tasks."""
        listed = list(cases)
        self.count, self.total = sum(outcome for _, outcome in listed), len(listed)
        self.rate = self.count / self.total if listed else None
        self.ci = None if self.rate is None else wilson(self.rate, len(dict(listed)))


def turned(sample: Sample) -> tuple[Rate | None, Rate | None]:
    """The trials whose final answer is right where the model's first was wrong, and the reverse."""
    firsts = [(trial, trial.trace.first_score) for trial in sample.scored if trial.trace]
    if all(first is None for _, first in firsts):
        return None, None
    moves = [
        (t.task, 0 if first is None else _move(first, score_of(t))) for t, first in firsts if not t.by_model
    ]
    return Rate((task, move > 0) for task, move in moves), Rate((task, move < 0) for task, move in moves)


def _move(old: float, new: float) -> int:
    """1 from wrong to right, and -1 from right to wrong."""
    return (new >= FULL) - (old >= FULL)


def right_when(sample: Sample, standing: str) -> Rate | None:
    trials = [trial for trial in sample.scored if trial.trace and trial.trace.standing == standing]
    return Rate((trial.task, score_of(trial) >= FULL) for trial in trials) if trials else None


def field_accuracy(sample: Sample) -> dict[str, Rate]:
    cases = (
        (name, (trial.task, name not in trial.given.wrong_fields))
        for trial in sample.scored
        if trial.given
        for name in sample.rows[trial.task].fields
    )
    return {name: Rate(case for _, case in own) for name, own in group(cases, lambda case: case[0]).items()}


class Confusion:
    def __init__(self, labels: tuple[str, ...], read: Sequence[tuple[str, Given]]) -> None:
        """`read` holds each trial's expected label, and its answer."""
        by_label = group(read, lambda pair: pair[0])
        self.labels = labels
        self.invented = tuple(commonest(given.text for _, given in read if given.invented))
        self.counts = {
            label: commonest(given.text for _, given in by_label[label])
            for label in labels
            if label in by_label
        }


def commonest(texts: Iterable[str]) -> dict[str, int]:
    """Each with its count, the commonest first."""
    return dict(Counter(texts).most_common())


class Verification:
    def __init__(self, trials: Sequence[TrialResult]) -> None:
        tries = [(t.task, *pair) for t in trials for pair in zip_longest(t.attempts, t.attempts[1:])]
        wrong = [(task, one.flagged and one.retried, then) for task, one, then in tries if one.score < FULL]
        self.vcr = Rate((task, caught) for task, caught, _ in wrong)
        self.false_alarms = Rate(
            (task, one.flagged) for task, one, _ in tries if one.score >= FULL and one.checked
        )
        self.repairs = Rate(
            (task, bool(then and then.score >= FULL)) for task, caught, then in wrong if caught
        )


class Planted:
    def __init__(self, sample: Sample) -> None:
        reviews = [trial for trial in sample.scored if sample.rows[trial.task].has_claims]
        sound = group(reviews, lambda trial: sample.rows[trial.task].category == _SOUND)
        self.caught = Rate((trial.task, score_of(trial) >= FULL) for trial in sound.get(False, []))
        self.false_alarms = Rate(
            (trial.task, score_of(trial) < FULL and trial.failure not in _NO_CLAIM_NAMED)
            for trial in sound.get(True, [])
        )

    @staticmethod
    def suits(sample: Sample) -> bool:
        """A catch rate is given only on a set that has sound claims to measure false alarms on."""
        return any(row.has_claims and row.category == _SOUND for row in sample.rows.values())


class _Flips:
    """What some part of a run did to the scores of answers that it was given."""

    def __init__(self, changes: Iterable[tuple[float, float]]) -> None:
        moves = [_move(old, new) for old, new in changes]
        self.wrong_to_right, self.right_to_wrong = moves.count(1), moves.count(-1)


class Loops(_Flips):
    def __init__(self, looped: Sequence[TrialResult]) -> None:
        """A trial that has stopped keeps its last score, or later loops would hold only the hard tasks."""
        super().__init__(change for trial in looped for change in pairwise(trial.loop_scores))
        repeats = Counter(trial.task for trial in looped)
        rises = [0.0] * max(len(trial.loop_scores) for trial in looped)
        for trial in looped:
            for loop, (old, new) in enumerate(pairwise((0.0, *trial.loop_scores))):
                rises[loop] += (new - old) / (len(repeats) * repeats[trial.task])
        self.scores = tuple(abs(round(score, 9)) for score in accumulate(rises))


class AfterStages(_Flips):
    def __init__(self, changes: Sequence[tuple[float, float]]) -> None:
        super().__init__(changes)
        self.before, self.after = map(fmean, zip(*changes, strict=True))
