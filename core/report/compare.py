"""Paired comparisons with the baseline, and the shares of an ablation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from core.batch.results import TrialResult
from core.report.figures import CategoryDifference, Comparison, StageShare
from core.report.sample import Sample, mean_of
from core.stats.intervals import Floats, difference_interval
from core.stats.paired import cohen_d, mean_difference, rounded, t_p, wilcoxon_p
from core.stats.verdict import CATEGORY_ALPHA, Differences, Ruling, Verdict, holm, rule

_WITHOUT = "-no-"
"""`pevr-no-plan` is `pevr` without its plan."""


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
        return rounded(self.sample.means[task] - self.baseline.means[task] for task in tasks)

    def ratio(self, spent: Callable[[TrialResult], float]) -> float | None:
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


def compare(pairs: Sequence[Pair], *, categories: bool) -> tuple[Comparison, ...]:
    data = [_differences(pair, categories) for pair in pairs]
    t = [t_p(differences.overall) for differences in data]
    ranked = [wilcoxon_p(differences.overall) for differences in data]
    return tuple(map(_comparison, pairs, data, rule(data), _with_holm(t), _with_holm(ranked)))


def verdicts(pairs: Sequence[Pair], *, categories: bool) -> list[Verdict]:
    return [ruling.verdict for ruling in rule([_differences(pair, categories) for pair in pairs])]


def _with_holm(values: list[float | None]) -> Iterator[tuple[float | None, float | None]]:
    return zip(values, holm(values), strict=True)


def _differences(pair: Pair, categories: bool) -> Differences:
    if pair.picked:  # Tasks picked for having failed would favour anything, even another seed.
        return Differences(pair.differences(()), {})
    parts = pair.sample.by_category(pair.tasks) if categories else {}
    return Differences(
        pair.differences(pair.tasks), {name: pair.differences(tasks) for name, tasks in parts.items()}
    )


def _comparison(
    pair: Pair,
    data: Differences,
    ruling: Ruling,
    t: tuple[float | None, float | None],
    ranked: tuple[float | None, float | None],
) -> Comparison:
    sample, baseline, differences = pair.sample, pair.baseline, data.overall
    rescued, harmed = pair.moved(1), pair.moved(-1)
    return Comparison(
        key=sample.condition.key,
        recipe=sample.condition.name,
        model=sample.model,
        label=sample.label,
        baseline_key=baseline.condition.key,
        baseline=baseline.condition.name,
        baseline_model=baseline.model,
        baseline_label=baseline.label,
        tasks=len(pair.tasks),
        unpaired=len(sample.means) + len(baseline.means) - 2 * len(pair.tasks),
        mean=mean_of(sample.means[task] for task in pair.tasks),
        baseline_mean=mean_of(baseline.means[task] for task in pair.tasks),
        wins=len(rescued),
        losses=len(harmed),
        rescued=rescued,
        harmed=harmed,
        picked=pair.picked,
        delta=mean_difference(pair.differences(pair.tasks)),
        ci=difference_interval(differences),
        cohen_d=cohen_d(differences),
        p=ruling.p,
        p_t=t[0],
        p_wilcoxon=ranked[0],
        p_holm=ruling.p_holm,
        p_t_holm=t[1],
        p_wilcoxon_holm=ranked[1],
        alpha=ruling.alpha,
        verdict=ruling.verdict,
        tasks_needed=ruling.tasks_needed,
        token_ratio=pair.ratio(lambda trial: trial.tokens),
        computed_ratio=pair.ratio(lambda trial: trial.computed)
        if sample.knows_cache and baseline.knows_cache
        else None,
        time_ratio=pair.ratio(lambda trial: trial.seconds),
        categories={
            name: CategoryDifference(
                len(part),
                mean_difference(part),
                ruling.gains.get(name),
                ruling.gains.get(name, 1) <= CATEGORY_ALPHA,
            )
            for name, part in data.by_category.items()
        },
    )


def ablation(samples: Sequence[Sample], baseline: str) -> Iterator[StageShare]:
    named = {(sample.condition.name, sample.model): sample for sample in samples}
    for (name, model), variant in named.items():
        whole, _, stage = name.partition(_WITHOUT)
        # With the full recipe or a variant as the baseline, the gain is still the one over a single call.
        floor = "raw" if baseline.partition(_WITHOUT)[0] == whole else baseline
        if stage and (whole, model) in named and (floor, model) in named:
            full = named[whole, model]
            yield _share(stage, Pair(full, named[floor, model]), Pair(full, variant))


def _share(stage: str, over_baseline: Pair, over_variant: Pair) -> StageShare:
    tasks = [task for task in over_baseline.tasks if task in over_variant.baseline.means]
    losses = over_variant.differences(tasks)
    gain, loss = mean_difference(over_baseline.differences(tasks)), mean_difference(losses)
    share = loss / gain if loss is not None and gain is not None and gain > 0 else None
    full = over_variant.sample
    return StageShare(
        full.condition.name, stage, full.model, len(tasks), gain, loss, difference_interval(losses), share
    )
