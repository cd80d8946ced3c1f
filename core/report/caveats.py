"""The reasons why a report may not mean what it seems to."""

from collections.abc import Iterator, Sequence

from core.batch.results import BatchResults, UnmetOption
from core.report.compare import Pair
from core.report.figures import Comparison, Summary
from core.report.sample import Sample
from core.text.strings import counted

_BUDGET_RATIO = 2
_UNMET = {
    "think": "The model thought, though thinking was off",
    "format": "The server did not apply a schema, so it was put in the prompt",
}


def times(ratio: float) -> str:
    return f"{ratio:{'.1f' if ratio >= 1 else '.2g'}}×"


def about_source(results: BatchResults) -> Iterator[str]:
    yield from results.notices
    if results.draw.get("give_rules"):
        yield (
            "The recipes were handed the scoring rules (--give-rules), which the benchmark does not give. "
            "These scores cannot be compared with published ones."
        )


def about_trials(samples: Sequence[Sample], summaries: Sequence[Summary]) -> Iterator[str]:
    total = sum(len(sample.trials) for sample in samples)
    if pending := sum(summary.pending for summary in summaries):
        yield (
            f"The batch is unfinished: {total - pending:,} of {counted(total, 'trial')} done. "
            "Stopping when the figures look good makes a false verdict more likely."
        )
    if errors := sum(summary.errors for summary in summaries):
        yield f"{counted(errors, 'trial')} ended in an error and got no score."
    for summary in summaries:
        if overflows := summary.failures.get("context overflow"):
            yield (
                f"{summary.label} scored 0 on {counted(overflows, 'trial')} because the prompt did not fit "
                "the context. That measures the context size, not the answers."
            )
    for model in sorted({s.condition.model for s in samples if "," in s.condition.digest}):
        yield f"{model} changed on the server during the batch: its trials have different digests."
    if judged := sum(trial.by_model for sample in samples for trial in sample.scored):
        yield f"A model judged {counted(judged, 'score')}, and may be wrong or favour one style of answer."
    if read := sum(summary.read_by_model for summary in summaries):
        yield (
            f"Rules could not read {counted(read, 'answer')}, so a model picked each out of its reply, "
            "without seeing the gold answer. It may misread."
        )


def about_server(unmet: Sequence[UnmetOption], samples: Sequence[Sample]) -> Iterator[str]:
    """One sentence for each option, with the conditions that it failed in."""
    labels = {sample.condition.key: sample.label for sample in samples}
    for option in sorted({one.option for one in unmet}):
        where = (
            f"{counted(one.trials, 'trial')} of {labels[one.condition]}"
            for one in unmet
            if one.option == option
        )
        what = _UNMET.get(option, f"The server refused {option}, so it was left out")
        yield f"{what}: {', '.join(where)}."


def about_pair(pair: Pair, comparison: Comparison, *, canned: bool) -> Iterator[str]:
    name, baseline = comparison.label, comparison.baseline_label
    if comparison.unpaired and not comparison.picked:
        yield (
            f"{name} and {baseline} are compared on the {counted(comparison.tasks, 'task')} that both have "
            f"scores for, which leaves out {comparison.unpaired:,}."
        )
    ours, theirs = (side.condition.recipe.all_tools(canned=canned) for side in (pair.sample, pair.baseline))
    if ours != theirs:
        yield (
            f"{name} and {baseline} had different tools ({_listed(ours)} against {_listed(theirs)}), "
            "so a difference may come from the tools alone."
        )


def about_reruns(results: BatchResults, samples: Sequence[Sample]) -> Iterator[str]:
    if late := [s.label for s in samples if s.condition.key in results.picked and not s.picked]:
        yield (
            f"{', '.join(late)} joined the batch after its results were seen. A recipe written for these "
            "tasks may gain less on new ones."
        )


def about_budgets(comparisons: Sequence[Comparison]) -> Iterator[str]:
    uneven = [
        f"{c.label} spent {times(c.token_ratio)} the tokens of {c.baseline_label}"
        for c in comparisons
        if c.token_ratio and max(c.token_ratio, 1 / c.token_ratio) >= _BUDGET_RATIO
    ]
    if uneven:
        yield f"The budgets differ, so a gain may come from spending more: {'; '.join(uneven)}."


def _listed(tools: set[str]) -> str:
    return ", ".join(sorted(tools)) or "none"
