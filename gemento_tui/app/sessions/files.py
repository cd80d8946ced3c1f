"""Asking where to export sessions to, and which file to import."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from core.basics.files import write_text
from core.session import Session
from core.session.transfer import import_session
from core.text.strings import counted, shorten
from gemento_tui.app.parts.fields import typed_path
from gemento_tui.app.widgets.shell import Shell
from gemento_tui.wording.session_text import export_text


def ask_export(app: Shell, session: Session) -> None:
    def write(path: Path) -> None:
        score = app.bench.score_by_rule(session)
        write_text(path, export_text(session, score, as_json=path.suffix.lower() == ".json"))

    hint = "Markdown is for reading. End the name in .json for a full copy that can be imported."
    app.save_as("Export", f"{session.id}.md", write, hint=hint)


def ask_tasks(app: Shell, sessions: Sequence[Session]) -> None:
    """Ask for the right answer of each session in turn, and then for the file."""
    from gemento_tui.batches.task_export import add_tasks, gold_notice, own_answer, task_row

    rows: list[dict[str, Any]] = []

    def take(answer: str) -> None:
        session = sessions[len(rows)]
        rows.append(task_row(app.bench, session, own_answer(session) if answer == "=" else answer))

    def write(name: str) -> None:
        add_tasks(path := typed_path(name), rows)
        app.tell(f"Added {counted(len(rows), 'task')} to {path.resolve()}. {gold_notice(rows)}".strip())

    def ask_next(_: None = None) -> None:
        if len(rows) == len(sessions):
            app.ask("Task file", write, "tasks.jsonl", hint="A file that exists is added to.")
            return
        session = sessions[len(rows)]
        hint = (
            f"Asked: {shorten(session.setup.task.prompt, 200)}\n"
            f"Answered: {shorten(session.info.answer or 'nothing', 200)}\n\n"
            "Type the right answer, = if that one was right, or nothing to decide later."
        )
        title = f"Right answer, {len(rows) + 1} of {len(sessions)}"
        app.ask(title, take, hint=hint, lines=True, then=ask_next)

    ask_next()


def ask_import(app: Shell) -> None:
    def read(name: str) -> None:
        session = import_session(app.bench.store, app.bench.resources, typed_path(name))
        app.tell(f"Imported as {session.id}.")

    app.ask("Import", read, hint="The path of a session that was exported as JSON.")
