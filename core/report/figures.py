"""What a report holds. The field names are its JSON keys; a figure that the data cannot give is None."""

from dataclasses import asdict, dataclass
from typing import Any

from core.batch.results import BatchResults
from core.report.failures import Row, row_json
from core.stats.intervals import Interval
from core.stats.verdict import Verdict


@dataclass(frozen=True)
class Rate:
    count: int
    total: int
    rate: float | None
    ci: Interval | None


@dataclass(frozen=True)
class Scores:
    """Of a condition, or of one category in it. Costs are per scored trial."""

    tasks: int
    mean: float | None
    ci: Interval | None
    tsr: float | None
    vtsr: float | None
    stable: bool | None
    calls: float | None
    tokens: float | None
    computed: float | None
    """Uncached prompt tokens, plus output. None where the server does not say what it had cached."""
    seconds: float | None


@dataclass(frozen=True)
class Verification:
    vcr: Rate
    false_alarms: Rate
    repairs: Rate


@dataclass(frozen=True)
class Planted:
    caught: Rate
    false_alarms: Rate


@dataclass(frozen=True)
class Change:
    """What some part of a run did to answers that it was given."""

    wrong_to_right: int
    right_to_wrong: int


@dataclass(frozen=True)
class Loops(Change):
    scores: tuple[float, ...]


@dataclass(frozen=True)
class AfterStages(Change):
    before: float
    after: float


@dataclass(frozen=True)
class Confusion:
    labels: tuple[str, ...]
    invented: tuple[str, ...]
    """Answers that are none of the labels, the commonest first."""
    counts: dict[str, dict[str, int]]
    """Trials by the label expected, and then by the answer."""


@dataclass(frozen=True)
class Summary(Scores):
    """One condition."""

    key: int
    recipe: str
    model: str | None
    label: str
    """The recipe, with the model where the report has several."""
    picked: bool
    """Its figures are of picked tasks alone."""
    trials: int
    errors: int
    pending: int
    unclear: int
    """Trials that score 0 because their reply hedges or cannot be read."""
    decided: dict[str, int]
    """Trials that were unclear, by who decided them."""
    read_by_model: int
    """Those of `decided` in which a model found the answer, for Python to compare."""
    measures: dict[str, float]
    """A benchmark's own figures."""
    failures: dict[str, int]
    error_causes: dict[str, int]
    categories: dict[str, Scores]
    confusion: Confusion | None
    fields: dict[str, Rate]
    rescued: Rate | None
    """The model's first answer was wrong, and the final one is right."""
    harmed: Rate | None
    settled_right: Rate | None
    """Of the settled answers, those that are right."""
    rules_hold_right: Rate | None
    """The same for answers of which only the form was checked."""
    verification: Verification | None
    planted: Planted | None
    loops: Loops | None
    after_stages: AfterStages | None


@dataclass(frozen=True)
class CategoryDifference:
    tasks: int
    delta: float | None
    p_gain_holm: float | None
    supported: bool


@dataclass(frozen=True)
class Comparison:
    """A condition against its baseline, on the tasks that both have scores for."""

    key: int
    recipe: str
    model: str | None
    label: str
    baseline_key: int
    baseline: str
    baseline_model: str | None
    baseline_label: str
    tasks: int
    unpaired: int
    mean: float | None
    baseline_mean: float | None
    wins: int
    losses: int
    rescued: tuple[str, ...]
    harmed: tuple[str, ...]
    """The tasks that it won, and those that it lost."""
    picked: bool
    """One side ran on picked tasks alone, so nothing is tested."""
    delta: float | None
    ci: Interval | None
    cohen_d: float | None
    p: float | None
    p_t: float | None
    p_wilcoxon: float | None
    p_holm: float | None
    p_t_holm: float | None
    p_wilcoxon_holm: float | None
    alpha: float
    verdict: Verdict
    tasks_needed: int | None
    token_ratio: float | None
    computed_ratio: float | None
    time_ratio: float | None
    categories: dict[str, CategoryDifference]


@dataclass(frozen=True)
class StageShare:
    recipe: str
    stage: str
    model: str | None
    tasks: int
    gain: float | None
    """The full recipe over the baseline."""
    loss: float | None
    """The full recipe over the one without this stage."""
    ci: Interval | None
    share: float | None


@dataclass(frozen=True)
class Report:
    results: BatchResults
    baseline: str
    conditions: tuple[Summary, ...]
    comparisons: tuple[Comparison, ...]
    ablation: tuple[StageShare, ...]
    warnings: tuple[str, ...]
    failures: tuple[Row, ...]
    filtered: bool = False
    """`failures` holds what a filter found, and so does a CSV export."""

    def to_json(self) -> dict[str, Any]:
        experiment = self.results.experiment
        return {
            "batch": self.results.id,
            "baseline": self.baseline,
            "conditions": [_plain(condition) for condition in self.conditions],
            "comparisons": [_plain(comparison) for comparison in self.comparisons],
            "ablation": [_plain(share) for share in self.ablation],
            "failures": [row_json(row) for row in self.failures],
            "warnings": list(self.warnings),
            "experiment": experiment and experiment.model_dump(mode="json"),
            "run": self.run_json(),
        }

    def run_json(self) -> dict[str, Any] | None:
        """All that is needed to repeat the run. Scores from a file have none."""
        results = self.results
        if not results.command:
            return None
        return {
            "command": results.command,
            "version": results.version or None,
            "created_at": results.created_at,
            "set": results.set_name,
            "draw": dict(results.draw),
            "seed": results.seed,
            "repeats": results.repeats,
            "models": {condition.model: condition.digest for condition in results.conditions},
            "recipes": {
                condition.name: condition.recipe.model_dump(mode="json", exclude_none=True)
                for condition in results.conditions
            },
        }


def _plain(record: Any) -> dict[str, Any]:
    def fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in pairs
            if not name.endswith(("key", "label"))
        }

    return asdict(record, dict_factory=fields)
