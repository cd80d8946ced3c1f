"""`gemento sessions`."""

from contextlib import closing

import click

from core.store.database import Database
from core.store.listing import overview
from core.text.strings import counted, shorten
from gemento_tui.cli.options import json_option, with_settings
from gemento_tui.cli.output import print_json, print_table, tell
from gemento_tui.wiring.settings import Settings


@click.command()
@click.option("--search", default="", help="Words that must occur in the prompt or a transcript.")
@click.option("--status", type=click.Choice(["paused", "finished", "failed"]))
@click.option("--batch", help="Only the trials of this batch.")
@click.option("--limit", type=click.IntRange(1, 10**9), help="Only the newest.")
@json_option
@with_settings
def sessions(
    settings: Settings, search: str, status: str | None, batch: str | None, limit: int | None, as_json: bool
) -> None:
    with closing(Database(settings.db)) as database:
        if batch or as_json:
            from core.store.sessions import Sessions  # Slow to load, and a plain listing needs none.

            store = Sessions(database)
            found = [
                one.model_dump() for one in store.search(search, status=status, batch=batch, limit=limit)
            ]
        else:
            found = overview(database, search, status=status, limit=limit)
    if as_json:
        print_json(found)
    elif found:
        columns = ("id", "status", "recipe", "model", "steps", "title")
        for row in found:
            trials = f"{counted(row['trials'], 'trial')} of " if row.get("trials") else ""
            row["title"] = trials + shorten(row["title"], 60)
        print_table(columns, ([row[name] for name in columns] for row in found))
    else:
        tell('No sessions found. Start one with `gemento`, or `gemento run "PROMPT"`.')
