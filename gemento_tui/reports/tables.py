"""A report's tables of figures, and the order of all its tables."""

from core.batch.results import END_STATES
from core.report import Report
from core.report.figures import STABLE_TSR, STABLE_VTSR, Comparison, Scores, Summary
from core.stats.verdict import CATEGORY_ALPHA
from gemento_tui.reports import mistakes
from gemento_tui.reports.table import Table, table_of
from gemento_tui.reports.wording import MISSING, number, p_value, percent, rate, signed, span

FEW, MANY = 10, 1_000
"""How many trials a table lists on a screen, and in a file."""
_LOOPS_SHOWN = 8
_ERRORS_SHOWN = 3
_MEASURES = {
    "exact_match": "exact match",
    "f1": "token F1",
    "holds_the_answer": "holds the answer",
    "prompt_strict": "prompts strict",
    "instruction_strict": "instructions strict",
    "prompt_loose": "prompts loose",
    "instruction_loose": "instructions loose",
}


def tables(report: Report, listed: int = FEW, group: str | None = None) -> list[Table]:
    """At most `listed` rows of single trials each. With `group`, failures are counted by that too."""
    builders = (
        _conditions, _measures, _end_states, _comparisons, _harness, _trust, _unclear, _claims, _published,
        _planted, _ablation, _categories, _verification, _loops, _after_stages, _recipes, _failures, _errors,
    )  # fmt: skip
    found = [
        *(build(report) for build in builders),
        *mistakes.answer_tables(report.conditions),
        *mistakes.side_by_side(report, listed),
        *mistakes.failure_tables(report, listed, group),
    ]
    return [table for table in found if table.rows]


def _scores(scores: Scores) -> tuple[str, ...]:
    mean = "*" * bool(scores.stable) + number(scores.mean)
    return mean, span(scores.ci), percent(scores.tsr), percent(scores.vtsr)


def _conditions(report: Report) -> Table:
    rows = (
        (
            c.label + " (picked)" * c.picked,
            c.tasks,
            *_scores(c),
            number(c.calls, ".1f"),
            number(c.tokens, ",.0f"),
            number(c.computed, ",.0f"),
            number(c.seconds, ",.1f"),
        )
        for c in report.conditions
    )
    note = "TSR: the share with full marks. VTSR: the share with at least half marks."
    if any(c.calls is not None for c in report.conditions):
        note += " Costs are per trial."
    if any(c.computed is not None for c in report.conditions):
        note += " Computed: the prompt tokens that the server had not cached, plus output."
    if any(s.stable for c in report.conditions for s in (c, *c.categories.values())):
        note += f" * Stable: TSR at least {STABLE_TSR:.0%} and VTSR at least {STABLE_VTSR:.0%}."
    return table_of(
        "Scores", "recipe|tasks|mean|95% interval|TSR|VTSR|calls|tokens|computed|secs", rows, note
    )


def _recipes(report: Report) -> Table:
    described = {c.name: c.recipe.description for c in report.results.conditions}
    # A variant inherits its description, which then says nothing of what is new in it.
    firsts = {text: name for name, text in reversed(described.items()) if text}
    rows = ((name, text) for name, text in described.items() if firsts.get(text) == name)
    return table_of("Recipes", "recipe|what it does", rows, words=2)


def _measures(report: Report) -> Table:
    rows = (
        (c.label, *(number(c.measures.get(name), ".3f") for name in _MEASURES))
        for c in report.conditions
        if c.measures.keys() & _MEASURES
    )
    given = " (rules given)" * bool(report.results.draw.get("give_rules"))
    return table_of(f"The benchmark's own figures{given}", "|".join(("recipe", *_MEASURES.values())), rows)


def _end_states(report: Report) -> Table:
    ended = (c for c in report.conditions if END_STATES[1] in c.measures)
    rows = ((c.label, *(percent(c.measures.get(name)) for name in END_STATES)) for c in ended)
    return table_of("End states", ("recipe", *END_STATES), rows)


