"""Rewrites the docs' table of claims, between `<!-- claims -->` and `<!-- /claims -->`, from stored scores.

python -m tests.docs.generate [BATCH]... [--db FILE]
"""

import json
import re
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import click

from core.basics.errors import InputError
from core.basics.files import write_text
from core.batch.store import Batches
from core.report import build_report
from core.store.database import Database
from gemento_tui.experiments import findings
from gemento_tui.experiments.files import builtin_experiments
from gemento_tui.reports.score_file import scores_csv
from gemento_tui.wiring.settings import load_settings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
_CLAIMS = re.compile(r"(?s)(?<=<!-- claims -->\n).*?(?=<!-- /claims -->)")


def store_scores(batch):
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


def claims_table():
    rows = [
        (f"`{name}`: {claim.text}", claim.study, result.figures, f"`{result.comparison.verdict}`")
        for name, experiment in builtin_experiments().items()
        for claim, ours, _ in findings.findings(name, experiment.claims, None)
        for result in ours
    ]
    heads = ("Claim", "The study", "Ours", "Verdict")
    return "".join(f"| {' | '.join(row)} |\n" for row in (heads, ["---"] * len(heads), *rows))


def with_tables(page):
    return _CLAIMS.sub(lambda _: claims_table(), page)


@click.command()
@click.argument("batches", metavar="[BATCH]...", nargs=-1)
@click.option("--db", type=click.Path(path_type=Path), help="The database that holds them.")
def generate(batches, db):
    """Store the scores of these runs of built-in experiments in the package, and rewrite the table."""
    for reference in batches:
        with closing(Database(load_settings(db=db).db)) as database:
            print(f"{reference}: stored {store_scores(Batches(database).results(reference))} tasks.")
    for page in PAGES:
        if (new := with_tables(old := page.read_text(encoding="utf-8"))) != old:
            write_text(page, new)


if __name__ == "__main__":
    generate()
