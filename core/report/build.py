"""Putting a report together."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

from core.basics.errors import InputError
from core.batch.results import BatchResults
from core.report import caveats
from core.report.compare import pairs_of
from core.report.failures import matching, row_json, rows_of
from core.report.figures import StageShare, Summary, compare
from core.report.sample import Sample, samples_of
from core.text.strings import suggest

_WITHOUT = "-no-"
"""`pevr-no-plan` is `pevr` without its plan."""


class Report:
    def __init__(self, results: BatchResults, baseline: str | None = None, only: str = "") -> None:
        """`baseline` names a recipe of the batch. Without it, the batch's own choice or its first is used.

        `only` filters the trials that are listed or exported, and changes no figure.
        """
        self.results, self.filtered = results, bool(only)
        self.baseline = _baseline_name(results, baseline or results.baseline)
        self.samples = samples = samples_of(results)
        pairs = pairs_of(samples, self.baseline)
        self.conditions = tuple(Summary(sample, results.labels) for sample in samples)
        self.comparisons = compare(pairs)
        self.ablation = tuple(_ablation(samples, self.baseline))
        self.failures = tuple(matching(rows_of(results, failed_only=not only), only))
        self.warnings = (
            *caveats.about_source(results),
            *caveats.about_trials(samples, self.conditions),
            *caveats.about_server(results),
            *caveats.about_unclear(results, pairs, self.comparisons),
            *caveats.about_pairs(results, pairs, self.comparisons),
            *caveats.about_budgets(self.comparisons),
            *caveats.about_reruns(results, samples),
        )

    def to_json(self) -> dict[str, Any]:
        parts = ("baseline", "conditions", "comparisons", "ablation", "warnings")
        experiment = self.results.experiment
        return {
            "batch": self.results.id,
            **{name: _plain(getattr(self, name)) for name in parts},
            "failures": [row_json(row) for row in self.failures],
            "experiment": experiment and experiment.model_dump(mode="json"),
            "run": self.run_json(),
        }

    def run_json(self) -> dict[str, Any] | None:
        """All that is needed to repeat the run. Scores from a file have none."""
        results, conditions = self.results, self.results.conditions
        if not results.command:
            return None
        return {
            **{name: getattr(results, name) for name in ("command", "created_at", "seed", "repeats")},
            "version": results.version or None,
            "set": results.set_name,
            "draw": dict(results.draw),
            "models": {one.model: one.digest for one in conditions},
            "recipes": {
                one.name: one.recipe.model_dump(mode="json", exclude_none=True) for one in conditions
            },
        }


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {name: _plain(one) for name, one in value.items()}
    if hasattr(value, "__dict__"):
        return {name: _plain(one) for name, one in vars(value).items() if not name.endswith(("key", "label"))}
    return value


def _ablation(samples: Sequence[Sample], baseline: str) -> Iterator[StageShare]:
    named = {(sample.condition.name, sample.model): sample for sample in samples}
    for (name, model), variant in named.items():
        whole, _, stage = name.partition(_WITHOUT)
        # With the full recipe or a variant as the baseline, the gain is still the one over a single call.
        floor = "raw" if baseline.partition(_WITHOUT)[0] == whole else baseline
        if stage and (whole, model) in named and (floor, model) in named:
            yield StageShare(stage, named[whole, model], variant, named[floor, model])


def _baseline_name(results: BatchResults, wanted: str | None) -> str:
    names = [condition.name for condition in results.conditions]
    if not wanted or wanted in names:
        return wanted or names[0]
    # A recipe file is known in its batch by the recipe's name, without folder or suffix.
    spellings = (wanted.casefold(), PurePath(wanted).name.removesuffix(".toml").casefold())
    close = {c.name for c in results.conditions if c.name.casefold() in spellings}
    close = close or {c.name for c in results.conditions if c.recipe.name.casefold() in spellings}
    if len(close) != 1:
        raise InputError(f"{results.id} has no recipe '{wanted}' to compare with.", suggest(wanted, {*names}))
    return close.pop()