def _unclear(report: Report) -> Table:
    rows = (
        (c.label, ", ".join(f"{who} {count:,}" for who, count in c.decided.items()) or MISSING, c.unclear)
        for c in report.conditions
        if c.unclear or c.decided
    )
    note = "An unclear reply hedges or cannot be read. It scores 0 until it is decided"
    note += f": gemento review {report.results.id}" if report.results.created_at else "."
    return table_of("Unclear replies", "recipe|decided by|still unclear", rows, note, words=2)


def _comparisons(report: Report) -> Table:
    several = len(report.comparisons) > 1
    rows = (
        (
            *(c.label, signed(c.delta), span(c.ci, "+z.2f"), number(c.cohen_d, "+z.2f"), p_value(c.p)),
            *(p_value(c.p_holm) if several else MISSING, p_value(c.p_t), p_value(c.p_wilcoxon)),
        )
        for c in report.comparisons
        if c.tasks and not c.picked
    )
    alpha = report.comparisons[0].alpha if report.comparisons else 0
    note = (
        "Paired by task. d: Cohen's d. p: sign-flip test. t and W: the p of the paired t and Wilcoxon tests. "
        f"A verdict needs p ≤ {alpha:g}{' after the Holm correction' * several}."
    )
    baselines = {c.baseline_label for c in report.comparisons}
    against = baselines.pop() if len(baselines) == 1 else f"{report.baseline} on the same model"
    return table_of(f"Against {against}", "recipe|delta|95% interval|d|p|Holm|t|W", rows, note)


def _harness(report: Report) -> Table:
    rows = ((c.label, rate(c.rescued), rate(c.harmed)) for c in report.conditions if c.harmed)
    note = "Rescued: the model's first answer was wrong, and the final one is right. Harmed: the reverse."
    return table_of("From first answer to final", "recipe|rescued|harmed", rows, note)


def _trust(report: Report) -> Table:
    rows = (
        (c.label, rate(c.settled_right), rate(c.rules_hold_right))
        for c in report.conditions
        if c.settled_right or c.rules_hold_right
    )
    note = "Settled: a second route or a check confirmed the answer. Rules hold: only its form was checked."
    return table_of("How often it was right", "recipe|when settled|when rules hold", rows, note)


def _claims(report: Report) -> Table:
    from gemento_tui.experiments.findings import findings_of

    found = findings_of(report.results)
    note = "Ours: the runs that come with the lab." * any(finding.ours for finding in found)
    rows = (line for finding in found for line in finding.lines())
    return table_of("The claims", "source|finding", rows, note, words=2)


def _published(report: Report) -> Table:
    experiment = report.results.experiment
    rows = [
        (
            figure.recipe or "overall",
            figure.figure + (f"; {figure.source}" if figure.source else ""),
            "; ".join(_ours(report, figure.recipe)) or MISSING,
        )
        for figure in (experiment.published if experiment else ())
    ]
    note = experiment.note.strip() if experiment else ""
    note = note or "The study used other models and tasks, so compare directions, not sizes."
    return table_of("Beside the published figures", "recipe|published|here", rows, note, words=3)


def _ours(report: Report, recipe: str | None) -> list[str]:
    if recipe is None:
        return [f"{c.label} {signed(c.delta)}, {c.verdict}" for c in report.comparisons]
    deltas = {c.key: f", {signed(c.delta)} ({c.verdict})" for c in report.comparisons}
    return [
        f"{c.model}: " * (c.label != c.recipe) + _own_figure(c) + deltas.get(c.key, "")
        for c in report.conditions
        if c.recipe == recipe
    ]


def _own_figure(c: Summary) -> str:
    if c.planted:
        caught, alarms = c.planted.caught, c.planted.false_alarms
        return f"caught {caught.count}/{caught.total}, false alarms {alarms.count}/{alarms.total}"
    return f"mean {number(c.mean)}, TSR {number(c.tsr)}"


def _planted(report: Report) -> Table:
    rows = ((c.label, rate(p.caught), rate(p.false_alarms)) for c in report.conditions if (p := c.planted))
    note = "Caught: it named the faulty claim. False alarm: it named a claim when all were sound."
    return table_of("Planted errors", "recipe|caught|false alarms", rows, note)


