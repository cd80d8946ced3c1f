"""`gemento review`."""

import sys
from typing import TYPE_CHECKING

import click

from gemento_tui.cli.options import json_option, with_settings

if TYPE_CHECKING:
    from gemento_tui.batches.reviewing import Doubt, Review
    from gemento_tui.wiring.settings import Settings

_CHOICES = {"y": "y", "yes": "y", "n": "n", "no": "n", "s": "s", "skip": "s", "q": "q", "quit": "q"}


@click.command()
@click.argument("batch")
@click.option("--judge", metavar="MODEL", help="Have this model decide, instead of asking you.")
@click.option("--again", is_flag=True, help="Also take up the replies that were decided before.")
@json_option
@with_settings
def review(settings: "Settings", batch: str, judge: str | None, again: bool, as_json: bool) -> None:
    """Decide the unclear replies of a batch, and show its report."""
    import asyncio
    from contextlib import closing

    from core.batch.store import Batches
    from core.text.strings import counted
    from gemento_tui.batches.reviewing import Review
    from gemento_tui.cli.batch_driver import print_results
    from gemento_tui.cli.output import tell
    from gemento_tui.wiring.workbench import Workbench

    async def by_model(model: str) -> None:
        async with Workbench(settings) as bench:
            work = Review(bench, batch)
            doubts = work.doubts(again=again)
            for number, doubt in enumerate(doubts, start=1):
                await work.judge(doubt, model)
                tell(f"[{number}/{len(doubts)}] Task {doubt.trial.task} is decided.")

    if judge:
        asyncio.run(by_model(judge))
    with closing(Workbench(settings)) as bench:
        work = Review(bench, batch)
        if not judge:
            _ask(work, work.doubts(again=again))
        tell(f"{counted(len(work.doubts()), 'unclear answer')} left.")
        print_results(Batches(bench.store.db).results(work.batch), as_json)


def _ask(work: "Review", doubts: list["Doubt"]) -> None:
    """Each decision is stored at once, so stopping loses nothing."""
    from gemento_tui.cli.output import tell

    for number, doubt in enumerate(doubts, start=1):
        tell("".join(f"\n{heading}:\n{text}\n" for heading, text in doubt.sections()))
        choice = None
        while choice is None:
            click.echo(
                f"[{number}/{len(doubts)}] Is it right? y yes, n no, s skip, q quit: ", nl=False, err=True
            )
            # The end of the input quits.
            choice = _CHOICES.get((sys.stdin.readline() or "q").strip().lower())
        if choice == "q":
            tell("\nTo have a model decide the rest, add --judge MODEL.")
            return
        if choice != "s":
            work.decide(doubt, right=choice == "y")
