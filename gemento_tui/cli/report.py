"""`gemento report` and `gemento review`."""

import os
import sys
from collections.abc import Awaitable
from pathlib import Path
from typing import Any

import click

from core.basics.errors import InputError
from core.report import build_report
from core.report.failures import GROUPINGS
from core.text.strings import counted, suggest
from gemento_tui.batches.diagnosis import diagnosed
from gemento_tui.batches.reviewing import Doubt, Review
from gemento_tui.cli.batch_driver import print_results
from gemento_tui.cli.bench import with_bench
from gemento_tui.cli.options import encoding_option, json_option, stack
from gemento_tui.cli.output import print_json, tell
from gemento_tui.reports import print_report
from gemento_tui.reports.export import write_report
from gemento_tui.reports.score_file import read_scores
from gemento_tui.reports.tables import FEW
from gemento_tui.wiring.workbench import Workbench

_FILE = click.Path(path_type=Path, dir_okay=False, readable=False)
_CHOICES = {"y": "y", "yes": "y", "n": "n", "no": "n", "s": "s", "skip": "s", "q": "q", "quit": "q"}


@click.command()
@click.argument("source", metavar="(BATCH | SCORES.csv)")
@click.option("--baseline", metavar="R", help="The recipe to compare with. [default: the first]")
@click.option("--failures", is_flag=True, help="List every failure, not only the first few.")
@click.option("--only", metavar="FILTER", help="List the failures that this finds, as got=spam or is:harmed.")
@click.option("--group", metavar="FIELD", help="Count the failures by mistake, mode, step, got…")
@click.option("--html", type=_FILE, help="Write one page with charts and transcripts.")
@click.option("--csv", type=_FILE, help="Write one row for each trial, or each that --only finds.")
@click.option("--markdown", type=_FILE, help="Write the report as Markdown.")
@stack(encoding_option, json_option, with_bench)
def report(bench: Workbench, source: str, only: str | None, group: str | None, **flags: Any) -> None:
    if group is not None and group not in GROUPINGS:
        raise InputError(f"Failures cannot be grouped by '{group}'.", suggest(group, GROUPINGS))
    targets = {kind: flags[kind] for kind in ("html", "csv", "markdown") if flags[kind]}
    bench.check_outputs(list(targets.values()), [Path(source)])
    # A batch's id is letters and digits, so anything else is meant as a path.
    is_file = source and (not source.isalnum() or os.path.isfile(source))  # noqa: PTH113  Never raises.
    store = None if is_file else bench.store
    results = diagnosed(store, source) if store else read_scores(Path(source), flags["encoding"])
    built = build_report(results, flags["baseline"], only or "")
    for kind, path in targets.items():
        write_report(built, kind, path, store)
        tell(f"Wrote {path}.")
    if flags["as_json"]:
        print_json(built.to_json())
    else:
        print_report(built, len(results.trials) if flags["failures"] or only else FEW, group)


@click.command()
@click.argument("batch")
@click.option("--judge", metavar="MODEL", help="Have this model decide, instead of asking you.")
@click.option("--again", is_flag=True, help="Also take up the replies that were decided before.")
@stack(json_option, with_bench)
def review(bench: Workbench, batch: str, judge: str | None, again: bool, as_json: bool) -> Awaitable[int]:
    work = Review(bench, batch)
    doubts = work.doubts(again=again)
    if not judge:
        _ask(work, doubts)

    async def finish() -> int:
        if judge:
            for number, doubt in enumerate(doubts, start=1):
                await work.judge(doubt, judge)
                tell(f"[{number}/{len(doubts)}] Task {doubt.trial.task} is decided.")
        tell(f"{counted(len(work.doubts()), 'unclear answer')} left.")
        print_results(diagnosed(bench.store, work.batch), as_json)
        return 0

    return finish()


def _ask(work: Review, doubts: list[Doubt]) -> None:
    """Each decision is stored at once, so stopping loses nothing."""
    for number, doubt in enumerate(doubts, start=1):
        tell("".join(f"\n{heading}:\n{text}\n" for heading, text in doubt.sections()))
        question, choice = f"[{number}/{len(doubts)}] Is it right? y yes, n no, s skip, q quit: ", None
        while choice is None:
            click.echo(question, nl=False, err=True)
            choice = _CHOICES.get((sys.stdin.readline() or "q").strip().lower())  # The end of input quits.
        if choice == "q":
            tell("\nTo have a model decide the rest, add --judge MODEL.")
            return
        if choice != "s":
            work.decide(doubt, right=choice == "y")
