"""Choosing from a list with descriptions, which narrows as one types and can lead through folders."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import ClassVar, NamedTuple

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Button, Input, OptionList, Static

from core.basics.threads import in_background
from core.text.strings import shorten
from gemento_tui.app.parts.fields import Field
from gemento_tui.app.widgets import BaseModal, Dialog, styled

_MOST_SHOWN = 300
_MOST_FILES = 5_000
_NAME_WIDTH = 28


class Choice(NamedTuple):
    value: str
    about: str = ""
    folder: bool = False
    """Choosing it lists what is inside."""


class Offer(NamedTuple):
    """What a list holds."""

    title: str
    choices: Callable[[], Sequence[Choice]] = tuple
    """Called off the UI's thread, as it may read files or start servers."""
    suffixes: Collection[str] | None = None
    """Files that end so are listed too; with none named, all files."""
    files_first: bool = False


def files_in(folder: Path, suffixes: Collection[str]) -> list[Choice]:
    """The newest file first, then the folders."""
    files, folders = [], []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in islice((entry for entry in entries if not entry.name.startswith(".")), _MOST_FILES):
            path = folder / entry.name
            with suppress(OSError):
                if entry.is_dir():
                    folders.append(Choice(f"{path}{os.sep}", "folder", folder=True))
                elif not suffixes or path.suffix.lower() in suffixes:
                    status = entry.stat()
                    about = f"your file, {-(-status.st_size // 1000):,} kB"
                    files.append((-status.st_mtime, Choice(str(path), about)))
    above = Choice(os.path.normpath(folder / os.pardir) + os.sep, "the folder above", folder=True)
    return [*(choice for _, choice in sorted(files)), *sorted(folders), above]


class PickScreen(BaseModal[str]):
    """Dismisses with the value chosen."""

    DEFAULT_CSS = """
    PickScreen {
        & .dialog.large { width: 110; max-height: 34; }
        & OptionList, & OptionList:focus {
            height: 1fr; max-height: 100%; background: $surface; text-wrap: nowrap; text-overflow: ellipsis;
        }
        & OptionList > .option-list--option-highlighted { background: $primary 25%; text-style: bold; }
        & Input { margin-bottom: 1; background: $panel; }
        & #about { height: 3; border-top: solid $border-blurred; color: $text-muted; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move('cursor_up')"),
        Binding("down", "move('cursor_down')"),
        Binding("pageup", "move('page_up')"),
        Binding("pagedown", "move('page_down')"),
    ]

    def __init__(self, offer: Offer) -> None:
        super().__init__()
        self._offer = offer
        self._all: Sequence[Choice] = ()
        self.shown: Sequence[Choice] = ()
        self._list = OptionList(compact=True)
        self._list.can_focus = False

    def compose(self) -> ComposeResult:
        with Dialog(self._offer.title, "↑↓ move · enter choose · esc cancel", large=True):
            yield Input(placeholder="type to narrow the list", compact=True)
            yield self._list
            yield Static("Looking…", id="about")

    def on_mount(self) -> None:
        self._load(Path())

    @work(exclusive=True)
    async def _load(self, folder: Path) -> None:
        offer = self._offer

        def gather() -> list[Choice]:
            named = offer.choices() if folder == Path() else ()
            found = [] if offer.suffixes is None else files_in(folder, offer.suffixes)
            first = [choice for choice in found if offer.files_first and not choice.folder]
            return [*first, *named, *found[len(first) :]]

        with self.app.reporting():
            self._all = await in_background(gather)
        self.on_input_changed()

    def on_input_changed(self) -> None:
        typed = self.query_one(Input).value.strip().casefold()
        found = [one for one in self._all if typed in f"{one.value} {one.about}".casefold()]
        # A match in the name comes before one in a description.
        found.sort(key=lambda one: (one.value.casefold() != typed, typed not in one.value.casefold()))
        self.shown = found[:_MOST_SHOWN]
        width = min(max((len(one.value) for one in self.shown), default=0), _NAME_WIDTH)
        self._list.set_options(
            Content.assemble(
                styled(f"{one.value:<{width}}  "), styled(shorten(one.about, 200), "$text-muted")
            )
            for one in self.shown
        )
        self._list.highlighted = 0 if self.shown else None
        self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        place = self._list.highlighted
        about = "Nothing matches." if place is None else shorten(self.shown[place].about, 400)
        self.query_one("#about", Static).update(styled(about))

    async def action_move(self, action: str) -> None:
        await self._list.run_action(action)

    def on_input_submitted(self) -> None:
        self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        choice = self.shown[event.option_index]
        if choice.folder:
            self.query_one(Input).clear()
            self._load(Path(choice.value))
        else:
            self.dismiss(choice.value)


class Picker(Field):
    """A line to type on, with a list that fills it or, if it takes `several`, adds to it."""

    DEFAULT_CSS = "Picker > Button { min-width: 8; margin-left: 1; color: $text-muted; text-style: none; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("down", "pick", "list", tooltip="Choose from a list")]

    def __init__(
        self, label: str, line: Input, offer: Offer, *, several: bool = False, id: str | None = None
    ) -> None:
        button = Button("↓ list", compact=True)
        button.can_focus = False
        super().__init__(label, line, button, id=id)
        self.line, self.offer, self._several = line, offer, several

    def on_button_pressed(self, event: Button.Pressed) -> None:
        event.stop()
        self.action_pick()

    def action_pick(self) -> None:
        self.app.push_screen(PickScreen(self.offer), self._take)

    def _take(self, value: str | None) -> None:
        if value is not None:
            word = f'"{value}"' if " " in value else value
            self.line.value = f"{self.line.value} {word}".strip() if self._several else value
            self.line.focus().cursor_position = len(self.line.value)
