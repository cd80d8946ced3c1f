"""Putting a report together."""

from pathlib import PurePath

from core.basics.errors import InputError
from core.batch.results import BatchResults
from core.report.caveats import (
    about_budgets,
    about_pair,
    about_reruns,
    about_server,
    about_source,
    about_trials,
)
from core.report.compare import ablation, compare, pairs_of
from core.report.failures import matching, rows_of
from core.report.figures import Report
from core.report.sample import samples_of
from core.report.summary import summarise
from core.report.unclear import about_unclear
from core.text.strings import suggest


def build_report(results: BatchResults, baseline: str | None = None, only: str = "") -> Report:
    """`baseline` names a recipe of the batch. Without it, the batch's own choice or its first is used.

    `only` filters the trials that are listed, and changes no figure.
    """
    name = _baseline_name(results, baseline or results.baseline)
    categories = len({row.category for row in results.tasks}) > 1
    samples = samples_of(results)
    summaries = tuple(summarise(sample, results.labels, categories=categories) for sample in samples)
    pairs = pairs_of(samples, name)
    comparisons = compare(pairs, categories=categories)
    warnings = [*about_source(results), *about_trials(samples, summaries)]
    warnings += about_server(results.unmet, samples)
    warnings += about_unclear(
        pairs, comparisons, categories=categories, batch=results.created_at and results.id
    )
    for pair, comparison in zip(pairs, comparisons, strict=True):
        warnings += about_pair(pair, comparison, canned=any(task.canned for task in results.tasks))
    warnings += about_budgets(comparisons)
    warnings += about_reruns(results, samples)
    shares, failures = ablation(samples, name), matching(rows_of(results, failed_only=not only), only)
    return Report(
        results, name, summaries, comparisons, tuple(shares), tuple(warnings), tuple(failures), bool(only)
    )


def _baseline_name(results: BatchResults, wanted: str | None) -> str:
    names = [condition.name for condition in results.conditions]
    if not wanted or wanted in names:
        return wanted or names[0]
    # A recipe file is known in its batch by the recipe's name, without folder or suffix.
    spellings = (wanted.casefold(), PurePath(wanted).name.removesuffix(".toml").casefold())
    close = {c.name for c in results.conditions if c.name.casefold() in spellings}
    close = close or {c.name for c in results.conditions if c.recipe.name.casefold() in spellings}
    if len(close) != 1:
        raise InputError(
            f"{results.id} has no recipe '{wanted}' to compare with.", suggest(wanted, set(names))
        )
    return close.pop()
