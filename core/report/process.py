"""What happened inside the trials: verification, review of planted errors, loops and closing stages."""

from collections.abc import Iterable
from itertools import accumulate, pairwise, zip_longest
from statistics import fmean

from core.report.figures import AfterStages, Loops, Planted, Rate, Verification
from core.report.sample import FULL, Sample, group, score_of
from core.session.standing import Standing
from core.stats.intervals import wilson

SOUND = "sound"
"""The category of tasks whose starting claims hold no error."""
_NO_CLAIM_NAMED = ("no answer", "format collapse", "timeout", "context overflow")


def rate_of(cases: Iterable[tuple[str, bool]]) -> Rate:
    """Of (task, outcome) pairs. Cases of one task are not independent, so the interval counts tasks."""
    listed = list(cases)
    if not listed:
        return Rate(0, 0, None, None)
    count, tasks = sum(outcome for _, outcome in listed), len({task for task, _ in listed})
    return Rate(count, len(listed), count / len(listed), wilson(count / len(listed), tasks))


def turned(sample: Sample, *, right: bool) -> Rate | None:
    """The trials whose final answer is right where the model's first was wrong, or the reverse."""
    firsts = [(trial, trial.trace.first_score) for trial in sample.scored if trial.trace]
    if all(first is None for _, first in firsts):
        return None
    return rate_of(
        (trial.task, first is not None and (score_of(trial) >= FULL) == right != (first >= FULL))
        for trial, first in firsts
        if not trial.by_model
    )


def right_when(sample: Sample, standing: Standing) -> Rate | None:
    trials = [trial for trial in sample.scored if trial.trace and trial.trace.standing == standing]
    return rate_of((trial.task, score_of(trial) >= FULL) for trial in trials) if trials else None


def verification(sample: Sample) -> Verification | None:
    attempts = [
        (trial.task, attempt, following)
        for trial in sample.scored
        for attempt, following in zip_longest(trial.attempts, trial.attempts[1:])
    ]
    if not any(attempt.checked for _, attempt, _ in attempts):
        return None
    defective = [(task, one, following) for task, one, following in attempts if one.score < FULL]
    return Verification(
        vcr=rate_of((task, one.flagged and one.retried) for task, one, _ in defective),
        false_alarms=rate_of(
            (task, one.flagged) for task, one, _ in attempts if one.score >= FULL and one.checked
        ),
        repairs=rate_of(
            (task, following is not None and following.score >= FULL)
            for task, one, following in defective
            if one.flagged and one.retried
        ),
    )


def planted(sample: Sample) -> Planted | None:
    """A catch rate is given only on a set that has sound claims to measure false alarms on."""
    if not any(row.has_claims and row.category == SOUND for row in sample.rows.values()):
        return None
    reviews = [trial for trial in sample.scored if sample.rows[trial.task].has_claims]
    sound = group(reviews, lambda trial: sample.rows[trial.task].category == SOUND)
    return Planted(
        caught=rate_of((trial.task, score_of(trial) >= FULL) for trial in sound.get(False, [])),
        false_alarms=rate_of(
            (trial.task, score_of(trial) < FULL and trial.failure not in _NO_CLAIM_NAMED)
            for trial in sound.get(True, [])
        ),
    )


def _flips(changes: Iterable[tuple[float, float]]) -> tuple[int, int]:
    """How many went from wrong to right, and from right to wrong."""
    moves = [(new >= FULL) - (old >= FULL) for old, new in changes]
    return moves.count(1), moves.count(-1)


def loops(sample: Sample) -> Loops | None:
    """A trial that has stopped keeps its last score, or later loops would hold only the hard tasks."""
    looped = [trial for trial in sample.scored if trial.loop_scores]
    longest = max((len(trial.loop_scores) for trial in looped), default=0)
    if longest < 2:
        return None
    tasks = group(looped, lambda trial: trial.task)
    rises = [0.0] * longest
    for trial in looped:
        for loop, (old, new) in enumerate(pairwise((0.0, *trial.loop_scores))):
            rises[loop] += (new - old) / (len(tasks) * len(tasks[trial.task]))
    flips = _flips(change for trial in looped for change in pairwise(trial.loop_scores))
    return Loops(*flips, scores=tuple(abs(round(score, 9)) for score in accumulate(rises)))


def after_stages(sample: Sample) -> AfterStages | None:
    """Only where a loop ran, since otherwise there was no answer for them to change."""
    changes = [
        (trial.score_before_after, score_of(trial))
        for trial in sample.scored
        if trial.loop_scores and trial.score_before_after is not None
    ]
    if not changes:
        return None
    before, after = zip(*changes, strict=True)
    return AfterStages(*_flips(changes), before=fmean(before), after=fmean(after))
