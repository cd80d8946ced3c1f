"""The recipe editor: the text, its stages, its mistakes as one types, and the prompt that comes of it."""

import asyncio
import itertools
import os
import re
from pathlib import Path

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Horizontal
from textual.widgets import Input, Label, Static, TextArea

from core.basics import limits
from core.basics.errors import GementoError, InputError
from core.basics.files import read_bytes, write_text
from core.recipes.loader import load_recipe
from core.recipes.schema import Recipe
from core.recipes.wordings import roles_of
from core.session.previews import preview
from core.text.strings import printable, shorten
from gemento_tui.app.parts import offers
from gemento_tui.app.parts.picking import Offer, pick
from gemento_tui.app.parts.wording import prompt_size
from gemento_tui.app.recipes.diagram import LEGEND, diagram
from gemento_tui.app.recipes.parts import Piece, pieces, role_piece
from gemento_tui.app.widgets import MUTED, BaseModal, job, pane, styled
from gemento_tui.app.widgets.lines import Lines, line, paragraphs
from gemento_tui.app.widgets.recipe_job import RecipeJob
from gemento_tui.wording import recipe_text

_TYPING_SECONDS = 0.15
_PREVIEW_CHARS = 20_000


class RecipeArea(TextArea):
    """It marks the line of a mistake."""

    faulty: int | None = None

    def mark(self, number: int | None) -> None:
        if number != self.faulty:
            self.faulty = number
            self.notify_style_update()  # Drops the lines as last painted.
            self.refresh()

    def on_resize(self) -> None:
        self.scroll_cursor_visible()  # A long error takes rows from it.

    def get_line(self, line_index: int) -> Text:
        text = super().get_line(line_index)
        if line_index == self.faulty:
            text.stylize("underline")
            text.append("  ◀ ✗", f"bold {self.app.current_theme.error}")
        return text


