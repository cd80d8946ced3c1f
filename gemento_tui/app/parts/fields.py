"""The parts of a form, and reading what was typed in them."""

import re
import shlex
from pathlib import Path
from typing import Any

from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Button, Checkbox, Input, Label, Select

from core.basics.errors import GementoError, InputError
from core.basics.files import at_home
from core.basics.limits import LARGEST_SEED
from core.text.strings import printable
from gemento_tui.app.parts.picking import Offer, pick
from gemento_tui.app.widgets import MUTED, job, styled
from gemento_tui.app.widgets.shell import Shell

SEEDS, COUNTS, JOBS = (0, LARGEST_SEED), (1, LARGEST_SEED), (1, 256)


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

    def __init__(self, label: str, *widgets: Widget) -> None:
        super().__init__(Label(label), *widgets)


class Entry(Field):
    """A line to type on: a text, `several` words, or a whole number `within` two others.

    An `offer` adds a list, which fills the line or adds a word to it.
    """

    DEFAULT_CSS = "Entry > Button { min-width: 8; margin-left: 1; color: $text-muted; text-style: none; }"
    BINDINGS = [Binding("down", "pick", "list", tooltip="Choose from a list")]
    app: Shell

    def __init__(
        self,
        label: str,
        key: str,
        hint: str = "",
        value: str = "",
        *,
        offer: Offer | None = None,
        several: bool = False,
        within: tuple[int, int] | None = None,
    ) -> None:
        self.line = Input(value, placeholder=printable(hint), id=key, compact=True)
        button = Button("↓ list", compact=True)
        button.can_focus = False
        super().__init__(label, self.line, *[button] * bool(offer))
        self.key, self._offer, self._several, self._within = key, offer, several, within

    def read(self) -> Any:
        if self._within:
            return read_number(self.line.value, self.key, *self._within)
        return _words(self.line.value, self.key) if self._several else self.line.value.strip()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self._offer is not None

    def on_button_pressed(self, event: Button.Pressed) -> None:
        event.stop()
        self.action_pick()

    def action_pick(self) -> None:
        if self._offer:
            pick(self.app, self._offer, self._take)

    def _take(self, value: str) -> None:
        word = f'"{value}"' if " " in value else value
        self.line.value = f"{self.line.value} {word}".strip() if self._several else value
        self.line.focus().cursor_position = len(self.line.value)


def typed(form: Widget, key: str) -> Any:
    """What one entry holds."""
    return form.query_one(f"#{key}").query_ancestor(Entry).read()


def filled(form: Widget) -> dict[str, Any]:
    """What the entries hold, but for those that are empty or hidden."""
    shown = (one for one in form.query(Entry) if all(node.display for node in one.ancestors_with_self))
    return {one.key: one.read() for one in shown if one.line.value.strip()}


class Tick(Checkbox):
    """A checkbox whose state does not rest on colour."""

    DEFAULT_CSS = "Tick { background: transparent; }"

    def __init__(self, label: str, *, tooltip: str | None = None) -> None:
        super().__init__(
            styled(label), name=label, tooltip=styled(tooltip) if tooltip else None, compact=True
        )

    @property
    def _button(self) -> Content:
        return styled("[x]", "bold $success") if self.value else styled("[ ]", MUTED)


class ModelSelect(Select[str]):
    """The installed models, listed once the server has answered. The empty value stands for the default."""

    app: Shell

    def __init__(self, model: str = "", host: str | None = None) -> None:
        super().__init__([(styled(model or "the default"), model)], allow_blank=False, compact=True)
        self._model, self._host = model, host

    def on_mount(self) -> None:
        self._list_models()

    @job()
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


def settings_entry() -> Entry:
    return Entry("Settings", "settings", "key=value …, such as loops=4 temperature=0.7", several=True)


def _words(text: str, name: str) -> list[str]:
    """Split at spaces outside double quotes. A backslash is an ordinary character, as in a Windows path."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.quotes, lexer.escape, lexer.commenters = True, '"', "", ""
    try:
        return list(lexer)
    except ValueError as error:
        raise InputError(f"A quote is left open in the {name}.", 'Close it with another ".') from error


def typed_path(text: str) -> Path:
    if not text:
        raise InputError("Type the path of a file.")
    return at_home(text)


def read_number(text: str, name: str, least: int, most: int) -> int:
    digits = re.sub(r",(?=\d{3}\b)", "", text.strip())
    if not (digits.isdecimal() and len(digits) <= len(str(most)) and least <= int(digits) <= most):
        raise InputError(f"The {name} must be a whole number from {least:,} to {most:,}.")
    return int(digits)
