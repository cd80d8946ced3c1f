"""A report's figures and findings in words, the same in every format."""

from typing import Literal, NamedTuple

from core.report import Report
from core.report.caveats import times
from core.report.figures import Comparison
from core.report.process import Rate
from core.stats.intervals import Interval
from core.stats.verdict import Verdict
from core.text.strings import counted

MISSING = "–"
_MANY_TASKS = 5_000


class Finding(NamedTuple):
    verdict: Verdict | Literal["no verdict"] | None
    headline: str
    detail: str


def number(value: float | None, form: str = ".2f") -> str:
    return MISSING if value is None else format(value, form)


def signed(value: float | None) -> str:
    return number(value, "+z.3f")


def percent(value: float | None) -> str:
    return number(value, "z.0%")


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value, ".3f")


def span(interval: Interval | None, form: str = ".2f") -> str:
    return MISSING if interval is None else f"{interval[0]:{form}} to {interval[1]:{form}}"


def rate(value: Rate | None) -> str:
    if value is None or value.ci is None:
        return MISSING
    return f"{percent(value.rate)} ({value.count}/{value.total}; {value.ci[0] * 100:.0f}–{value.ci[1]:.0%})"


def title(report: Report) -> str:
    results = report.results
    if results.experiment:
        return f"Experiment {results.experiment.name}, batch {results.id}"
    return f"Batch {results.id}" if results.created_at else f"Scores in {results.id}"


def scope(report: Report) -> str:
    results = report.results
    models = dict.fromkeys(condition.model for condition in results.conditions if condition.model)
    tasks = counted(len(results.tasks), "task") + (f" of {results.set_name}" if results.set_name else "")
    repeats = [counted(results.repeats, "repeat")] if results.repeats > 1 else []
    return " · ".join((tasks, *repeats, counted(len(results.trials), "trial"), *models))


def findings(report: Report) -> list[Finding]:
    """Does it help, and at what cost? One answer for each comparison."""
    if report.comparisons:
        rest = f"Run the rest with: gemento batch --rest {report.results.id}"
        return [finding(c, rest) for c in report.comparisons]
    only = report.conditions[0]
    headline = f"{only.label} scored {number(only.mean)} (95% interval {span(only.ci)})."
    if only.mean is None:
        headline = f"{only.label} has no scores."
    return [Finding(None, headline, "There is no other recipe or model to compare it with.")]


def finding(c: Comparison, rest: str) -> Finding:
    """`rest` says how to run the tasks that were not picked."""
    if c.picked:
        return Finding(
            "no verdict",
            f"{c.label} beat {c.baseline_label} on {c.wins:,} of {counted(c.tasks, 'picked task')}"
            + (f", and lost on {c.losses:,}." if c.losses else "."),
            f"That proves nothing: chance alone mends some failures, and it may harm the other tasks. {rest}",
        )
    detail = " ".join(filter(None, (_evidence(c), _cost(c), _doubt(c), _next(c))))
    return Finding(c.verdict, _headline(c), detail)


def _headline(c: Comparison) -> str:
    if c.verdict == "supported":
        return f"{c.label} does better than {c.baseline_label}."
    if c.verdict == "rejected":
        return f"{c.label} does worse than {c.baseline_label}."
    if c.verdict == "conditionally supported":
        where = ", ".join(name for name, part in c.categories.items() if part.supported)
        return f"{c.label} does better than {c.baseline_label} on {where}, but not clearly overall."
    return f"This does not show whether {c.label} beats {c.baseline_label}."


def _evidence(c: Comparison) -> str:
    if not c.tasks:
        return "No task has a score under both."
    interval = f" (95% interval {span(c.ci, '+z.2f')})" if c.ci else ""
    return (
        f"It scored {number(c.mean)} against {number(c.baseline_mean)}, a difference of "
        f"{number(c.delta, '+z.2f')}{interval}: better on {c.wins:,} and worse on {c.losses:,} of "
        f"{counted(c.tasks, 'task')}."
    )


def _cost(c: Comparison) -> str:
    tokens = "computed tokens" if c.computed_ratio else "tokens"
    ratios = {tokens: c.computed_ratio or c.token_ratio, "time": c.time_ratio}
    known = [f"{times(ratio)} the {name}" for name, ratio in ratios.items() if ratio]
    return f"It took {' and '.join(known)}." if known else ""


def _doubt(c: Comparison) -> str:
    """The bootstrap is bolder than the test, and an interval clear of zero looks like a verdict."""
    if c.verdict != "inconclusive" or c.ci is None or c.ci[0] <= 0 <= c.ci[1]:
        return ""
    return f"Chance is not ruled out (p = {p_value(c.p_holm)}{' after correction' * (c.p_holm != c.p)})."


def _next(c: Comparison) -> str:
    if c.verdict != "inconclusive" or not c.tasks:
        return ""
    if c.tasks == 1:
        return "One task cannot settle it."
    if c.tasks_needed is None:
        return "There is no gap to confirm; more tasks would narrow the interval."
    if c.tasks_needed > _MANY_TASKS:
        return f"A gap this small would take over {_MANY_TASKS:,} tasks to settle."
    about = c.tasks_needed if c.tasks_needed < 100 else -(-c.tasks_needed // 10) * 10
    return f"If the gap is real, about {about:,} tasks in all would settle it."


def recipe_files(report: Report) -> dict[str, str]:
    """Each recipe in full, as a TOML file that needs no other."""
    from core.recipes.loader import recipe_toml

    return {condition.name: recipe_toml(condition.recipe) for condition in report.results.conditions}


def provenance(report: Report) -> str:
    """What the command line does not fix."""
    results = report.results
    digests = {condition.model: condition.digest for condition in results.conditions}
    models = ", ".join(f"{model} ({digest})" if digest else model for model, digest in digests.items())
    return f"Run on {results.created_at[:10]} with seed {results.seed}. Models: {models}."
