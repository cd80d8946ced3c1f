"""The step that a branch starts from, and an edit of the Tattoo as it was then."""

from collections.abc import Sequence

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Button, Select, Static

from core.engine.edits import describe
from core.memory.changes import diff
from core.memory.tattoo import Tattoo
from core.session import Session, quick_edits
from core.text.strings import shorten
from gemento_tui.app.parts.fields import Field
from gemento_tui.app.widgets import MUTED, styled
from gemento_tui.app.widgets.shell import Shell
from gemento_tui.app.widgets.tattoo_editor import TattooEditor


class StartingPoint(Vertical):
    app: Shell

    def __init__(self, session: Session, at: int, steps: Sequence[int]) -> None:
        super().__init__()
        self._session, self._steps = session, steps
        self.at = min(at, steps[-1])
        self.edited: Tattoo | None = None

    def compose(self) -> ComposeResult:
        options = [(styled(self._describe(number)), number) for number in self._steps]
        yield Field("After step", Select(options, value=self.at, allow_blank=False, compact=True))
        yield Field(
            "Tattoo",
            Static(styled("as it was", MUTED), id="change"),
            Button("Add a claim", id="add", compact=True),
            Button("Edit", id="edit", compact=True),
            Button("Undo", id="undo", compact=True),
        )

    def _describe(self, number: int) -> str:
        if not number:
            return "0  the start"
        step = self._session.steps[number - 1]
        return f"{number}  {step.role}: {shorten(step.summary, 160)}"

    def on_select_changed(self, event: Select.Changed) -> None:
        self.at = int(str(event.value))

    @property
    def _original(self) -> Tattoo:
        return self._session.state_at(self.at).tattoo

    @on(Button.Pressed, "#edit")
    def edit(self) -> None:
        base, title = self._session.state_at(self.at), f"The Tattoo after step {self.at}"
        self.app.dialog(TattooEditor(self.edited or base.tattoo, base, title), self._take)

    @on(Button.Pressed, "#add")
    def add(self) -> None:
        def add(text: str) -> None:
            self._take(quick_edits.add(self.edited or self._original, text))

        self.app.ask("Add a claim", add, hint="A hint, a fact, or an error to plant.", lines=True)

    @on(Button.Pressed, "#undo")
    def _undo(self) -> None:
        self._take(self._original)

    def _take(self, tattoo: Tattoo) -> None:
        changes = diff(self._original, tattoo)
        self.edited = tattoo if changes else None
        self.set_class(bool(changes), "-edited")
        # An edit belongs to its step, so moving to another would lose it.
        self.query_one(Select).disabled = bool(changes)
        text = styled(describe(changes), "$accent") if changes else styled("as it was", MUTED)
        self.query_one("#change", Static).update(text)
