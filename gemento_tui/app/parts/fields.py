"""The parts of a form, and reading what was typed in them."""

import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from textual import work
from textual.containers import Horizontal
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Checkbox, Input, Label, Select, Static

from core.basics.errors import GementoError, InputError
from core.basics.files import at_home
from core.basics.limits import LARGEST_SEED
from gemento_tui.app.widgets import styled
from gemento_tui.wiring.workbench import Workbench

if TYPE_CHECKING:
    from gemento_tui.app.widgets.shell import Shell


class Field(Horizontal):
    DEFAULT_CSS = """
    Field {
        height: auto;
        & > Input, & > Select, & > Static { width: 1fr; }
        & > Label { width: 11; color: $text-muted; }
        &:focus-within { background: transparent; }  /* Or else the label is not restyled. */
        &:focus-within > Label { color: $primary; text-style: bold; }
    }
    """

    def __init__(self, label: str, *widgets: Widget, id: str | None = None) -> None:
        super().__init__(Label(label), *widgets, id=id)


class Problem(Static):
    """A form's error. It takes no room until there is one."""

    DEFAULT_CSS = "Problem { display: none; height: auto; max-height: 4; color: $error; }"

    def show(self, error: GementoError | None) -> None:
        self.display = error is not None
        self.update(styled(f"✗ {in_form(error)}" if error else ""))


class Tick(Checkbox):
    """A checkbox whose state does not rest on colour."""

    DEFAULT_CSS = "Tick { background: transparent; }"

    def __init__(self, label: str, *, tooltip: str | None = None) -> None:
        super().__init__(
            styled(label), name=label, tooltip=styled(tooltip) if tooltip else None, compact=True
        )

    @property
    def _button(self) -> Content:
        return styled("[x]", "bold $success") if self.value else styled("[ ]", "$text-muted")


class ModelSelect(Select[str]):
    """The installed models, listed once the server has answered. The empty value stands for the default."""

    app: "Shell"

    def __init__(self, model: str = "", host: str | None = None) -> None:
        super().__init__([(styled(model or "the default"), model)], allow_blank=False, compact=True)
        self._model, self._host = model, host

    def on_mount(self) -> None:
        self._list_models()

    @work
    async def _list_models(self) -> None:
        bench = self.app.bench
        try:
            installed = await (await bench.connect(self._host)).installed()
            first = self._model or await bench.runtime.model()
        except GementoError:
            return  # Starting the run tells what is wrong, and offers set-up.
        rest = [(styled(name), name) for name in installed if name != first]
        self.set_options([(styled(first), self._model), *rest])
        # The value is the same, so its label would not be redrawn.
        self.mutate_reactive(Select.value)  # type: ignore[misc]


def in_form(error: GementoError) -> str:
    """A form has fields where the command has flags."""
    text = re.sub(r"--column (?=\S+=)", "", str(error))
    return text.replace("--column", "Columns").replace("--template", "Template")


def settings_input() -> Input:
    return Input(placeholder="key=value …, such as loops=4 temperature=0.7", id="settings", compact=True)


def load_plugins(bench: Workbench, field: Input) -> None:
    for word in words(field):
        bench.add_plugin(typed_path(word))


def words(field: Input) -> list[str]:
    """Split at spaces outside double quotes. A backslash is an ordinary character, as in a Windows path."""
    lexer = shlex.shlex(field.value, posix=True)
    lexer.whitespace_split, lexer.quotes, lexer.escape, lexer.commenters = True, '"', "", ""
    try:
        return list(lexer)
    except ValueError as error:
        raise InputError(f"A quote is left open in the {field.id}.", 'Close it with another ".') from error


def typed_path(text: str) -> Path:
    if not text:
        raise InputError("Type the path of a file.")
    return at_home(text)


def whole_number(field: Input, least: int = 0, most: int = LARGEST_SEED) -> int:
    return read_number(field.value, str(field.id), least, most)


def read_number(text: str, name: str, least: int, most: int) -> int:
    digits = re.sub(r",(?=\d{3}\b)", "", text.strip())
    if not (digits.isdecimal() and len(digits) <= len(str(most)) and least <= int(digits) <= most):
        raise InputError(f"The {name} must be a whole number from {least:,} to {most:,}.")
    return int(digits)
