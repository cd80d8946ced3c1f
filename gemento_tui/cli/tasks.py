"""`gemento tasks` and `gemento score`. Neither calls a model."""

import gc
from typing import TYPE_CHECKING, Any

import click

from gemento_tui.cli.options import (
    json_option,
    reading_of,
    reading_options,
    set_options,
    stack,
    with_settings,
)

if TYPE_CHECKING:
    from gemento_tui.wiring.settings import Settings
    from tasksets.case import Case

_LEAST_PROMPT_WIDTH = 30
_load_options = stack(
    set_options,
    click.option("--draw", "--seed", "seed", type=int, help="Draw other tasks of a built-in set."),
    click.option("--scorer", help="Score a task file with this scorer, such as exact or lenient."),
    reading_options,
)
_DRAWING = ("split", "difficulty", "length", "count", "seed", "scorer")


@click.command()
@click.argument("name", metavar="[SET]", required=False)
@_load_options
@json_option
@with_settings
def tasks(name: str | None, as_json: bool, settings: "Settings", **flags: Any) -> None:
    """List the task sets. With SET, a name or a file, validate it, audit it and list its tasks."""
    from gemento_tui.cli.output import print_json, tell
    from gemento_tui.wiring.workbench import Workbench
    from gemento_tui.wording.task_text import how_read
    from tasksets.audit import audit_all

    if name is None:
        _list_sets(as_json)
        return
    gc.set_threshold(200_000)  # The tasks live until the exit.
    taskset = Workbench(settings).tasks(
        name, tell, reading_of(flags), **{key: flags[key] for key in _DRAWING}
    )
    audited = list(zip(taskset.cases, audit_all(taskset.cases), strict=True))
    if as_json:
        print_json([_listing(case, problems, taskset.layout) for case, problems in audited])
    else:
        _print_cases(taskset.cases)
    if taskset.layout:
        tell(how_read(taskset))
    for notice in taskset.notices:
        tell(f"Warning: {notice}")
    for case, problems in audited:
        for problem in problems:
            tell(f"Warning: task {case.id}: {problem}")
    tell(_summary(audited))


def _list_sets(as_json: bool) -> None:
    from gemento_tui.cli.output import print_json, print_table
    from tasksets.catalog import builtin_sets

    if as_json:
        print_json([{"id": name, "description": text} for name, text in builtin_sets().items()])
    else:
        print_table(("set", "description"), builtin_sets().items())


def _print_cases(cases: tuple["Case", ...]) -> None:
    """One line a task: the prompt gets the width that the other columns leave."""
    from core.text.strings import shorten
    from gemento_tui.cli.output import console, say
    from gemento_tui.wording.task_text import scorer_of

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


def _listing(case: "Case", problems: list[str], layout: str) -> dict[str, object]:
    from gemento_tui.wording.task_text import preview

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


def _summary(audited: list[tuple["Case", list[str]]]) -> str:
    from core.text.strings import counted

    failed = sum(bool(problems) for _, problems in audited)
    judged = sum((case.needs_judge or case.needs_end) and not problems for case, problems in audited)
    counts = {"passed": len(audited) - failed - judged, "failed": failed, "left to a judge or a run": judged}
    outcome = ", ".join(f"{count} {label}" for label, count in counts.items() if count)
    return f"{counted(len(audited), 'task')}. Scorer audit: {outcome}."


@click.command()
@click.argument("reference", metavar="SET:ID")
@click.option("--answer", required=True, help="A bare answer or a whole reply.")
@_load_options
@json_option
@with_settings
def score(reference: str, answer: str, as_json: bool, settings: "Settings", **flags: Any) -> None:
    """Score one answer to one task, with no model."""
    from statistics import fmean

    from core.text.strings import storable
    from gemento_tui.cli.output import print_json, say, tell
    from gemento_tui.wiring.workbench import Workbench

    case = Workbench(settings).case(
        reference, tell, reading_of(flags), **{key: flags[key] for key in _DRAWING}
    )
    result = case.score(storable(answer))
    if as_json:
        measures = {name: fmean(values) for name, values in result.measures.items()}
        named = result.model_dump(include={"reason", "failure", "unclear"})
        print_json({"score": result.value, "level": result.level, **named, "measures": measures})
    else:
        word = "unclear" if result.unclear else ("fail", "partial", "full")[result.level]
        say(f"{result.value:.2f} ({word})  {result.reason}")
