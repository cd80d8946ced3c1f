"""Whether the replies that could not be read might change a verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from core.protocols.task import UNCLEAR
from core.report.compare import Pair, verdicts
from core.report.figures import Comparison
from core.report.sample import FULL, Sample
from core.text.strings import counted


def _if_right(sample: Sample) -> Sample:
    trials = [replace(trial, score=FULL) if trial.failure == UNCLEAR else trial for trial in sample.trials]
    return replace(sample, trials=trials)


def about_unclear(
    pairs: Sequence[Pair], comparisons: Sequence[Comparison], *, categories: bool, batch: str | None
) -> Iterator[str]:
    """The verdicts are worked out again at the two extremes: one side's unclear replies are all right."""
    if not any(pair.sample.unclear or pair.baseline.unclear for pair in pairs):
        return
    best = verdicts([Pair(_if_right(pair.sample), pair.baseline) for pair in pairs], categories=categories)
    worst = verdicts([Pair(pair.sample, _if_right(pair.baseline)) for pair in pairs], categories=categories)
    advice = f" Decide them with `gemento review {batch}`." if batch else ""
    for pair, comparison, *extremes in zip(pairs, comparisons, best, worst, strict=True):
        if others := sorted(set(extremes) - {comparison.verdict}):
            count = pair.sample.unclear + pair.baseline.unclear
            which = f"{counted(count, 'unclear answer')}, scored 0," if count else "Unclear answers elsewhere"
            yield (
                f"{which} could change the verdict on {comparison.label} against "
                f"{comparison.baseline_label} to {' or '.join(others)}.{advice}"
            )
