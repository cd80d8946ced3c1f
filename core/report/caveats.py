"""The reasons why a report may not mean what it seems to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from core.batch.results import BatchResults
from core.protocols.task import UNCLEAR
from core.report.compare import Pair
from core.report.figures import Comparison, Summary
from core.report.sample import FULL, Sample, group
from core.stats.verdict import rule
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


def about_server(results: BatchResults) -> Iterator[str]:
    """One sentence for each option, with the conditions that it failed in."""
    for option, unmet in sorted(group(results.unmet, lambda one: one.option).items()):
        where = (f"{counted(one.trials, 'trial')} of {results.label(one.condition)}" for one in unmet)
        what = _UNMET.get(option, f"The server refused {option}, so it was left out")
        yield f"{what}: {', '.join(where)}."


def about_unclear(results: BatchResults, pairs: Sequence[Pair], made: Sequence[Comparison]) -> Iterator[str]:
    """The verdicts are worked out again at the two extremes: one side's unclear replies are all right."""
    if not any(pair.sample.unclear or pair.baseline.unclear for pair in pairs):
        return
    best = rule([Pair(_if_right(pair.sample), pair.baseline).to_test() for pair in pairs])
    worst = rule([Pair(pair.sample, _if_right(pair.baseline)).to_test() for pair in pairs])
    advice = f" Decide them with `gemento review {results.id}`." if results.created_at else ""
    for pair, comparison, *extremes in zip(pairs, made, best, worst, strict=True):
        if others := sorted({ruling.verdict for ruling in extremes} - {comparison.verdict}):
            count = pair.sample.unclear + pair.baseline.unclear
            which = f"{counted(count, 'unclear answer')}, scored 0," if count else "Unclear answers elsewhere"
            yield (
                f"{which} could change the verdict on {comparison.label} against "
                f"{comparison.baseline_label} to {' or '.join(others)}.{advice}"
            )


def _if_right(sample: Sample) -> Sample:
    trials = [replace(trial, score=FULL) if trial.failure == UNCLEAR else trial for trial in sample.trials]
    return replace(sample, trials=trials)


def about_pairs(results: BatchResults, pairs: Sequence[Pair], made: Sequence[Comparison]) -> Iterator[str]:
    canned = any(task.canned for task in results.tasks)
    for pair, c in zip(pairs, made, strict=True):
        both = f"{c.label} and {c.baseline_label}"
        if c.unpaired and not c.picked:
            yield (
                f"{both} are compared on the {counted(c.tasks, 'task')} that both have scores for, "
                f"which leaves out {c.unpaired:,}."
            )
        ours, theirs = (one.condition.recipe.all_tools(canned=canned) for one in (pair.sample, pair.baseline))
        if ours != theirs:
            tools = " against ".join(", ".join(sorted(own)) or "none" for own in (ours, theirs))
            yield f"{both} had different tools ({tools}), so a difference may come from the tools alone."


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
