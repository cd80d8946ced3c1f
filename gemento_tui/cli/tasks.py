"""`gemento tasks` and `gemento score`. Neither calls a model."""

from statistics import fmean
from typing import Any

import click

from core.text.strings import counted, shorten, storable
from gemento_tui.cli.bench import task_options, with_bench
from gemento_tui.cli.options import json_option, reading_options, scorer_option, set_options, stack
from gemento_tui.cli.output import console, print_json, print_table, say, tell, warn
from gemento_tui.wiring.workbench import Workbench
from gemento_tui.wording.task_text import how_read, preview, scorer_of
from tasksets.audit import audit_all
from tasksets.case import Case
from tasksets.catalog import builtin_sets

_LEAST_PROMPT_WIDTH = 30
_draw_option = click.option("--draw", "--seed", "draw", type=int, help="Draw other tasks of a built-in set.")
_loading = stack(set_options, _draw_option, scorer_option, reading_options, json_option, with_bench)


@click.command()
@click.argument("name", metavar="[SET]", required=False)
@_loading
def tasks(bench: Workbench, name: str | None, as_json: bool, **flags: Any) -> None:
    if name is None:
        _list_sets(as_json)
        return
    taskset = bench.tasks(name, tell, **task_options(flags))
    audited = list(zip(taskset.cases, audit_all(taskset.cases), strict=True))
    if as_json:
        print_json([_listing(case, problems, taskset.layout) for case, problems in audited])
    else:
        _print_cases(taskset.cases)
    if taskset.layout:
        tell(how_read(taskset))
    for notice in (*taskset.notices, *(f"task {case.id}: {one}" for case, own in audited for one in own)):
        warn(notice)
    tell(_summary(audited))


def _list_sets(as_json: bool) -> None:
    if as_json:
        print_json([{"id": name, "description": text} for name, text in builtin_sets().items()])
    else:
        print_table(("set", "description"), builtin_sets().items())


def _print_cases(cases: tuple[Case, ...]) -> None:
    """One line a task: the prompt gets the width that the other columns leave."""
    heads = ("id", "category", "scorer")
    rows = [(case.id, case.category, scorer_of(case)) for case in cases]
    widths = [max(map(len, column)) + 2 for column in zip(heads, *rows, strict=True)]
    width = max(console().width - sum(widths), _LEAST_PROMPT_WIDTH)
    prompts = ("prompt", *(shorten(case.task.prompt, width) for case in cases))
    # Rich takes seconds over a table of thousands of rows.
    lines = (
        "".join(map(str.ljust, row, widths)) + text for row, text in zip((heads, *rows), prompts, strict=True)
    )
    say("\n".join(lines))


def _listing(case: Case, problems: list[str], layout: str) -> dict[str, object]:
    return {
        "id": case.id,
        "prompt": case.task.prompt,
        "category": case.category,
        "scorer": case.gold.kind,
        "constraints": [rule.describe() for rule in case.task.constraints],
        "documents": [document.name for document in case.task.documents],
        "layout": layout,
        "preview": preview(case.task),
        "audit": problems,
    }


def _summary(audited: list[tuple[Case, list[str]]]) -> str:
    failed = sum(bool(problems) for _, problems in audited)
    judged = sum((case.needs_judge or case.needs_end) and not problems for case, problems in audited)
    counts = {"passed": len(audited) - failed - judged, "failed": failed, "left to a judge or a run": judged}
    outcome = ", ".join(f"{count} {label}" for label, count in counts.items() if count)
    return f"{counted(len(audited), 'task')}. Scorer audit: {outcome}."


@click.command()
@click.argument("reference", metavar="SET:ID")
@click.option("--answer", required=True, help="A bare answer or a whole reply.")
@_loading
def score(bench: Workbench, reference: str, answer: str, as_json: bool, **flags: Any) -> None:
    result = bench.case(reference, tell, **task_options(flags)).score(storable(answer))
    if as_json:
        measures = {name: fmean(values) for name, values in result.measures.items()}
        named = result.model_dump(include={"reason", "failure", "unclear"})
        print_json({"score": result.value, "level": result.level, **named, "measures": measures})
    else:
        word = "unclear" if result.unclear else ("fail", "partial", "full")[result.level]
        say(f"{result.value:.2f} ({word})  {result.reason}")
