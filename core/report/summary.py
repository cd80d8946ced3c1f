"""The figures of one condition."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection

from core.batch.results import TrialResult
from core.protocols.task import READ_BY
from core.report.answers import confusion, field_accuracy
from core.report.figures import Scores, Summary
from core.report.process import after_stages, loops, planted, right_when, turned, verification
from core.report.sample import FULL, PARTIAL, Sample, mean_of, score_of
from core.stats.intervals import mean_interval

STABLE_TSR = 0.65
STABLE_VTSR = 0.80


def summarise(sample: Sample, labels: tuple[str, ...], *, categories: bool) -> Summary:
    errors = [trial.error or "unknown" for trial in sample.trials if trial.state == "error"]
    parts = sample.by_category(sample.means) if categories else {}
    failures = Counter(str(trial.failure) for trial in sample.scored if trial.failure)
    return Summary(
        **vars(_scores(sample, sample.means)),
        key=sample.condition.key,
        recipe=sample.condition.name,
        model=sample.model,
        label=sample.label,
        picked=sample.picked,
        trials=len(sample.scored) + len(errors),
        errors=len(errors),
        pending=len(sample.trials) - len(sample.scored) - len(errors),
        unclear=sample.unclear,
        decided=dict(Counter(trial.decided_by for trial in sample.scored if trial.decided_by)),
        read_by_model=sum(trial.decided_by.startswith(READ_BY) for trial in sample.scored),
        measures=_measures(sample),
        failures=dict(failures.most_common()),
        error_causes=dict(Counter(errors).most_common()),
        categories={name: _scores(sample, tasks) for name, tasks in parts.items()},
        confusion=confusion(sample, labels),
        fields=field_accuracy(sample),
        rescued=turned(sample, right=True),
        harmed=turned(sample, right=False),
        settled_right=right_when(sample, "settled"),
        rules_hold_right=right_when(sample, "rules hold"),
        verification=verification(sample),
        planted=planted(sample),
        loops=loops(sample),
        after_stages=after_stages(sample),
    )


def _measures(sample: Sample) -> dict[str, float]:
    """Every value counts once, as IFEval counts instructions, but a task's repeats share one weight."""
    totals: defaultdict[str, float] = defaultdict(float)
    weights: defaultdict[str, float] = defaultdict(float)
    for trials in sample.by_task.values():
        for trial in trials:
            for name, values in trial.measures.items():
                totals[name] += sum(values) / len(trials)
                weights[name] += len(values) / len(trials)
    return {name: round(total / weights[name], 12) for name, total in totals.items() if weights[name]}


def _scores(sample: Sample, tasks: Collection[str]) -> Scores:
    means = [sample.means[task] for task in tasks]
    repeats = [sample.by_task[task] for task in tasks]
    trials = [trial for trials in repeats for trial in trials]
    tsr, vtsr = (
        mean_of(sum(score_of(trial) >= level for trial in trials) / len(trials) for trials in repeats)
        for level in (FULL, PARTIAL)
    )
    return Scores(
        tasks=len(means),
        mean=mean_of(means),
        ci=mean_interval(means),
        tsr=tsr,
        vtsr=vtsr,
        stable=None if tsr is None or vtsr is None else tsr >= STABLE_TSR and vtsr >= STABLE_VTSR,
        calls=_cost(trials, lambda trial: trial.calls),
        tokens=_cost(trials, lambda trial: trial.tokens),
        computed=_cost(trials, lambda trial: trial.computed) if sample.knows_cache else None,
        seconds=_cost(trials, lambda trial: trial.seconds),
    )


def _cost(trials: list[TrialResult], spent: Callable[[TrialResult], float]) -> float | None:
    """Scores from a file may come without costs, which is not the same as costing nothing."""
    known = any(trial.session or spent(trial) for trial in trials)
    return mean_of(map(spent, trials)) if known else None