class RecipeEditor(BaseModal[None]):
    CSS_PATH = "recipes.tcss"
    AUTO_FOCUS = "RecipeArea"
    BINDINGS = [
        Binding("ctrl+r", "finish(True)", "run", priority=True),
        Binding("ctrl+s", "finish(False)", "save", priority=True),
        Binding("ctrl+o", "add", "add", priority=True),
        Binding("ctrl+l", "load", "start from", priority=True),
    ]

    def __init__(self, task: RecipeJob) -> None:
        super().__init__()
        self._job = task
        self.recipe: Recipe | None = None
        """The latest text that had no mistake."""
        self._ours: Path | None = None
        """The file that may be replaced unasked, since it was opened or saved here."""
        self._kept = ""
        self._role: str | None = None
        self.area = pane(RecipeArea(language="toml", show_line_numbers=True), "Recipe")
        self._name_line = Input(id="name", compact=True, select_on_focus=False)
        self.prompt = Lines(classes="pane", follow=True)
        # Held here, as a review may end while the dialog closes and a query would find nothing.
        self._stages, self._verdict = pane(Static(id="stages"), "Stages", LEGEND), Static(id="verdict")

    def compose(self) -> ComposeResult:
        yield self._stages
        with Container(id="sides"):
            yield self.area
            yield self.prompt
        yield self._verdict
        with Horizontal(id="naming"):
            yield Label("Name", classes="muted")
            yield self._name_line
        keys = {"^r": self._job.action, "^o": "add", "^l": "start from", "^s": "save", "esc": "close"}
        parts = (styled(key, "bold $accent") + styled(f" {word}") for key, word in keys.items())
        yield Static(styled("  ").join(parts), id="keys")

    def on_mount(self) -> None:
        self.area.theme = "css" if self.app.current_theme.dark else "github_light"
        with self.app.reporting():
            self._open(self._job.start, self._job.role)

    @property
    def _path(self) -> Path:
        name = self._name_line.value.strip()
        if not re.fullmatch(r"[\w./\\ -]*[\w-]", name):
            raise InputError("The recipe needs a name.", "Use letters, digits and hyphens.")
        return Path(name.removesuffix(".toml") + ".toml")

    def _open(self, start: Recipe | Path, role: str | None = None) -> None:
        if isinstance(start, Path):
            text = read_bytes(start, limits.RECIPE_BYTES).decode("utf-8-sig", "replace")
            self._ours, self._name_line.value = start, str(start).removesuffix(".toml")
        else:
            text = recipe_text.text_of(start, self.bench.registry)
            self._name_line.value = _free_name(start.name)
        # As an edit, so that undo brings back what was typed.
        self.area.replace(printable(text), (0, 0), self.area.document.end)
        self.area.move_cursor((0, 0))
        if (recipe := self._check()) and (roles := roles_of(recipe)) and (role or len(roles) == 1):
            self._insert(role_piece(recipe, role if role in roles else roles[0]))
        self._kept = self.area.text

    def _insert(self, piece: Piece) -> None:
        area, keys = self.area, next(iter(piece.values))
        text = recipe_text.with_values(area.text, piece.values)
        area.replace(printable(text), (0, 0), area.document.end)
        number = recipe_text.line_of(area.text, keys) or 0
        if area.document.lines[number].endswith('"""') and area.document.lines[number].count('"""') == 1:
            area.move_cursor((number + 1, 0))
        else:
            area.move_cursor((number, len(area.document.lines[number])))

    def _check(self) -> Recipe | None:
        try:
            self.recipe = recipe_text.load_text(self.area.text, self._path, self.bench.registry)
        except GementoError as error:
            number = error.line if isinstance(error, recipe_text.TextError) else None
            self.area.mark(number)
            where = "" if number is None else f"Line {number + 1}: "
            self._verdict.update(styled(f"✗ {where}{shorten(str(error), 400)}", "$error"))
            return None
        self.area.mark(None)
        about = f"Valid. Saving writes only the difference, to {self._path}."
        self._verdict.update(styled("✓ ", "$success") + styled(about, MUTED))
        return self.recipe

    @on(TextArea.SelectionChanged)
    def _follow_cursor(self) -> None:
        if recipe_text.stage_at(self.area.document.lines, self.area.cursor_location[0]) != self._role:
            self._review()

    @on(TextArea.Changed)
    @on(Input.Changed)
    @job()
    async def _review(self) -> None:
        await asyncio.sleep(_TYPING_SECONDS)
        self._role = recipe_text.stage_at(self.area.document.lines, self.area.cursor_location[0])
        if recipe := self._check():
            self._stages.update(diagram(recipe, self._role))
            await self._preview(recipe)

    async def _preview(self, recipe: Recipe) -> None:
        example = self._job.example
        pane(self.prompt, "Prompt")
        try:
            if example is None:
                raise InputError("There is no task to show a prompt for.")
            if not (found := await preview(recipe, example, self._role, self.bench.resources)):
                raise InputError("The first prompt is known only once a tool has run.")
        except GementoError as error:
            self.prompt.show([line(str(error), MUTED)])
            return
        role, request = found
        pane(self.prompt, f"Prompt of {role} · {shorten(example.name, 30)}", prompt_size(request))
        lines = []
        for message in request.messages:
            text, cut = message.content[-_PREVIEW_CHARS:], len(message.content) > _PREVIEW_CHARS
            lines += [line(message.role, "bold $primary"), *paragraphs("…" * cut + text)]
        self.prompt.show(lines)

    def action_add(self) -> None:
        if not (recipe := self._check()):
            self.app.bell()
            return
        named = {piece.name: piece for piece in pieces(recipe, self.bench.registry, self._job.labels)}
        offer = Offer("Add to the recipe", {name: piece.about for name, piece in named.items()})
        pick(self.app, offer, lambda name: self._insert(named[name]))

    def action_load(self) -> None:
        def load(name: str) -> None:
            self._open(self.bench.recipe(name) if name in self.bench.registry.recipes else Path(name))

        pick(self.app, offers.recipes(self.bench, "Start from"), load)

    @job()
    async def action_finish(self, run: bool) -> None:
        if not (recipe := self._check()):
            self.app.bell()
            return
        saves = self._job.saves or not run
        if saves and not await self._save():
            return
        if run:
            self.dismiss(None)
            self._job.run(recipe, self._path if saves else None)
        else:
            self.app.tell(f"Wrote {self._path.absolute()}")

    async def _save(self) -> bool:
        path, registry = self._path, self.bench.registry
        if path != self._ours and os.path.lexists(path):
            try:
                load_recipe(str(path), registry)
            except InputError:  # No recipe, so perhaps the config or some other input.
                self.bench.check_outputs([path])
            if not await self.app.agreed(f"{path} exists. Replace it?", "Replace"):
                return False
        write_text(path, recipe_text.only_difference(self.area.text, path, registry))
        self.bench.read.add(path.resolve())
        self._ours, self._kept = path, self.area.text
        return True

    @property
    def unsaved(self) -> bool:
        return self.area.text != self._kept


def _free_name(name: str) -> str:
    """Each wording gets a file of its own, so that trying a new one loses none."""
    stem = re.sub(r"-\d+$", "", re.match(r"[\w-]*", name)[0]) or "recipe"  # type: ignore[index]
    start = int(number[1]) + 1 if (number := re.search(r"-(\d{1,6})$", name)) else 2
    return next(one for n in itertools.count(start) if not os.path.lexists(f"{(one := f'{stem}-{n}')}.toml"))
