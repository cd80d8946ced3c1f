"""Two small questions: yes or no, and a text."""

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Button, Input, Static

from core.basics.errors import GementoError
from core.text.strings import printable
from gemento_tui.app.widgets.base import BaseModal, Dialog
from gemento_tui.app.widgets.text import plain

if TYPE_CHECKING:
    from gemento_tui.app.widgets.text_box import TextBox


class ConfirmScreen(BaseModal[bool]):
    """Dismisses with True only on a yes."""

    AUTO_FOCUS = "#no"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss(True)", "yes"),
        Binding("n", "dismiss(False)", "no"),
    ]

    def __init__(self, question: str, yes: str = "Yes") -> None:
        super().__init__()
        self._question, self._yes = question, yes

    def compose(self) -> ComposeResult:
        with Dialog("Confirm", "y yes · n no"):
            yield Static(plain(self._question))
            with Horizontal(classes="buttons"):
                yield Button("Cancel", id="no", compact=True)
                yield Button(plain(self._yes), id="yes", variant="primary", compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.id == "yes")


class AskScreen(BaseModal[str]):
    """Dismisses with the text, stripped. If `check` raises one of our errors, the text stays to be mended."""

    def __init__(
        self,
        title: str,
        value: str = "",
        *,
        hint: str = "",
        check: Callable[[str], object] = len,
        lines: bool = False,
    ) -> None:
        super().__init__()
        self._title, self._value, self._hint, self._check = title, printable(value), hint, check
        self._lines = lines

    def compose(self) -> ComposeResult:
        with Dialog(self._title, f"enter accept · {'^j new line · ' * self._lines}esc cancel"):
            if self._hint:
                yield Static(plain(self._hint), classes="muted")
            if self._lines:
                from gemento_tui.app.widgets.text_box import TextBox  # Slow to load.

                yield TextBox(self._value)
            else:
                yield Input(self._value, select_on_focus=False)
            yield Static(classes="problem")

    def on_input_submitted(self, event: "Input.Submitted | TextBox.Submitted") -> None:
        try:
            self._check(text := event.value.strip())
        except GementoError as error:
            self.query_one(".problem", Static).update(plain(str(error)))
        else:
            self.dismiss(text)

    on_text_box_submitted = on_input_submitted
