"""What the answers were: which label for which, and which fields were right."""

from collections import Counter

from core.report.figures import Confusion, Rate
from core.report.process import rate_of
from core.report.sample import Sample, group


def confusion(sample: Sample, labels: tuple[str, ...]) -> Confusion | None:
    read = [(sample.rows[trial.task].expected, trial.given) for trial in sample.scored if trial.given]
    if not (read := [(expected, given) for expected, given in read if expected in labels]):
        return None
    by_label = group(read, lambda pair: pair[0])
    invented = Counter(given.text for _, given in read if given.invented)
    return Confusion(
        labels=labels,
        invented=tuple(text for text, _ in invented.most_common()),
        counts={
            label: dict(Counter(given.text for _, given in by_label[label]).most_common())
            for label in labels
            if label in by_label
        },
    )


def field_accuracy(sample: Sample) -> dict[str, Rate]:
    cases = (
        (name, trial.task, name not in trial.given.wrong_fields)
        for trial in sample.scored
        if trial.given
        for name in sample.rows[trial.task].fields
    )
    return {
        name: rate_of((task, right) for _, task, right in found)
        for name, found in group(cases, lambda case: case[0]).items()
    }
