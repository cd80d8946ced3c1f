"""The Tattoo as JSON, to be edited here or in the user's own editor."""

import json
from typing import ClassVar

import click
from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Button, Static, TextArea

from core.basics.errors import InputError
from core.engine.edits import parse_tattoo
from core.memory.tattoo import Tattoo
from core.text.strings import printable
from gemento_tui.app.widgets.base import BaseModal, Dialog
from gemento_tui.app.widgets.dialogs import ConfirmScreen
from gemento_tui.app.widgets.text import plain


class TattooEditor(BaseModal[Tattoo]):
    """Dismisses with the edited Tattoo. An invalid one names the field and keeps the text."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "save", priority=True),
        Binding("ctrl+o", "outside", "open in $EDITOR", priority=True),
    ]

    def __init__(self, tattoo: Tattoo, *, title: str = "Edit the Tattoo", outside: bool = False) -> None:
        super().__init__()
        self._tattoo, self._title, self._outside = tattoo, title, outside
        self._original = _as_text(tattoo)

    def compose(self) -> ComposeResult:
        with Dialog(self._title, "^s save · ^o open in $EDITOR · esc cancel", large=True):
            theme = "css" if self.app.current_theme.dark else "github_light"
            yield TextArea(self._original, language="json", theme=theme, show_line_numbers=True, compact=True)
            yield Static('A new assertion needs only {"text": "…"}.', id="note", classes="muted")
            with Horizontal(classes="buttons"):
                yield Button("Cancel", action="screen.cancel", compact=True)
                yield Button("Save", action="screen.save", variant="primary", compact=True)

    def on_mount(self) -> None:
        if self._outside:
            self.call_after_refresh(self.action_outside)

    def action_save(self) -> None:
        try:
            self.dismiss(parse_tattoo(self.query_one(TextArea).text, self._tattoo))
        except InputError as error:
            self._complain(str(error))

    def action_cancel(self) -> None:
        def discard(sure: bool | None) -> None:
            if sure:
                self.dismiss(None)

        if self.query_one(TextArea).text == self._original:
            self.dismiss(None)
        else:
            self.app.push_screen(ConfirmScreen("Discard this edit?", "Discard"), discard)

    def action_outside(self) -> None:
        area, edited = self.query_one(TextArea), None
        try:
            with self.app.suspend():
                # Caught in here, since an error that leaves `suspend` would not resume the app.
                try:
                    edited = click.edit(area.text, extension=".json")
                except (click.ClickException, OSError, UnicodeError) as error:
                    self._complain(f"{error}. Set $EDITOR to an editor that works, or edit here.")
        except SuspendNotSupported:
            self._complain("This terminal cannot hand over to an editor. Edit here.")
        if edited is not None:
            area.text = printable(edited)
            self.action_save()

    def _complain(self, problem: str) -> None:
        note = self.query_one("#note", Static)
        note.set_classes("problem")
        note.update(plain(f"✗ {problem}"))


def _as_text(tattoo: Tattoo) -> str:
    """JSON with what a terminal would obey written as escapes, so that saving it changes nothing."""
    text = tattoo.model_dump_json(indent=2)
    unsafe = (char for char in set(text) if not printable(char) or char in "\u2028\u2029")
    return text.translate({ord(char): json.dumps(char)[1:-1] for char in unsafe})
