"""`gemento report`. It calls no model."""

import gc
import os
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gemento_tui.cli.options import encoding_option, json_option, with_settings

if TYPE_CHECKING:
    from gemento_tui.wiring.settings import Settings

_FILE = click.Path(path_type=Path, dir_okay=False, readable=False)


@click.command()
@click.argument("source", metavar="(BATCH | SCORES.csv)")
@click.option("--baseline", metavar="R", help="The recipe to compare with. [default: the first]")
@click.option("--failures", "list_all", is_flag=True, help="List every failure, not only the first few.")
@click.option("--only", metavar="FILTER", help="List the failures that this finds, as got=spam or is:harmed.")
@click.option("--group", metavar="FIELD", help="Count the failures by mistake, mode, step, got…")
@click.option("--html", type=_FILE, help="Write one page with charts and transcripts.")
@click.option("--csv", type=_FILE, help="Write one row for each trial, or each that --only finds.")
@click.option("--markdown", type=_FILE, help="Write the report as Markdown.")
@encoding_option
@json_option
@with_settings
def report(
    settings: "Settings",
    source: str,
    baseline: str | None,
    list_all: bool,
    only: str | None,
    group: str | None,
    encoding: str | None,
    as_json: bool,
    **files: Path | None,
) -> None:
    """Compare the recipes of a batch, or of a CSV file with the columns task, recipe and score."""
    # Trials and modules live until the exit, so looking them over for garbage only takes time.
    gc.set_threshold(200_000)

    from core.basics.errors import InputError
    from core.report import build_report
    from core.report.failures import GROUPINGS
    from core.text.strings import suggest
    from gemento_tui.cli.output import print_json, tell
    from gemento_tui.reports import print_report
    from gemento_tui.reports.export import write_report
    from gemento_tui.reports.tables import FEW
    from gemento_tui.wiring.workbench import Workbench

    if group is not None and group not in GROUPINGS:
        raise InputError(f"Failures cannot be grouped by '{group}'.", suggest(group, GROUPINGS))
    targets = {kind: path for kind, path in files.items() if path}
    with closing(Workbench(settings)) as bench:
        bench.check_outputs(list(targets.values()), [Path(source)])
        store = None
        if _is_file(source):
            from gemento_tui.reports.score_file import read_scores

            results = read_scores(Path(source), encoding)
        else:
            from gemento_tui.batches.batching import Batching

            store = bench.store
            results = Batching(bench).results(source)
        built = build_report(results, baseline, only or "")
        for kind, path in targets.items():
            write_report(built, kind, path, store)
            tell(f"Wrote {path}.")
    if as_json:
        print_json(built.to_json())
    else:
        print_report(built, len(results.trials) if list_all or only else FEW, group)


def _is_file(source: str) -> bool:
    """A batch's id is letters and digits, so anything else is meant as a path."""
    return bool(source) and (not source.isalnum() or os.path.isfile(source))  # noqa: PTH113  Never raises.
