"""`gemento tune`."""

import asyncio
from typing import Any

import click

from core.basics.errors import InputError
from gemento_tui.batches.batching import Batching
from gemento_tui.cli import batch_driver
from gemento_tui.cli.batch_progress import showing_progress
from gemento_tui.cli.options import PATH, Flags, repeatable, scorer_option
from gemento_tui.cli.output import print_json, print_table, say, tell, warn
from gemento_tui.reports import print_report
from gemento_tui.tuning.learning.learner import describe
from gemento_tui.tuning.tune import USUAL_MINUTES, Tuned, Tuner, create_race

_FIGURES = ("tasks", "mean", "tokens", "seconds")


@click.command()
@click.argument("tasks", metavar="[SET]", required=False)
@click.option("--minutes", type=float, help="The time budget.  [default: 30]")
@repeatable("--recipe", "recipes", help="Race these, not the usual ones.")
@click.option(
    "--learn",
    type=click.Choice(("both", "instructions", "examples", "nothing")),
    help="What to learn after the race.  [default: both]",
)
@click.option("--teacher", metavar="MODEL", help="The model that writes instructions.  [default: --model]")
@click.option("--teacher-host", metavar="HOST", help="The teacher's server.  [default: --host]")
@click.option("--out", type=PATH, help="The winner's file.  [default: tuned-1.toml]")
@click.option("--resume", metavar="BATCH", help="Go on with a race.")
@scorer_option
@batch_driver.with_batching
async def tune(batching: Batching, **flags: Any) -> int:
    if flags["resume"] is not None:
        batch_driver.refuse_changes()
        if flags["learn"] or flags["teacher"] or flags["teacher_host"]:
            raise InputError("A stored race keeps its own --learn and teacher.", "Leave them out.")
        return await race(batching, batch_driver.to_resume(batching, flags["resume"], flags).id, flags)
    if not flags["tasks"]:
        raise InputError("Give a task set, or --resume.", "For example: gemento tune arithmetic --minutes 20")
    minutes = USUAL_MINUTES if flags["minutes"] is None else flags["minutes"]
    request = await batch_driver.request_of(batching, flags)
    return await race(
        batching, await create_race(batching, request, minutes, flags["out"], warn, flags), flags
    )


async def race(batching: Batching, key: str, flags: Flags) -> int:
    """Run a stored race with progress, print what it found and return the exit code."""
    tell(f"Batch {key}: {batching.store.find(key).title}")
    try:
        with showing_progress(batching.store, quiet=flags["quiet"]) as progress:
            tuner = Tuner(batching, key, progress, hosts=flags["hosts"], jobs=flags["jobs"])
            tuned = await tuner.run(flags.get("minutes"))
    except asyncio.CancelledError:
        return batch_driver.paused(key, flags)
    if flags["as_json"]:
        print_json(_document(key, tuned))
    else:
        _print(tuned)
    return batch_driver.exit_code(tuned.confirmation.results) if tuned.confirmation else 0


def _document(key: str, tuned: Tuned) -> dict[str, object]:
    return {
        "batch": key,
        "winner": tuned.winner.name,
        "beats_raw": tuned.beats_raw,
        "conclusion": tuned.conclusion,
        "file": tuned.path,
        "race": [
            {"recipe": s.condition.name, **{key: getattr(s, key) for key in _FIGURES}}
            for s in tuned.standings
            if s.tasks
        ],
        "learning": [
            {"recipe": f"learned-{number}", **proposal.model_dump(exclude={"parent", "condition"})}
            for number, proposal in enumerate(tuned.proposals, 1)
        ],
        "diff": tuned.diff,
        "confirmation": tuned.confirmation and tuned.confirmation.to_json(),
    }


def _print(tuned: Tuned) -> None:
    say("The race: score against cost. Recipes that left early ran fewer tasks.")
    rows = [
        (s.condition.name, s.tasks, f"{s.mean:.2f}", f"{s.tokens:,.0f}", f"{s.seconds:.1f}")
        for s in sorted(tuned.standings, key=lambda one: -one.tasks)
        if s.tasks
    ]
    print_table(("recipe", "tasks", "score", "tokens", "seconds"), rows)
    if tuned.proposals:
        say("\nLearning: each proposal against the best before it.")
        print_table(
            ("recipe", "result"), ((f"learned-{n}", describe(p)) for n, p in enumerate(tuned.proposals, 1))
        )
    if tuned.confirmation:
        say("")
        print_report(tuned.confirmation)
    if tuned.diff:
        say(f"\n{tuned.diff}")
    say(f"\n{tuned.conclusion}\nWrote {tuned.winner.name} to {tuned.path}")
