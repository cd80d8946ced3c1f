"""An experiment's claims, each with the study's figure, our stored result and the user's own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from core.batch.results import BatchResults
from core.batch.study import StudyClaim
from core.report import build_report
from core.report.figures import Comparison, Summary
from core.text.strings import counted
from gemento_tui.experiments.files import load_experiment
from gemento_tui.reports.score_file import read_scores
from gemento_tui.reports.wording import number, span

SCORES = Path(__file__).with_name("scores")
"""Our own runs: `NAME.csv` as `gemento report` reads it, and `NAME.json` on how it was run."""


class Result(NamedTuple):
    """What one batch says of a claim, on one model."""

    comparison: Comparison
    figures: str

    def __str__(self) -> str:
        return f"{self.comparison.verdict}: {self.figures}"

    def to_json(self) -> dict[str, Any]:
        names = ("model", "baseline_model", "tasks", "mean", "baseline_mean", "delta", "ci", "verdict")
        return {name: getattr(self.comparison, name) for name in names}


class Finding(NamedTuple):
    claim: StudyClaim
    ours: list[Result]
    """From the scores that come with the lab, where it has any for this claim."""
    yours: list[Result]

    def lines(self) -> Iterator[tuple[str, str]]:
        yield "claim", self.claim.text
        if self.claim.study:
            yield "study", self.claim.study
        yield from (("ours", str(result)) for result in self.ours)
        yield from (("yours", text) for text in [*map(str, self.yours)] or ["not run"])

    def to_json(self) -> dict[str, Any]:
        return self.claim.model_dump(exclude={"parts"}) | {
            "ours": [result.to_json() for result in self.ours],
            "yours": [result.to_json() for result in self.yours],
        }


def findings(name: str, claims: tuple[StudyClaim, ...], own: BatchResults | None) -> list[Finding]:
    path = SCORES / f"{name}.csv"
    stored, ours = (read_scores(path), load_experiment(name).claims) if path.is_file() else (None, ())
    return [
        Finding(one, _results(one, stored if one in ours else None), _results(one, own)) for one in claims
    ]


def findings_of(batch: BatchResults) -> list[Finding]:
    return findings(batch.experiment.name, batch.experiment.claims, batch) if batch.experiment else []


def _results(claim: StudyClaim, batch: BatchResults | None) -> list[Result]:
    """As `gemento report --baseline` gives them, so with its correction for the other conditions."""
    if batch is None or claim.than not in {condition.name for condition in batch.conditions}:
        return []
    report = build_report(batch, claim.than)
    summaries = {summary.key: summary for summary in report.conditions}
    return [
        Result(one, _figures(claim, one, summaries[one.key], summaries[one.baseline_key]))
        for one in report.comparisons
        if one.recipe == claim.better and one.tasks
    ]


def _figures(claim: StudyClaim, test: Comparison, better: Summary, than: Summary) -> str:
    models = " against ".join(filter(None, dict.fromkeys((test.model, test.baseline_model))))
    tasks = counted(test.tasks, "task")
    parts = [
        f"{number(test.delta, '+z.2f')} ({span(test.ci, '+z.2f')}) on {tasks}, {models}",
        f"mean {number(test.mean)} against {number(test.baseline_mean)}",
    ]
    if any(one.tsr != one.mean for one in (better, than)):
        parts.append(f"TSR {number(better.tsr)} against {number(than.tsr)}")
    for name, categories in claim.parts.items():
        means = [_mean_within(one, categories) for one in (better, than)]
        if None not in means:
            parts.append(f"{name} {number(means[0])} against {number(means[1])}")
    return "; ".join(parts)


def _mean_within(summary: Summary, categories: tuple[str, ...]) -> float | None:
    found = [scores for name, scores in summary.categories.items() if name in categories]
    tasks = sum(scores.tasks for scores in found)
    return sum((scores.mean or 0) * scores.tasks for scores in found) / tasks if tasks else None
