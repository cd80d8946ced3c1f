"""Branching from a step."""

from contextlib import suppress
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, Select, Static

from core.basics.errors import GementoError
from core.recipes.schema import Recipe
from core.session import Session
from core.session.previews import Specimen
from gemento_tui.app.branches.starting_point import StartingPoint
from gemento_tui.app.parts import offers
from gemento_tui.app.parts.fields import SEEDS, Entry, Field, ModelSelect, settings_entry, typed
from gemento_tui.app.widgets import BaseModal, Dialog, Problem, buttons
from gemento_tui.app.widgets.recipe_job import RecipeJob


class ForkScreen(BaseModal[None]):
    """Opens the fork that it makes."""

    CSS_PATH = "branches.tcss"
    AUTO_FOCUS = "Button.-primary"
    BINDINGS = [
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
            recipes = offers.recipes(self.bench)
            yield Entry("Recipe", "recipe", f"{setup.recipe.name}, as it was", offer=recipes)
            yield Field("Model", ModelSelect(setup.model, self.bench.host or setup.host))
            yield settings_entry()
            yield Entry("Seed", "seed", value=str(setup.seed), within=SEEDS)
            yield Problem()
            yield buttons({"Cancel": "cancel", "Fork and run": "fork(True)", "Fork": "fork(False)"})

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
        example = Specimen(f"step {at + 1}", session.setup_at(at), session, at)
        self.app.go_to("recipe", RecipeJob(self._recipe(), "save and use", use, example, role))

    def _recipe(self) -> Recipe:
        name = typed(self, "recipe")
        return self.bench.recipe(name) if name else self._session.setup_at(self._start.at).recipe

    @on(Input.Changed, "#recipe")
    def _recipe_changed(self) -> None:
        """Other stages can only be run from the start."""
        with suppress(GementoError):  # Forking says what is wrong.
            if not (self._session.has_order_of(self._recipe(), self._start.at) or self._start.edited):
                self._start.query_one(Select).value = 0

    def action_fork(self, run: bool) -> None:
        with self.app.reporting(self):
            recipe = self._recipe()
            self.bench.keep_inputs()
            child = self._session.fork(
                self._start.at,
                recipe=recipe,
                tattoo=self._start.edited,
                model=self.query_one(ModelSelect).selection,
                seed=typed(self, "seed"),
                settings=typed(self, "settings"),
            )
            child.adjust(host=self.bench.host)
            self.app.open_session(child, start="run" if run else None)
