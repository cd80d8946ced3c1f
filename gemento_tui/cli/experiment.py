"""`gemento experiment`."""

from typing import TYPE_CHECKING, Any

import click

from gemento_tui.cli.batch_driver import batch_options, drive, repeats_option, warn, with_batching
from gemento_tui.cli.options import stack

if TYPE_CHECKING:
    from gemento_tui.batching import Batching


@click.command()
@click.argument("name", required=False)
@click.option("--small-model", help="For an experiment with two models.  [default: --model]")
@click.option("--large-model", help="For an experiment with two models.  [default: --model]")
@stack(repeats_option, batch_options)
def experiment(name: str | None, **flags: Any) -> int:
    """List the studies' experiments. With NAME, or the path of a TOML file, run one."""
    if name is None:
        _list(flags["as_json"])
        return 0

    async def run(batching: "Batching") -> int:
        from gemento_tui.cli.driver import ready_model
        from gemento_tui.cli.output import tell
        from gemento_tui.experiments.duration import likely_duration
        from gemento_tui.experiments.files import draft_experiment, load_experiment

        load_experiment(name)  # A wrong name is reported before any server is sought.
        await ready_model(batching.bench)
        draft = await draft_experiment(batching, name, flags, warn)
        tell(likely_duration(batching.store, draft, flags["jobs"]) + " --limit N takes fewer tasks.")
        return await drive(batching, await batching.save(draft), flags)

    return with_batching(flags, run)


def _list(as_json: bool) -> None:
    from gemento_tui.cli.output import print_json, print_table
    from gemento_tui.experiments.files import builtin_experiments

    rows = [(name, one.tasks, one.question) for name, one in builtin_experiments().items()]
    if as_json:
        print_json([dict(zip(("id", "tasks", "question"), row, strict=True)) for row in rows])
    else:
        print_table(("experiment", "tasks", "question"), rows)
