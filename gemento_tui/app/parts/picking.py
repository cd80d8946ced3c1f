"""Choosing from a list with descriptions, which narrows as one types and can lead through folders."""

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, OptionList, Static

from core.basics.threads import in_background
from core.text.strings import shorten
from gemento_tui.app.widgets import MUTED, BaseModal, Dialog, job, styled
from gemento_tui.app.widgets.shell import Shell

_MOST_SHOWN = 300
_MOST_FILES = 5_000
_NAME_WIDTH = 28


class Offer(NamedTuple):
    """What a list holds."""

    title: str
    choices: Mapping[str, str] | Callable[[], Mapping[str, str]] = dict
    """What is said of each. A function is called in a thread, as it may read files or start servers."""
    suffixes: Collection[str] | None = None
    """Files that end so are listed too; with none named, all files."""
    files_first: bool = False


def pick(app: Shell, offer: Offer, then: Callable[[str], object]) -> None:
    app.dialog(PickScreen(offer), then)


def _listed(offer: Offer, folder: Path) -> dict[str, str]:
    """The newest file comes first, and the folders last."""
    named = {} if folder != Path() else offer.choices() if callable(offer.choices) else offer.choices
    if offer.suffixes is None:
        return {**named}
    found, folders = [], []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in islice((entry for entry in entries if not entry.name.startswith(".")), _MOST_FILES):
            path = folder / entry.name
            with suppress(OSError):
                if entry.is_dir():
                    folders.append(f"{path}{os.sep}")
                elif not offer.suffixes or path.suffix.lower() in offer.suffixes:
                    found.append((-entry.stat().st_mtime, str(path), -(-entry.stat().st_size // 1000)))
    files = {name: f"your file, {size:,} kB" for _, name, size in sorted(found)}
    listed = {**files, **named} if offer.files_first else {**named, **files}
    above = os.path.normpath(folder / os.pardir) + os.sep
    return listed | dict.fromkeys(sorted(folders), "folder") | {above: "the folder above"}


class Finder(BaseModal[str]):
    """A line to type on, above a list that the arrows move through."""

    DEFAULT_CSS = """
    Finder {
        & OptionList, & OptionList:focus { background: $surface; text-wrap: nowrap; text-overflow: ellipsis; }
        & OptionList > .option-list--option-highlighted { background: $primary 25%; text-style: bold; }
        & Input { margin-bottom: 1; background: $panel; }
    }
    """
    BINDINGS = [
        Binding("up", "move('cursor_up')"),
        Binding("down", "move('cursor_down')"),
        Binding("pageup", "move('page_up')"),
        Binding("pagedown", "move('page_down')"),
    ]

    def __init__(self, hint: str) -> None:
        super().__init__()
        self.line, self.options = Input(placeholder=hint, compact=True), OptionList(compact=True)
        self.options.can_focus = False
        self.shown: list[str] = []

    async def action_move(self, action: str) -> None:
        await self.options.run_action(action)


class PickScreen(Finder):
    """Dismisses with the value chosen."""

    DEFAULT_CSS = """
    PickScreen {
        & .dialog.large { width: 110; max-height: 34; }
        & OptionList { height: 1fr; max-height: 100%; }
        & #about { height: 3; border-top: solid $border-blurred; color: $text-muted; }
    }
    """

    def __init__(self, offer: Offer) -> None:
        super().__init__("type to narrow the list")
        self._offer, self._all = offer, dict[str, str]()

    def compose(self) -> ComposeResult:
        with Dialog(self._offer.title, "↑↓ move · enter choose · esc cancel", large=True):
            yield from (self.line, self.options, Static("Looking…", id="about"))

    def on_mount(self) -> None:
        self._load(Path())

    @job()
    async def _load(self, folder: Path) -> None:
        with self.app.reporting():
            self._all = await in_background(lambda: _listed(self._offer, folder))
        self.on_input_changed()

    def on_input_changed(self) -> None:
        typed = self.line.value.strip().casefold()
        found = [name for name, about in self._all.items() if typed in f"{name} {about}".casefold()]
        # A match in the name comes before one in a description.
        found.sort(key=lambda name: (name.casefold() != typed, typed not in name.casefold()))
        self.shown = found[:_MOST_SHOWN]
        width = min(max(map(len, self.shown), default=0), _NAME_WIDTH)
        self.options.set_options(
            styled(f"{name:<{width}}  ") + styled(shorten(self._all[name], 200), MUTED) for name in self.shown
        )
        self.options.highlighted = 0 if self.shown else None
        self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        place = self.options.highlighted
        about = "Nothing matches." if place is None else shorten(self._all[self.shown[place]], 400)
        self.query_one("#about", Static).update(styled(about))

    def on_input_submitted(self) -> None:
        self.options.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        name = self.shown[event.option_index]
        if self._offer.suffixes is not None and name.endswith(os.sep):
            self.line.clear()
            self._load(Path(name))
        else:
            self.dismiss(name)
