"""One edit of the Tattoo, from the key press to the recorded step or the fork."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from core.basics.errors import InputError
from core.engine.state import RunState
from core.memory.tattoo import Assertion, Tattoo
from core.session import quick_edits
from gemento_tui.app.lab.view import LabView


def required(assertion: Assertion | None) -> Assertion:
    if assertion is None:
        raise InputError("The Tattoo has no assertion yet.", "Press n to step, or a to add one.")
    return assertion


@dataclass(frozen=True)
class Editing:
    """Each public method is one kind of edit, named in `keys.py`."""

    screen: LabView
    base: RunState
    picked: Assertion | None

    def json(self, *, outside: bool = False) -> None:
        from gemento_tui.app.widgets.tattoo_editor import TattooEditor  # Slow to load.

        editor = TattooEditor(self.base.tattoo, self.base, self._title("Edit the Tattoo"), outside=outside)
        self.screen.app.dialog(editor, self._record)

    def outside(self) -> None:
        self.json(outside=True)

    def add(self) -> None:
        self._ask("Add an assertion", "", "Every later role that sees the Tattoo reads it.", quick_edits.add)

    def reword(self) -> None:
        assertion = required(self.picked)
        self._ask_words(f"Change {assertion.id}", assertion.text, "It becomes your own, open claim.")

    def plant(self) -> None:
        if self.picked is None:
            self._ask("Plant an error", "", "Write something false, and see who catches it.", quick_edits.add)
        else:
            text = self.picked.text
            self._ask_words(
                f"Plant an error in {self.picked.id}", quick_edits.falsified(text), f"It was: {text}"
            )

    def direct(self) -> None:
        tattoo = self.base.tattoo
        current = tattoo.notes.get("directive", tattoo.directive)
        self._ask(
            "Set the directive", current, "What to do next. Leave it empty to clear it.", quick_edits.direct
        )

    def refute(self) -> None:
        self._record(quick_edits.toggle_refuted(self.base.tattoo, required(self.picked)))

    def pin(self) -> None:
        self._record(quick_edits.toggle_pinned(self.base.tattoo, required(self.picked)))

    def undo(self) -> None:
        self._record(quick_edits.undo(self.screen.lab.session, self.base.steps))

    def _title(self, title: str) -> str:
        return f"{title}, in a fork from step {self.base.steps}" if self.screen.lab.must_fork else title

    def _ask_words(self, title: str, value: str, hint: str) -> None:
        self._ask(
            title, value, hint, lambda tattoo, text: quick_edits.reword(tattoo, required(self.picked), text)
        )

    def _ask(self, title: str, value: str, hint: str, change: Callable[[Tattoo, str], Tattoo]) -> None:
        use = partial(change, self.base.tattoo)
        self.screen.app.ask(self._title(title), use, value, hint=hint[:400], lines=True, then=self._record)

    def _record(self, tattoo: Tattoo) -> None:
        if fork := self.screen.lab.edit(tattoo, self.base):
            self.screen.open_fork(fork)
        self.screen.draw()