def _ablation(report: Report) -> Table:
    several = len({share.model for share in report.ablation}) > 1
    rows = (
        (
            f"{s.recipe}: {s.stage}" + f" on {s.model}" * several,
            signed(s.loss),
            span(s.ci, "+z.2f"),
            signed(s.gain),
            percent(s.share),
        )
        for s in report.ablation
    )
    note = (
        "A share is what the stage adds, over the whole gain. Stages overlap, so shares need not sum to 100%."
    )
    return table_of("Each stage's share of the gain", "stage|adds|95% interval|whole gain|share", rows, note)


def _categories(report: Report) -> Table:
    compared = {c.key: c for c in report.comparisons}
    grouped: dict[str, list[tuple[object, ...]]] = {}
    for c in report.conditions:
        for name, scores in c.categories.items():
            rows = grouped.setdefault(name, [])
            delta = _category_delta(compared.get(c.key), name)
            rows.append(("" if rows else name, c.label, scores.tasks, *_scores(scores), delta))
    gains = any(part.supported for c in report.comparisons for part in c.categories.values())
    return table_of(
        "By category",
        "category|recipe|tasks|mean|95% interval|TSR|VTSR|delta",
        (row for rows in grouped.values() for row in rows),
        f"▲ A significant gain: one-sided p ≤ {CATEGORY_ALPHA:g} after the Holm correction." * gains,
        words=2,
    )


def _category_delta(comparison: Comparison | None, name: str) -> str:
    part = comparison.categories.get(name) if comparison else None
    return "▲" * part.supported + number(part.delta, "+z.2f") if part else MISSING


def _verification(report: Report) -> Table:
    rows = (
        (c.label, rate(v.vcr), rate(v.false_alarms), rate(v.repairs))
        for c in report.conditions
        if (v := c.verification)
    )
    note = (
        "VCR: the share of wrong attempts that were caught and retried. False alarms: right "
        "attempts that were failed. Repairs: retries of a defect that came out right."
    )
    return table_of("Verification", "recipe|VCR|false alarms|repairs", rows, note)


def _loops(report: Report) -> Table:
    looped = [(c.label, c.loops) for c in report.conditions if c.loops]
    longest = max((len(loops.scores) for _, loops in looped), default=0)
    shown = sorted({round(i * (longest - 1) / (_LOOPS_SHOWN - 1)) for i in range(_LOOPS_SHOWN)})
    rows = (
        (
            label,
            *(number(loops.scores[i] if i < len(loops.scores) else None) for i in shown),
            *(loops.wrong_to_right, loops.right_to_wrong),
        )
        for label, loops in looped
    )
    columns = "|".join(("recipe", *(str(i + 1) for i in shown), "mended", "broken"))
    note = "A trial that has stopped keeps its score. Mended: flips from wrong to right. Broken: the reverse."
    return table_of("Score by loop", columns, rows, note)


def _after_stages(report: Report) -> Table:
    rows = (
        (c.label, number(a.before), number(a.after), a.wrong_to_right, a.right_to_wrong)
        for c in report.conditions
        if (a := c.after_stages)
    )
    return table_of("The stages after the loop", "recipe|before|after|mended|broken", rows)


def _failures(report: Report) -> Table:
    rows = (
        (c.label, ", ".join(f"{mode} {count:,}" for mode, count in c.failures.items()))
        for c in report.conditions
        if c.failures
    )
    return table_of("Failure modes", "recipe|trials short of full marks", rows, words=2)


def _errors(report: Report) -> Table:
    rows = []
    for c in report.conditions:
        causes = list(c.error_causes.items())
        rows += [(c.label, cause, count) for cause, count in causes[:_ERRORS_SHOWN]]
        if rest := sum(count for _, count in causes[_ERRORS_SHOWN:]):
            rows.append((c.label, "other causes", rest))
    return table_of("Errors, not scored", "recipe|cause|trials", rows, words=2)
