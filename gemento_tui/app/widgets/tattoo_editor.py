"""The Tattoo as JSON, to be edited here or in the user's own editor."""

import click
from textual.app import SuspendNotSupported
from textual.binding import Binding

from core.engine.edits import parse_tattoo, with_checked_state
from core.engine.state import RunState
from core.memory.tattoo import Tattoo
from core.text.strings import printable
from gemento_tui.app.widgets.code_editor import CodeEditor


class TattooEditor(CodeEditor[Tattoo]):
    """Dismisses with the edited Tattoo. An invalid one names the field and keeps the text."""

    BINDINGS = [
        Binding("ctrl+s", "save", "save", priority=True),
        Binding("ctrl+o", "outside", "open in $EDITOR", priority=True),
    ]

    def __init__(self, tattoo: Tattoo, base: RunState, title: str, *, outside: bool = False) -> None:
        keys, note = "^s save · ^o open in $EDITOR", 'A new assertion needs only {"text": "…"}.'
        super().__init__(title, keys, tattoo.model_dump_json(indent=2), "json", note)
        self._tattoo, self._base, self._outside = tattoo, base, outside

    def on_mount(self) -> None:
        if self._outside:
            self.call_after_refresh(self.action_outside)

    def action_save(self) -> None:
        with self.app.reporting(self):
            tattoo = parse_tattoo(self.area.text, self._tattoo)
            with_checked_state(tattoo, self._base, self.bench.registry)  # Now, while the text can be mended.
            self.dismiss(tattoo)

    def action_outside(self) -> None:
        area, edited = self.area, None
        try:
            with self.app.suspend():
                # Caught in here, since an error that leaves `suspend` would not resume the app.
                try:
                    edited = click.edit(area.text, extension=".json")
                except (click.ClickException, OSError, UnicodeError) as error:
                    self.note.say(f"✗ {error}. Set $EDITOR to an editor that works, or edit here.")
        except SuspendNotSupported:
            self.note.say("✗ This terminal cannot hand over to an editor. Edit here.")
        if edited is not None:
            area.text = printable(edited)
            self.action_save()
