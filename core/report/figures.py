"""A report's figures. The names are its JSON keys; a figure that the data cannot give is None."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from operator import attrgetter

from core.batch.results import TrialResult
from core.protocols.task import READ_BY
from core.report import process
from core.report.compare import Pair
from core.report.sample import FULL, PARTIAL, Sample, mean_of, score_of
from core.stats.intervals import Floats, difference_interval, mean_interval
from core.stats.paired import cohen_d, mean_difference, t_p, wilcoxon_p
from core.stats.verdict import CATEGORY_ALPHA, Differences, Ruling, holm, rule

STABLE_TSR = 0.65
STABLE_VTSR = 0.80


class Scores:
    """Of a condition, or of one category in it. Costs are per scored trial."""

    def __init__(self, sample: Sample, tasks: Collection[str]) -> None:
        means = [sample.means[task] for task in tasks]
        trials = [trial for task in tasks for trial in sample.by_task[task]]
        self.tasks, self.mean, self.ci = len(means), mean_of(means), mean_interval(means)
        tsr, vtsr = (mean_of(map(sample.shares[level].__getitem__, tasks)) for level in (FULL, PARTIAL))
        self.tsr, self.vtsr = tsr, vtsr
        self.stable = None if tsr is None or vtsr is None else tsr >= STABLE_TSR and vtsr >= STABLE_VTSR
        self.calls, self.tokens = _cost(trials, "calls"), _cost(trials, "tokens")
        self.computed = _cost(trials, "computed") if sample.knows_cache else None
        self.seconds = _cost(trials, "seconds")


def _cost(trials: list[TrialResult], name: str) -> float | None:
    """Scores from a file may come without costs, which is not the same as costing nothing."""
    spent = list(map(attrgetter(name), trials))
    return mean_of(spent) if any(spent) or any(trial.session for trial in trials) else None


class Summary(Scores):
    """One condition."""

    def __init__(self, sample: Sample, labels: tuple[str, ...]) -> None:
        self.key, self.recipe = sample.condition.key, sample.condition.name
        self.model, self.label, self.picked = sample.model, sample.label, sample.picked
        super().__init__(sample, sample.means)
        self.categories = {
            name: Scores(sample, own) for name, own in sample.by_category(sample.means).items()
        }
        self.measures = _measures(sample)

        scored = sample.scored
        errors = [trial.error or "unknown" for trial in sample.trials if trial.state == "error"]
        self.trials, self.errors = len(scored) + len(errors), len(errors)
        self.pending = len(sample.trials) - self.trials
        self.error_causes = process.commonest(errors)
        self.failures = process.commonest(trial.failure for trial in scored if trial.failure)
        self.unclear = sample.unclear
        self.decided = dict(Counter(trial.decided_by for trial in scored if trial.decided_by))
        """Trials that were unclear, by who decided them."""
        self.read_by_model = sum(count for who, count in self.decided.items() if who.startswith(READ_BY))

        answers = ((sample.rows[trial.task].expected, trial.given) for trial in scored if trial.given)
        read = [(expected, given) for expected, given in answers if expected in labels]
        self.confusion = process.Confusion(labels, read) if read else None
        self.fields = process.field_accuracy(sample)
        self.rescued, self.harmed = process.turned(sample)
        self.settled_right = process.right_when(sample, "settled")
        self.rules_hold_right = process.right_when(sample, "rules hold")
        checked = any(attempt.checked for trial in scored for attempt in trial.attempts)
        self.verification = process.Verification(scored) if checked else None
        self.planted = process.Planted(sample) if process.Planted.suits(sample) else None

        looped = [trial for trial in scored if trial.loop_scores]
        self.loops = process.Loops(looped) if any(trial.loop_scores[1:] for trial in looped) else None
        # Only where a loop ran, since otherwise there was no answer for the later stages to change.
        changes = [(t.score_before_after, score_of(t)) for t in looped if t.score_before_after is not None]
        self.after_stages = process.AfterStages(changes) if changes else None


def _measures(sample: Sample) -> dict[str, float]:
    """A benchmark's own. Every value counts once, as in IFEval, but a task's repeats share one weight."""
    totals: defaultdict[str, float] = defaultdict(float)
    weights: defaultdict[str, float] = defaultdict(float)
    for trials in sample.by_task.values():
        for trial in trials:
            for name, values in trial.measures.items():
                totals[name] += sum(values) / len(trials)
                weights[name] += len(values) / len(trials)
    return {name: round(total / weights[name], 12) for name, total in totals.items() if weights[name]}


class CategoryDifference:
    def __init__(self, differences: Floats, p_gain_holm: float | None) -> None:
        self.tasks, self.delta = len(differences), mean_difference(differences)
        self.p_gain_holm = p_gain_holm
        self.supported = p_gain_holm is not None and p_gain_holm <= CATEGORY_ALPHA


class Comparison:
    """A condition against its baseline, on the tasks that both have scores for."""

    p_t_holm: float | None
    p_wilcoxon_holm: float | None

    def __init__(self, pair: Pair, tested: Differences, ruling: Ruling) -> None:
        ours, theirs, tasks = pair.sample, pair.baseline, pair.tasks
        self.key, self.recipe = ours.condition.key, ours.condition.name
        self.model, self.label = ours.model, ours.label
        self.baseline_key, self.baseline = theirs.condition.key, theirs.condition.name
        self.baseline_model, self.baseline_label = theirs.model, theirs.label
        self.picked = pair.picked
        """One side ran on picked tasks alone, so nothing is tested."""

        self.tasks, self.unpaired = len(tasks), len(ours.means.keys() ^ theirs.means.keys())
        self.mean = mean_of(ours.means[task] for task in tasks)
        self.baseline_mean = mean_of(theirs.means[task] for task in tasks)
        self.delta = mean_difference(pair.differences(tasks))
        self.rescued, self.harmed = pair.moved(1), pair.moved(-1)
        self.wins, self.losses = len(self.rescued), len(self.harmed)
        self.token_ratio, self.time_ratio = pair.ratio("tokens"), pair.ratio("seconds")
        self.computed_ratio = pair.ratio("computed") if ours.knows_cache and theirs.knows_cache else None

        self.ci, self.cohen_d = difference_interval(tested.overall), cohen_d(tested.overall)
        self.p_t, self.p_wilcoxon = t_p(tested.overall), wilcoxon_p(tested.overall)
        self.p, self.p_holm, self.alpha = ruling.p, ruling.p_holm, ruling.alpha
        self.verdict, self.tasks_needed = ruling.verdict, ruling.tasks_needed
        self.categories = {
            name: CategoryDifference(part, ruling.gains.get(name))
            for name, part in tested.by_category.items()
        }


def compare(pairs: Sequence[Pair]) -> tuple[Comparison, ...]:
    tested = [pair.to_test() for pair in pairs]
    made = tuple(map(Comparison, pairs, tested, rule(tested)))
    for one, t, ranked in zip(
        made, holm([c.p_t for c in made]), holm([c.p_wilcoxon for c in made]), strict=True
    ):
        one.p_t_holm, one.p_wilcoxon_holm = t, ranked
    return made


class StageShare:
    """What the full recipe loses without a stage, beside all that it gains over the baseline."""

    def __init__(self, stage: str, full: Sample, without: Sample, baseline: Sample) -> None:
        tasks = [task for task in Pair(full, baseline).tasks if task in without.means]
        losses = Pair(full, without).differences(tasks)
        gain, loss = mean_difference(Pair(full, baseline).differences(tasks)), mean_difference(losses)
        self.recipe, self.stage, self.model, self.tasks = full.condition.name, stage, full.model, len(tasks)
        self.gain, self.loss, self.ci = gain, loss, difference_interval(losses)
        self.share = loss / gain if loss is not None and gain is not None and gain > 0 else None
