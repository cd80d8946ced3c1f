"""`gemento experiment`."""

from typing import Any

import click

from gemento_tui.batches.batching import Batching
from gemento_tui.cli.batch_driver import drive, repeats_option, with_batching
from gemento_tui.cli.bench import ready_model
from gemento_tui.cli.output import print_json, print_table, tell, warn
from gemento_tui.experiments.duration import likely_duration
from gemento_tui.experiments.files import (
    builtin_experiments,
    draft_experiment,
    experiment_name,
    load_experiment,
)
from gemento_tui.experiments.findings import findings
from gemento_tui.experiments.reuse import reusable_trials, save_reusing


@click.command()
@click.argument("name", required=False)
@click.option("--small-model", help="For an experiment with two models.  [default: --model]")
@click.option("--large-model", help="For an experiment with two models.  [default: --model]")
@click.option("--small-host", help="The small model's server.  [default: --host]")
@click.option("--large-host", help="The large model's server.  [default: --host]")
@click.option("--both-ways", is_flag=True, help="Also run each condition with the two models swapped.")
@click.option("--fresh", is_flag=True, help="Run every trial, and reuse none from earlier batches.")
@click.option("--reuse", is_flag=True, help="Reuse trials even where the server tells no digest.")
@click.option("--show", is_flag=True, help="Run nothing: show the claims beside your latest results.")
@repeats_option
@with_batching
async def experiment(batching: Batching, name: str | None, **flags: Any) -> int:
    if flags["show"]:
        _show(batching, name, flags["as_json"])
    elif name is None:
        _list(flags["as_json"])
    else:
        load_experiment(name)  # A wrong name is reported before any server is sought.
        await ready_model(batching.bench)
        draft = await draft_experiment(batching, name, flags, warn)
        reused = {} if flags["fresh"] else await reusable_trials(batching, draft, trust_names=flags["reuse"])
        advice = " --fresh runs those again." if reused else " --limit N takes fewer tasks."
        tell(likely_duration(batching.store, draft, flags["jobs"], reused) + advice)
        return await drive(batching, await save_reusing(batching, draft, reused), flags)
    return 0


def _show(batching: Batching, reference: str | None, as_json: bool) -> None:
    asked = {experiment_name(reference): load_experiment(reference)} if reference else builtin_experiments()
    runs = [
        (info.id, notes)
        for info in batching.store.listing()
        if info.scored and (notes := info.plan.experiment)
    ]
    found = []
    for name, one in asked.items():
        own = (
            batching.store.results(key)
            for key, notes in runs
            if (notes.name, notes.claims) == (name, one.claims)
        )
        found += [(name, finding) for finding in findings(name, one.claims, next(own, None))]
    if as_json:
        print_json([{"experiment": name, **finding.to_json()} for name, finding in found])
    else:
        rows = [
            (name * (whose == "claim"), whose, text)
            for name, finding in found
            for whose, text in finding.lines()
        ]
        print_table(("experiment", "", ""), rows)


def _list(as_json: bool) -> None:
    rows = [(name, one.tasks, one.question) for name, one in builtin_experiments().items()]
    if as_json:
        print_json([dict(zip(("id", "tasks", "question"), row, strict=True)) for row in rows])
    else:
        print_table(("experiment", "tasks", "question"), rows)
