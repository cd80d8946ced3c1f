"""Asking where to export a session to, and which file to import."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from core.basics.errors import GementoError, InputError
from core.basics.files import write_text
from core.session import Session
from core.session.transfer import import_session
from gemento_tui.app.parts.fields import typed_path
from gemento_tui.app.widgets import AskScreen, ConfirmScreen
from gemento_tui.session_text import export_text

if TYPE_CHECKING:
    from gemento_tui.app.widgets.shell import Shell


def ask_export(app: "Shell", session: Session) -> None:
    def write(path: Path) -> None:
        score = app.bench.score_by_rule(session)
        write_text(path, export_text(session, score, as_json=path.suffix.lower() == ".json"))
        app.tell(f"Wrote {path.resolve()}")

    def write_if_new(name: str) -> None:
        app.bench.check_outputs([path := typed_path(name)])
        if not os.path.lexists(path):
            write(path)
            written.append(name)

    def offer_to_replace(name: str | None) -> None:
        def replace(sure: bool | None) -> None:
            with app.reporting():
                if sure and name:
                    write(typed_path(name))

        if name and not written:
            app.push_screen(ConfirmScreen(f"{name} exists. Replace it?", "Replace"), replace)

    written: list[str] = []
    hint = "Markdown is for reading. End the name in .json for a full copy that can be imported."
    app.push_screen(AskScreen("Export", f"{session.id}.md", hint=hint, check=write_if_new), offer_to_replace)


def ask_import(app: "Shell") -> None:
    def read(name: str) -> None:
        try:
            session = import_session(app.bench.store, app.bench.resources, typed_path(name))
        except GementoError as error:
            # Whatever the cause, the dialog shows it and keeps the name.
            raise InputError(error.cause, error.hint) from error
        app.tell(f"Imported as {session.id}.")

    app.push_screen(AskScreen("Import", hint="The path of a session that was exported as JSON.", check=read))
