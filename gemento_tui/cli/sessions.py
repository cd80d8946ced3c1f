"""`gemento sessions`, `show`, `export` and `import`. None of them calls a model."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from core.basics.errors import InputError
from core.text.strings import counted, shorten
from gemento_tui.cli.options import json_option, with_settings
from gemento_tui.cli.output import print_json, print_table, say, tell

if TYPE_CHECKING:
    from gemento_tui.wiring.settings import Settings
    from gemento_tui.wiring.workbench import Workbench

_ROWS = (".csv", ".tsv")
_OTHER_FORMATS = (".docx", ".htm", ".html", ".ods", ".parquet", ".pdf", ".toml", ".xls", ".xlsx", ".yaml")


@contextmanager
def _bench(settings: "Settings") -> Iterator["Workbench"]:
    from gemento_tui.wiring.workbench import Workbench

    with closing(Workbench(settings)) as bench:
        yield bench


@click.command()
@click.option("--search", default="", help="Words that must occur in the prompt or a transcript.")
@click.option("--status", type=click.Choice(["paused", "finished", "failed"]))
@click.option("--batch", help="Only the trials of this batch.")
@click.option("--limit", type=click.IntRange(1, 10**9), help="Only the newest.")
@json_option
@with_settings
def sessions(
    settings: "Settings", search: str, status: str | None, batch: str | None, limit: int | None, as_json: bool
) -> None:
    """List stored sessions, newest first. A batch takes one line, unless --batch names it."""
    from core.store.database import Database
    from core.store.listing import overview

    with closing(Database(settings.db)) as database:
        if batch or as_json:
            from core.store.sessions import Sessions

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


@click.command()
@click.argument("session")
@click.option("--at", type=int, metavar="STEP", help="Show the Tattoo and steps up to this one.")
@json_option
@with_settings
def show(settings: "Settings", session: str, at: int | None, as_json: bool) -> None:
    """Show a session's steps, Tattoo and answer."""
    from gemento_tui.wording.session_text import ending, run_json, step_heading, step_json, tool_line

    with _bench(settings) as bench:
        found = bench.open(session)
        state = found.state if at is None else found.state_at(at)
        score = bench.score_by_rule(found)
    steps = found.steps[: state.steps]
    if as_json:
        tattoo = state.tattoo.model_dump(mode="json")
        print_json(run_json(found, score) | {"tattoo": tattoo, "steps": [step_json(step) for step in steps]})
        return
    say(f"Session {found.id}: {found.info.recipe} on {found.info.model}\n\n{found.setup.task.prompt}")
    for step in steps:
        say(f"\n── {step_heading(step)}")
        say("\n".join((*(f"   {tool_line(call)}" for call in step.tool_calls), step.summary)))
    say(f"\n── Tattoo\n{state.tattoo.model_dump_json(indent=2, exclude_defaults=True)}\n")
    if found.info.error:
        say(f"Error: {found.info.error}")
    say(ending(found, score) + ("" if found.info.answer is None else f"\nAnswer: {found.info.answer}"))


@click.command()
@click.argument("keys", metavar="SESSION...", nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A *.md, *.json, *.jsonl or *.csv.")
@click.option("--tasks", "as_tasks", is_flag=True, help="Write each session as a task, adding to the file.")
@click.option("--answer", "answers", multiple=True, help="A task's right answer. Once for each session.")
@click.option("--accept", is_flag=True, help="Take the sessions' own answers as the right ones.")
@json_option
@with_settings
def export(
    settings: "Settings",
    keys: tuple[str, ...],
    output: Path | None,
    as_tasks: bool,
    answers: tuple[str, ...],
    accept: bool,
    as_json: bool,
) -> None:
    """Write a session to read (*.md) or import (*.json), its rows (*.csv), or tasks (*.jsonl)."""
    if as_tasks or answers or accept or (output and output.suffix.lower() == ".jsonl" and not as_json):
        if as_json:
            raise click.UsageError("Tasks are written as JSON Lines, so leave out --json.")
        if answers and (accept or len(answers) != len(keys)):
            raise click.UsageError("Give either --accept, or --answer once for each session, in their order.")
        _export_tasks(settings, keys, output, answers, accept=accept)
    elif len(keys) > 1:
        raise click.UsageError("Several sessions can be exported only as --tasks.")
    else:
        _export_one(settings, keys[0], output, as_json=as_json)


def _export_tasks(
    settings: "Settings", keys: Sequence[str], output: Path | None, answers: Sequence[str], *, accept: bool
) -> None:
    from gemento_tui.batches.task_export import add_tasks, gold_notice, own_answer, task_row, tasks_text

    with _bench(settings) as bench:
        by_id = {
            session.id: task_row(bench, session, own_answer(session) if accept else answer)
            for session, answer in zip(map(bench.open, keys), answers or [""] * len(keys), strict=True)
        }
    rows = list(by_id.values())
    if output:
        add_tasks(output, rows)
        tell(f"Added {counted(len(rows), 'task')} to {output}.")
    else:
        say(tasks_text(rows).rstrip("\n"))
    if notice := gold_notice(rows):
        tell(notice)


def _export_one(settings: "Settings", session: str, output: Path | None, *, as_json: bool) -> None:
    from core.basics.files import write_text
    from core.tables.writing import write_rows
    from gemento_tui.wording.session_text import export_text
    from tools.tables import rows_behind

    suffix = output.suffix.lower() if output else ""
    if suffix in _OTHER_FORMATS or (as_json and suffix in _ROWS):
        raise InputError(f"This export cannot be written as {suffix}.", "Name a .md or .json file.")
    with _bench(settings) as bench:
        bench.check_outputs([output] if output else [])
        found = bench.open(session)
        text = export_text(found, bench.score_by_rule(found), as_json=as_json or suffix == ".json")
    if not output:
        say(text.rstrip("\n"))
    elif suffix not in _ROWS:
        write_text(output, text)
    elif found.info.answer is not None and (query := rows_behind(found.steps)):
        write_rows(output, query.result["columns"], query.result["rows"])
    else:
        hint = "Name a .md or .json file. For a batch's scores, use `gemento report BATCH --csv FILE`."
        raise InputError(f"No query gave the answer of session {found.id}, so it has no rows.", hint)


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@json_option
@with_settings
def import_session(settings: "Settings", file: Path, as_json: bool) -> None:
    """Store a session that was exported as JSON."""
    from core.session import transfer
    from gemento_tui.wording.session_text import run_json

    with _bench(settings) as bench:
        session = transfer.import_session(bench.store, bench.resources, file)
    if as_json:
        print_json(run_json(session))
    else:
        say(session.id)
