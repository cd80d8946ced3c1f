"""A dialog that edits JSON or a program, with a note under the text."""

from textual.app import ComposeResult
from textual.widgets import TextArea

from core.text.strings import printable, shorten
from gemento_tui.app.widgets.base import BaseModal, Result
from gemento_tui.app.widgets.boxes import Dialog, Problem
from gemento_tui.app.widgets.text import MUTED, escaped


class CodeEditor(BaseModal[Result]):
    def __init__(self, title: str, keys: str, text: str, language: str | None, note: str) -> None:
        super().__init__()
        self._title, self._keys, self.note = title, keys, Problem(id="note")
        self._original = escaped(text) if language == "json" else printable(text)
        self.area = TextArea(self._original, language=language, show_line_numbers=True, compact=True)
        self.note.say(shorten(note, 600), MUTED)

    def compose(self) -> ComposeResult:
        self.area.theme = "css" if self.app.current_theme.dark else "github_light"
        with Dialog(self._title, f"{self._keys} · esc cancel", large=True):
            yield self.area
            yield self.note

    @property
    def unsaved(self) -> bool:
        return self.area.text != self._original
