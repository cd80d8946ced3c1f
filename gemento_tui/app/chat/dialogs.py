"""What the next turn is made with: a file to attach, and a model and a recipe."""

import glob
import os
from itertools import islice

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, OptionList

from core.basics.files import at_home
from core.recipes.loader import override
from core.recipes.schema import Recipe
from core.text.strings import printable
from gemento_tui.app.parts import offers
from gemento_tui.app.parts.fields import Entry, Field, ModelSelect, settings_entry, typed
from gemento_tui.app.parts.picking import Finder
from gemento_tui.app.widgets import BaseModal, Dialog, Problem, styled

_MOST_MATCHES = 500


class AttachScreen(Finder):
    DEFAULT_CSS = "AttachScreen OptionList { height: 12; }"
    BINDINGS = [Binding("tab", "complete", priority=True)]

    def compose(self) -> ComposeResult:
        with Dialog("Attach a file or folder", "tab complete · ↑↓ choose · enter attach · esc cancel"):
            yield from (self.line, self.options)

    @property
    def _typed(self) -> str:
        """A file that is dropped on a terminal comes in quotes, or with its spaces escaped."""
        text = self.line.value
        bare = text.strip().strip("'\"").replace("\\ ", " ")
        return bare if not os.path.lexists(text) and os.path.lexists(bare) else text

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        folder, opening = os.path.split(self._typed)
        names = glob.iglob(f"{glob.escape(opening)}*", root_dir=at_home(folder))  # noqa: PTH207  Never raises.
        found = sorted(islice(names, _MOST_MATCHES), key=str.casefold)
        found = [name + os.sep * os.path.isdir(at_home(folder) / name) for name in found]  # noqa: PTH112
        self.shown = [os.path.join(folder, name) for name in found]  # noqa: PTH118  It keeps the last slash.
        self.options.set_options(map(styled, found))

    def action_complete(self) -> None:
        place = self.options.highlighted
        shared = os.path.commonprefix(self.shown) if place is None else self.shown[place]  # noqa: RUF071
        if len(shared) > len(self._typed):
            self.line.value = printable(shared)
            self.line.action_end()
        else:
            self.options.action_cursor_down()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self.shown[event.option_index])

    def on_input_submitted(self) -> None:
        if self.options.highlighted is not None:
            self.options.action_select()
        elif path := self._typed:
            lone = len(self.shown) == 1 and not os.path.lexists(at_home(path))
            self.dismiss(self.shown[0] if lone else path)


class HarnessScreen(BaseModal[tuple[str, Recipe]]):
    """Dismisses with the model, which is empty for the default, and the recipe."""

    DEFAULT_CSS = "HarnessScreen Field { margin-bottom: 1; } HarnessScreen Input { background: $panel; }"
    BINDINGS = [Binding("ctrl+s,ctrl+k", "accept", priority=True)]

    def __init__(self, model: str, recipe: Recipe, host: str | None) -> None:
        super().__init__()
        self._models, self._recipe = ModelSelect(model, host), recipe

    def compose(self) -> ComposeResult:
        with Dialog("From the next turn on", "↓ list · tab next · ^s accept · esc cancel"):
            yield Field("Model", self._models)
            yield Entry("Recipe", "recipe", self._recipe.name, offer=offers.recipes(self.bench))
            yield settings_entry()
            yield Problem()

    @on(Input.Submitted)
    def action_accept(self) -> None:
        with self.app.reporting(self):
            name, settings, bench = typed(self, "recipe"), typed(self, "settings"), self.bench
            recipe = (
                bench.recipe(name, settings) if name else override(self._recipe, bench.registry, settings)
            )
            self.dismiss((self._models.selection or "", recipe))
