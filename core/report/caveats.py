"""The reasons why a report may not mean what it seems to."""

from collections.abc import Iterator, Sequence

from core.report.compare import Pair
from core.report.figures import Comparison, Summary
from core.report.sample import Sample

_BUDGET_RATIO = 2


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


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
    if judged := sum(trial.by_model for sample in samples for trial in sample.scored):
        yield f"A model judged {counted(judged, 'score')}, and may be wrong or favour one style of answer."


def about_pair(pair: Pair, comparison: Comparison) -> Iterator[str]:
    name, baseline = comparison.label, comparison.baseline_label
    if comparison.unpaired:
        yield (
            f"{name} and {baseline} are compared on the {counted(comparison.tasks, 'task')} that both have "
            f"scores for, which leaves out {comparison.unpaired:,}."
        )
    ours, theirs = (side.condition.recipe.all_tools for side in (pair.sample, pair.baseline))
    if ours != theirs:
        yield (
            f"{name} and {baseline} had different tools ({_listed(ours)} against {_listed(theirs)}), "
            "so a difference may come from the tools alone."
        )
    ratio = comparison.token_ratio
    if ratio and max(ratio, 1 / ratio) >= _BUDGET_RATIO:
        more, less = (name, baseline) if ratio > 1 else (baseline, name)
        yield f"The budgets differ: {more} spent {max(ratio, 1 / ratio):.1f}× the tokens of {less}."


def _listed(tools: set[str]) -> str:
    return ", ".join(sorted(tools)) or "none"
