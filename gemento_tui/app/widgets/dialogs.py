"""Two small questions: yes or no, and a text."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from core.basics.errors import GementoError
from core.text.strings import printable
from gemento_tui.app.widgets.boxes import Dialog, Problem, buttons, in_form
from gemento_tui.app.widgets.text import styled

if TYPE_CHECKING:
    from gemento_tui.app.widgets.text_box import TextBox


class ConfirmScreen(ModalScreen[bool | None]):
    """Dismisses with True only on a yes."""

    AUTO_FOCUS = "Button"
    BINDINGS = [Binding("y", "dismiss(True)", "yes"), Binding("n,escape", "dismiss(False)", "no")]

    def __init__(self, question: str, yes: str) -> None:
        super().__init__()
        self._question, self._yes = question, yes

    def compose(self) -> ComposeResult:
        with Dialog("Confirm", "y yes · n no"):
            yield Static(styled(self._question))
            yield buttons({"Cancel": "dismiss(False)", self._yes: "dismiss(True)"})


class AskScreen(ModalScreen[str | None]):
    """Dismisses with the text, stripped, once `use` has taken it."""

    BINDINGS = [Binding("escape", "dismiss", "cancel")]

    def __init__(self, title: str, use: Callable[[str], object], value: str, hint: str, lines: bool) -> None:
        super().__init__()
        self._title, self._use, self._value = title, use, printable(value)
        self._hint, self._lines = hint, lines

    def compose(self) -> ComposeResult:
        with Dialog(self._title, f"enter accept · {'^j new line · ' * self._lines}esc cancel"):
            if self._hint:
                yield Static(styled(self._hint), classes="muted")
            if self._lines:
                from gemento_tui.app.widgets.text_box import TextBox  # Slow to load.

                yield TextBox(self._value)
            else:
                yield Input(self._value, select_on_focus=False)
            yield Problem()

    def on_input_submitted(self, event: "Input.Submitted | TextBox.Submitted") -> None:
        try:
            self._use(text := event.value.strip())
        except GementoError as error:
            self.query_one(Problem).say(in_form(error))
        else:
            self.dismiss(text)

    on_text_box_submitted = on_input_submitted
