"""What the next turn is made with: a file to attach, and a model and a recipe."""

import glob
import os
from itertools import islice
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, OptionList

from core.basics.errors import GementoError
from core.basics.files import at_home
from core.recipes.loader import override
from core.recipes.schema import Recipe
from core.text.strings import printable
from gemento_tui.app.parts import offers
from gemento_tui.app.parts.fields import Field, ModelSelect, Problem, settings_input, words
from gemento_tui.app.parts.picking import Picker
from gemento_tui.app.widgets import BaseModal, Dialog, styled

_MOST_MATCHES = 500


class AttachScreen(BaseModal[Path]):
    DEFAULT_CSS = """
    AttachScreen Input { background: $panel; margin-bottom: 1; }
    AttachScreen OptionList { height: 12; background: $surface; text-wrap: nowrap; text-overflow: ellipsis; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "complete", priority=True),
        Binding("up", "move('cursor_up')"),
        Binding("down", "move('cursor_down')"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._line, self._list = Input(placeholder="a path", compact=True), OptionList(compact=True)
        self._list.can_focus = False
        self._matches: list[str] = []

    def compose(self) -> ComposeResult:
        with Dialog("Attach a file or folder", "tab complete · ↑↓ choose · enter attach · esc cancel"):
            yield self._line
            yield self._list

    @property
    def _typed(self) -> str:
        """A file that is dropped on a terminal comes in quotes, or with its spaces escaped."""
        text = self._line.value
        bare = text.strip().strip("'\"").replace("\\ ", " ")
        return bare if not os.path.lexists(text) and os.path.lexists(bare) else text

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        folder, opening = os.path.split(self._typed)
        names = glob.iglob(f"{glob.escape(opening)}*", root_dir=at_home(folder))  # noqa: PTH207  Never raises.
        found = sorted(islice(names, _MOST_MATCHES), key=str.casefold)
        found = [name + os.sep * os.path.isdir(at_home(folder) / name) for name in found]  # noqa: PTH112
        self._matches = [os.path.join(folder, name) for name in found]  # noqa: PTH118  It keeps the last slash.
        self._list.set_options(map(styled, found))

    async def action_move(self, action: str) -> None:
        await self._list.run_action(action)

    def action_complete(self) -> None:
        place = self._list.highlighted
        shared = os.path.commonprefix(self._matches) if place is None else self._matches[place]  # noqa: RUF071
        if len(shared) > len(self._typed):
            self._line.value = printable(shared)
            self._line.action_end()
        else:
            self._list.action_cursor_down()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(at_home(self._matches[event.option_index]))

    def on_input_submitted(self) -> None:
        if self._list.highlighted is not None:
            self._list.action_select()
        elif typed := self._typed:
            lone = len(self._matches) == 1 and not os.path.lexists(at_home(typed))
            self.dismiss(at_home(self._matches[0] if lone else typed))


class HarnessScreen(BaseModal[tuple[str, Recipe]]):
    """Dismisses with the model, which is empty for the default, and the recipe."""

    DEFAULT_CSS = "HarnessScreen Field { margin-bottom: 1; } HarnessScreen Input { background: $panel; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+s,ctrl+k", "accept", priority=True)]

    def __init__(self, model: str, recipe: Recipe, host: str | None) -> None:
        super().__init__()
        self._models, self._recipe = ModelSelect(model, host), recipe

    def compose(self) -> ComposeResult:
        with Dialog("From the next turn on", "↓ list · tab next · ^s accept · esc cancel"):
            yield Field("Model", self._models)
            line = Input(placeholder=printable(self._recipe.name), id="recipe", compact=True)
            yield Picker("Recipe", line, offers.recipes(self.bench))
            yield Field("Settings", settings_input())
            yield Problem()

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        name, bench = self.query_one("#recipe", Input).value.strip(), self.bench
        try:
            settings = words(self.query_one("#settings", Input))
            recipe = (
                bench.recipe(name, settings) if name else override(self._recipe, bench.registry, settings)
            )
        except GementoError as error:
            self.query_one(Problem).show(error)
        else:
            self.dismiss((self._models.selection or "", recipe))
