"""`gemento batch`."""

from typing import TYPE_CHECKING, Any

import click

from gemento_tui.cli.batch_driver import (
    Flags,
    batch_options,
    drive,
    print_results,
    refuse_changes,
    repeats_option,
    request_of,
    scorer_option,
    to_resume,
    warn,
    with_batching,
)
from gemento_tui.cli.options import stack

if TYPE_CHECKING:
    from gemento_tui.batches.batching import Batching

_ACTIONS = ("resume", "retry_errors", "rerun", "rest", "rescore", "delete", "list_all")
_DRAWING = (
    "tasks",
    "split",
    "difficulty",
    "length",
    "count",
    "draw",
    "scorer",
    "columns",
    "template",
    "encoding",
    "locale",
)


@click.command()
@click.argument("tasks", metavar="[SET]", required=False)
@click.option(
    "--recipe", "recipes", multiple=True, help="A name or TOML file, as abc or abc:loops=2. Repeatable."
)
@click.option(
    "--wording",
    "wordings",
    multiple=True,
    metavar="[ROLE.]NAME=PROMPT",
    help="Also run each recipe with this prompt. Repeatable.",
)
@click.option("--baseline", help="The recipe to compare with.  [default: the first]")
@stack(repeats_option, scorer_option, batch_options)
@click.option("--resume", metavar="BATCH", help="Go on with a batch, and try its errors again.")
@click.option("--retry-errors", metavar="BATCH", help="Run only the trials that ended in an error.")
@click.option("--rerun", metavar="BATCH", help="Try --recipe or --wording on the tasks that failed there.")
@click.option("--only", metavar="FILTER", help="With --rerun: the tasks that this finds, as is:invented.")
@click.option("--rest", metavar="BATCH", help="Run a rerun's recipe on the other tasks, for a verdict.")
@click.option("--rescore", metavar="BATCH", help="Score the stored answers again; with SET, by its answers.")
@click.option("--delete", metavar="BATCH", help="Delete a batch and its trials.")
@click.option("--list", "list_all", is_flag=True, help="List the batches.")
def batch(**flags: Any) -> int:
    """Run every task of SET through every recipe on every model, and compare them."""
    from core.basics.errors import InputError
    from gemento_tui.batches.batching import SHARED

    actions = [name for name in _ACTIONS if flags[name] not in (None, False)]
    if len(actions) > 1 or not (actions or flags["tasks"]):
        raise InputError(
            "Give a task set, or one of --resume, --retry-errors, --rerun, --rest, --rescore, --delete "
            "and --list.",
            "For example: gemento batch quick --recipe raw --recipe abc-tools",
        )
    if flags["only"] is not None and actions != ["rerun"]:
        raise InputError("--only is for --rerun.", "To take fewer tasks of a set, use --limit.")
    allowed: dict[str, tuple[str, ...]] = {
        "rescore": _DRAWING if flags["tasks"] else (),
        "rerun": ("recipes", "wordings", *SHARED),
        "rest": ("recipes",),
    }
    if actions:
        refuse_changes(flags, allowed.get(actions[0], ()))
    return with_batching(flags, lambda batching: _act(batching, flags))


async def _act(batching: "Batching", flags: Flags) -> int:
    from gemento_tui.batches.batching import Request
    from gemento_tui.cli.output import print_json, tell
    from gemento_tui.cli.tune import race

    if flags["list_all"]:
        _list(batching, flags["as_json"])
    elif flags["delete"] is not None:
        info = batching.store.find(flags["delete"])
        batching.store.delete(info.id)
        tell(f"Deleted batch {info.id} and its {info.trials} trials.")
        if flags["as_json"]:
            print_json({"batch": info.id})
    elif flags["rescore"] is not None:
        draw = batching.store.find(flags["rescore"]).plan.draw
        as_before = {name: flags[name] or draw.get(name) for name in ("encoding", "locale")}
        cases = batching.cases(Request.of(flags | as_before), warn) if flags["tasks"] else ()
        tell(f"Scores changed: {batching.rescore(flags['rescore'], cases)}.")
        print_results(batching.results(flags["rescore"]), flags["as_json"])
    elif flags["rerun"] is not None or flags["rest"] is not None:
        from gemento_tui.cli.batch_rerun import rerun

        return await rerun(batching, flags)
    elif flags["tasks"]:
        return await drive(batching, await batching.create(await request_of(batching, flags), warn), flags)
    else:
        info = to_resume(batching, flags["resume"] or flags["retry_errors"] or "", flags)
        return await (race if info.plan.tuning else drive)(batching, info.id, flags)
    return 0


def _list(batching: "Batching", as_json: bool) -> None:
    from gemento_tui.cli.output import print_json, print_table

    names = ("id", "created_at", "status", "trials", "scored", "errors", "title")
    rows = [{name: getattr(info, name) for name in names} for info in batching.store.listing()]
    if as_json:
        print_json(rows)
    else:
        heads = ("batch", "created", *names[2:])
        print_table(heads, [[*(row | {"created_at": row["created_at"][:10]}).values()] for row in rows])
