"""Storing our own runs in the package, and writing their table into the docs. Run it in a checkout:

python -m gemento_tui.experiments.publish [BATCH]... [--db FILE]
"""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import click

from core.basics.errors import GementoError, InputError
from core.basics.files import write_text
from core.batch.results import BatchResults
from core.batch.store import Batches
from core.report import build_report
from core.text.strings import counted
from gemento_tui.experiments import findings
from gemento_tui.experiments.files import builtin_experiments
from gemento_tui.reports.score_file import scores_csv
from gemento_tui.wiring.settings import load_settings
from gemento_tui.wiring.workbench import Workbench

PAGE = Path(__file__).parents[2] / "docs" / "results.md"
_TABLE = re.compile(r"(?s)(?<=<!-- claims -->\n).*?(?=<!-- /claims -->)")


def store_scores(batch: BatchResults) -> int:
    """Of a stopped batch, the tasks that every condition has ended are stored. Returns how many."""
    notes = batch.experiment
    builtin = builtin_experiments().get(notes.name) if notes else None
    if not (notes and builtin and notes.claims == builtin.claims):
        raise InputError(f"Batch {batch.id} is not a run of a built-in experiment as it is today.")
    unfinished = {trial.task for trial in batch.trials if trial.state in ("pending", "running")}
    # Replies would give away the answers of held-out tasks, and errors may name this machine's files.
    # Times tell of the machine and of what else it was doing.
    trials = tuple(
        replace(trial, answer=None, session=None, seconds=0, error=trial.error and "error")
        for trial in batch.trials
        if trial.task not in unfinished
    )
    if not any(trial.state == "scored" for trial in trials):
        raise InputError(f"Batch {batch.id} has no whole task yet.", f"gemento batch --resume {batch.id}")
    report = build_report(batch)
    run = {key: value for key, value in (report.run_json() or {}).items() if key != "recipes"}
    findings.SCORES.mkdir(exist_ok=True)
    path = findings.SCORES / f"{notes.name}.csv"
    write_text(path, scores_csv(replace(batch, trials=trials), report.baseline))
    write_text(path.with_suffix(".json"), json.dumps(run, indent=2) + "\n")
    return len({trial.task for trial in trials})


def with_table(page: str) -> str:
    """The page with what the stored scores give between its two marks."""
    if not _TABLE.search(page):
        raise InputError("The page has no lines <!-- claims --> and <!-- /claims -->.")
    return _TABLE.sub(lambda _: "\n".join((*_table(), *_commands(), "")), page)


def _table() -> Iterator[str]:
    yield "| Experiment | Claim | The study's figure | Ours | Verdict |"
    yield "|---|---|---|---|---|"
    for name, experiment in builtin_experiments().items():
        for claim, ours, _ in findings.findings(name, experiment.claims, None):
            results = [(one.figures, f"`{one.comparison.verdict}`") for one in ours]
            for result in results or [("no stored run", "")]:
                yield f"| {' | '.join((f'`{name}`', claim.text, claim.study, *result))} |"


def _commands() -> list[str]:
    commands = [json.loads(path.read_bytes())["command"] for path in sorted(findings.SCORES.glob("*.json"))]
    return ["", "```sh", *commands, "```"] if commands else []


@click.command()
@click.argument("batches", metavar="[BATCH]...", nargs=-1)
@click.option("--db", type=click.Path(path_type=Path), help="The database that holds them.")
def publish(batches: tuple[str, ...], db: Path | None) -> None:
    """Store the scores of these runs of built-in experiments, and rewrite the table in docs/results.md."""
    if not PAGE.is_file():
        raise click.ClickException(f"There is no {PAGE}. Run this in a checkout.")
    try:
        with closing(Workbench(load_settings(db=db))) as bench:
            for reference in batches:
                batch = Batches(bench.store.db).results(reference)
                click.echo(
                    f"{batch.title}: stored {store_scores(batch)} of {counted(len(batch.tasks), 'task')}."
                )
        write_text(PAGE, with_table(PAGE.read_text(encoding="utf-8")))
    except GementoError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    publish()
