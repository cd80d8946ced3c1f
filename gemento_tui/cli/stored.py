"""`gemento show`, `export` and `import`. None of them calls a model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from core.basics.errors import InputError
from core.basics.files import write_text
from core.session import transfer
from core.tables.writing import write_rows
from core.text.strings import counted
from gemento_tui.cli.bench import with_bench
from gemento_tui.cli.options import PATH, json_option
from gemento_tui.cli.output import print_json, say, tell
from gemento_tui.wiring.workbench import Workbench
from gemento_tui.wording.session_text import ending, export_text, run_json, show_json, step_heading, tool_line
from tools.tables import rows_behind

_ROWS = (".csv", ".tsv")
_OTHER_FORMATS = (".docx", ".htm", ".html", ".ods", ".parquet", ".pdf", ".toml", ".xls", ".xlsx", ".yaml")


@click.command()
@click.argument("session")
@click.option("--at", type=int, metavar="STEP", help="Show the Tattoo and steps up to this one.")
@json_option
@with_bench
def show(bench: Workbench, session: str, at: int | None, as_json: bool) -> None:
    found = bench.open(session)
    state, score = found.state if at is None else found.state_at(at), bench.score_by_rule(found)
    if as_json:
        print_json(show_json(found, score, state))
        return
    say(f"Session {found.id}: {found.info.recipe} on {found.info.model}\n\n{found.setup.task.prompt}")
    for step in found.steps[: state.steps]:
        say(f"\n── {step_heading(step)}")
        say("\n".join((*(f"   {tool_line(call)}" for call in step.tool_calls), step.summary)))
    say(f"\n── Tattoo\n{state.tattoo.model_dump_json(indent=2, exclude_defaults=True)}\n")
    if found.info.error:
        say(f"Error: {found.info.error}")
    say(ending(found, score) + ("" if found.info.answer is None else f"\nAnswer: {found.info.answer}"))


@click.command()
@click.argument("keys", metavar="SESSION...", nargs=-1, required=True)
@click.option("-o", "--output", type=PATH, help="A *.md, *.json, *.jsonl or *.csv.")
@click.option("--tasks", is_flag=True, help="Write each session as a task, adding to the file.")
@click.option("--answer", "answers", multiple=True, help="A task's right answer. Once for each session.")
@click.option("--accept", is_flag=True, help="Take the sessions' own answers as the right ones.")
@json_option
@with_bench
def export(bench: Workbench, keys: Sequence[str], output: Path | None, as_json: bool, **flags: Any) -> None:
    answers, accept = flags["answers"], flags["accept"]
    if flags["tasks"] or answers or accept or (output and output.suffix.lower() == ".jsonl" and not as_json):
        if as_json:
            raise click.UsageError("Tasks are written as JSON Lines, so leave out --json.")
        if answers and (accept or len(answers) != len(keys)):
            raise click.UsageError("Give either --accept, or --answer once for each session, in their order.")
        _export_tasks(bench, dict(zip(keys, answers or [""] * len(keys), strict=True)), output, accept=accept)
    elif len(keys) > 1:
        raise click.UsageError("Several sessions can be exported only as --tasks.")
    else:
        _export_one(bench, keys[0], output, as_json=as_json)


def _export_tasks(bench: Workbench, answers: dict[str, str], output: Path | None, *, accept: bool) -> None:
    from gemento_tui.batches.task_export import add_tasks, gold_notice, own_answer, task_row, tasks_text

    by_id = {
        session.id: task_row(bench, session, own_answer(session) if accept else answer)
        for session, answer in zip(map(bench.open, answers), answers.values(), strict=True)
    }
    rows = list(by_id.values())
    if output:
        add_tasks(output, rows)
        tell(f"Added {counted(len(rows), 'task')} to {output}.")
    else:
        say(tasks_text(rows).rstrip("\n"))
    if notice := gold_notice(rows):
        tell(notice)


def _export_one(bench: Workbench, session: str, output: Path | None, *, as_json: bool) -> None:
    suffix = output.suffix.lower() if output else ""
    if suffix in _OTHER_FORMATS or (as_json and suffix in _ROWS):
        raise InputError(f"This export cannot be written as {suffix}.", "Name a .md or .json file.")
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
@click.argument("file", type=PATH)
@json_option
@with_bench
def import_session(bench: Workbench, file: Path, as_json: bool) -> None:
    session = transfer.import_session(bench.store, bench.resources, file)
    if as_json:
        print_json(run_json(session))
    else:
        say(session.id)
