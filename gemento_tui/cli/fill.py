"""`gemento fill`."""

import asyncio
import gc
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import click
from rich.text import Text

from core.basics.errors import GementoError, InputError
from core.basics.files import at_home, write_text
from gemento_tui.cli.bench import ready_model, with_bench
from gemento_tui.cli.embeddings import offer_embeddings
from gemento_tui.cli.options import (
    Flags,
    encoding_option,
    json_option,
    quiet_option,
    refuse_flags,
    repeatable,
    resume_command,
)
from gemento_tui.cli.output import INTERRUPTED, console, print_json, say, tell
from gemento_tui.fill.creating import Request, create
from gemento_tui.fill.filling import Filling, Progress
from gemento_tui.wiring.embedder import embedder_of
from gemento_tui.wiring.workbench import Workbench

_LOG_SECONDS = 10


@click.command()
@click.argument("rows", required=False)
@click.option("--into", metavar="COLUMN", help="The column to fill. Its filled cells are the examples.")
@click.option(
    "--out", "-o", metavar="FILE", help="Where to save: .csv, .tsv, .xlsx, .jsonl, .json, .parquet."
)
@click.option("--template", help="Each row's prompt, as in 'In French: {{ title }}'.  [default: its cells]")
@repeatable("--label", "labels", help="One of the allowed values.")
@click.option(
    "--labels", "label_file", metavar="FILE", help="The labels, one a line, as 'name: description'."
)
@click.option("--free-text", is_flag=True, help="Allow any value, though the given cells look like labels.")
@click.option("--schema", "answer_schema", help="A JSON Schema file. Each property becomes a column.")
@click.option("--recipe", help="A name or TOML file. With another, every row goes to it.  [default: fill]")
@repeatable("--set", "overrides", metavar="KEY=VALUE", help="A setting of the recipe.")
@click.option("--no-model", is_flag=True, help="Let the classifier take every row.")
@click.option("--sheet", help="Which sheet of a workbook.")
@encoding_option
@click.option("--limit", type=click.IntRange(1), help="Fill only the first N empty rows.")
@click.option("--jobs", type=click.IntRange(1, 256), help="Rows at once.  [default: 1]")
@click.option("--resume", metavar="BATCH", help="Go on with a fill, and try its errors again.")
@click.option("--write", is_flag=True, help="With --resume: only save what there is, even while it runs.")
@click.option("--save-recipe", metavar="FILE", help="Save the labels and examples as a recipe, for `serve`.")
@click.option("--yes", "-y", is_flag=True, help="Download the embedding model without asking.")
@quiet_option
@json_option
@with_bench
async def fill(bench: Workbench, **flags: Any) -> int:
    gc.set_threshold(5_000)  # The commands' usual threshold lets a long run's garbage pile up.
    return await _drive(await _open(bench, flags), flags)


async def _open(bench: Workbench, flags: Flags) -> Filling:
    asked = {name: flags[name] for name in Request.model_fields if flags[name]}
    if flags["save_recipe"]:
        files = [at_home(name) for name in (flags["save_recipe"], flags["out"], flags["rows"]) if name]
        bench.check_outputs(files[:1], files[1:])
    if flags["resume"] is None:
        if not {"rows", "into", "out"} <= asked.keys() or flags["write"]:
            raise InputError(
                "Give a file with --into and -o, or else --resume.",
                "For example: gemento fill tickets.csv --into team --label bug --label other -o out.csv",
            )
        return await create(bench, Request(**asked), lambda: ready_model(bench), tell)
    refuse_flags(Request.model_fields.keys() - {"rows", "out", "limit"}, "fill")
    filling = Filling(bench, flags["resume"])
    changes: dict[str, Any] = {"source": str(at_home(asked["rows"]).absolute())} if "rows" in asked else {}
    if "out" in asked and (out := str(at_home(asked["out"]).absolute())) != filling.job.out:
        changes |= {"out": out, "written": ""}
    # After a try of a few rows come the rest.
    if not flags["write"] and (filling.job.done or flags["limit"]):
        changes["limit"] = flags["limit"]
    await filling.revise(changes)
    return filling


async def _drive(filling: Filling, flags: Flags) -> int:
    if flags["save_recipe"]:
        filling.check_savable()
    again = resume_command("fill", filling.id)
    tell(f"Batch {filling.id}: filling {filling.job.into} from {', '.join(filling.rows.read)}.")
    if filling.compares:
        _offer_embeddings(filling.bench, yes=flags["yes"])
    code = 0
    try:
        with _showing(quiet=flags["quiet"]) as show:
            await (filling.learn() if flags["write"] else filling.run(show, flags["jobs"]))
    except asyncio.CancelledError:
        tell(f"Paused. Go on with: {again}")
        if not hasattr(filling, "guesses"):
            return INTERRUPTED
        code = INTERRUPTED
    summary = filling.write()
    if flags["save_recipe"]:
        write_text(at_home(flags["save_recipe"]), filling.as_recipe())
    if errors := [trial.problem for trial in filling.trials.values() if trial.state == "error"]:
        tell(f"Calls that ended in an error: {len(errors):,}. {errors[0]}\nTry them again: {again}")
    elif summary.left and not code:
        tell(f"Fill the rest with: {again}")
    lines = [*filling.describe(summary), f"Saved {filling.job.out}. Check it with: gemento open {filling.id}"]
    (tell if flags["as_json"] else say)("\n".join(lines))
    if flags["as_json"]:
        print_json(asdict(summary) | {"out": filling.job.out})
    return code or int(bool(errors) and not flags["write"])


def _offer_embeddings(bench: Workbench, *, yes: bool) -> None:
    try:
        offer_embeddings(embedder_of(bench.runtime), yes=yes)
    except GementoError as error:
        tell(str(error))
    if lack := bench.registry.embedder.lack:
        tell(lack)


@contextmanager
def _showing(*, quiet: bool) -> Iterator[Callable[[Progress], None]]:
    """One changing line at a terminal, and a line now and then in a log."""
    screen, stage, told = console(stderr=True), "", 0.0

    def log(progress: Progress) -> None:
        nonlocal stage, told
        if not quiet and (progress.stage != stage or time.monotonic() > told + _LOG_SECONDS):
            stage, told = progress.stage, time.monotonic()
            tell(str(progress))

    if quiet or not screen.is_terminal:
        yield log
    else:
        with screen.status("", refresh_per_second=4) as status:
            yield lambda progress: status.update(Text(str(progress)))
