"""A dialog that edits JSON or a program, with a note under the text."""

from textual.app import ComposeResult
from textual.widgets import Static, TextArea

from core.text.strings import printable, shorten
from gemento_tui.app.widgets.base import BaseModal, Dialog, Result
from gemento_tui.app.widgets.text import escaped, styled


class CodeEditor(BaseModal[Result]):
    def __init__(self, title: str, keys: str, text: str, language: str | None, note: str) -> None:
        super().__init__()
        self._title, self._keys, self._note = title, keys, Static(id="note")
        self._original = escaped(text) if language == "json" else printable(text)
        self.area = TextArea(self._original, language=language, show_line_numbers=True, compact=True)
        self.say(note)

    def compose(self) -> ComposeResult:
        self.area.theme = "css" if self.app.current_theme.dark else "github_light"
        with Dialog(self._title, f"{self._keys} · esc cancel", large=True):
            yield self.area
            yield self._note

    @property
    def unsaved(self) -> bool:
        return self.area.text != self._original

    def say(self, text: str, style: str = "$text-muted") -> None:
        self._note.update(styled(shorten(text, 600), style))
