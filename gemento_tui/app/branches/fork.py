"""Branching from a step."""

from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Button, Input, Select, Static

from core.basics.errors import GementoError
from core.recipes.schema import Recipe
from core.session import Session
from core.session.previews import Example
from core.text.strings import printable
from gemento_tui.app.branches.starting_point import StartingPoint
from gemento_tui.app.parts import offers
from gemento_tui.app.parts.fields import Field, ModelSelect, Problem, settings_input, whole_number, words
from gemento_tui.app.parts.picking import Picker
from gemento_tui.app.widgets import BaseModal, Dialog
from gemento_tui.app.widgets.recipe_job import RecipeJob


class ForkScreen(BaseModal[None]):
    """Opens the fork that it makes."""

    CSS_PATH = "branches.tcss"
    AUTO_FOCUS = "#fork"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "fork(False)", "fork", priority=True),
        Binding("ctrl+r", "fork(True)", "fork and run", priority=True),
        Binding("e", "edit", "edit the Tattoo"),
        Binding("ctrl+l", "edit_recipe", "edit the recipe", priority=True),
        Binding("a", "add", "add a claim"),
    ]

    def __init__(self, session: Session, at: int) -> None:
        super().__init__()
        self._session = session
        self._start = StartingPoint(session, at, range(len(session.steps) + 1))

    def compose(self) -> ComposeResult:
        setup = self._session.setup_at(self._start.at)
        with Dialog(
            f"Fork {self._session.id}", "e Tattoo · a add · ^l edit recipe · ^s fork · ^r and run · esc"
        ):
            yield Static(
                "Go on from a past step in a new session. This one stays as it is.", classes="muted lead"
            )
            yield self._start
            line = Input(placeholder=printable(f"{setup.recipe.name}, as it was"), id="recipe", compact=True)
            yield Picker("Recipe", line, offers.recipes(self.bench))
            yield Field("Model", ModelSelect(setup.model, self.bench.host or setup.host))
            yield Field("Settings", settings_input())
            yield Field("Seed", Input(str(setup.seed), id="seed", compact=True))
            yield Problem()
            with Horizontal(classes="buttons"):
                yield Button("Cancel", action="screen.cancel", compact=True)
                yield Button("Fork and run", action="screen.fork(True)", compact=True)
                yield Button("Fork", id="fork", action="screen.fork(False)", variant="primary", compact=True)

    def on_input_submitted(self) -> None:
        self.action_fork(False)

    def action_edit(self) -> None:
        self._start.edit()

    def action_add(self) -> None:
        self._start.add()

    def action_edit_recipe(self) -> None:
        def use(_: Recipe, path: Path | None) -> None:
            self.query_one("#recipe", Input).value = str(path)

        session, at = self._session, self._start.at
        turn = session.turn_after(session.state_at(at))
        role = turn.name if turn and not turn.stage.check else None
        example = Example(f"step {at + 1}", session.setup_at(at), session, at)
        self.app.go_to("recipe", RecipeJob(self._recipe(), "save and use", use, example, role))

    def _recipe(self) -> Recipe:
        name = self.query_one("#recipe", Input).value.strip()
        return self.bench.recipe(name) if name else self._session.setup_at(self._start.at).recipe

    @on(Input.Changed, "#recipe")
    def _recipe_changed(self) -> None:
        """Other stages can only be run from the start."""
        with suppress(GementoError):  # Forking says what is wrong.
            if not (self._session.has_order_of(self._recipe(), self._start.at) or self._start.edited):
                self._start.query_one(Select).value = 0

    def action_fork(self, run: bool) -> None:
        try:
            recipe = self._recipe()
            self.bench.keep_inputs()
            child = self._session.fork(
                self._start.at,
                recipe=recipe,
                tattoo=self._start.edited,
                model=self.query_one(ModelSelect).selection,
                seed=whole_number(self.query_one("#seed", Input)),
                settings=words(self.query_one("#settings", Input)),
            )
            child.adjust(host=self.bench.host)
        except GementoError as error:
            self.query_one(Problem).show(error)
        else:
            self.app.open_session(child, start="run" if run else None)
