"""Branching from a step."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Button, Input, Static

from core.basics.errors import GementoError
from core.session import Session
from gemento_tui.app.branches.starting_point import StartingPoint
from gemento_tui.app.parts.fields import Field, ModelSelect, Problem, settings_input, whole_number, words
from gemento_tui.app.widgets import BaseModal, Dialog


class ForkScreen(BaseModal[None]):
    """Opens the fork that it makes."""

    CSS_PATH = "branches.tcss"
    AUTO_FOCUS = "#fork"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "fork(False)", "fork", priority=True),
        Binding("ctrl+r", "fork(True)", "fork and run", priority=True),
        Binding("e", "edit", "edit the Tattoo"),
        Binding("a", "add", "add a claim"),
    ]

    def __init__(self, session: Session, at: int) -> None:
        super().__init__()
        self._session = session
        self._start = StartingPoint(session, at, range(len(session.steps) + 1))

    def compose(self) -> ComposeResult:
        setup = self._session.setup
        with Dialog(f"Fork {self._session.id}", "e edit · a add · ^s fork · ^r fork and run · esc cancel"):
            yield Static(
                "Go on from a past step in a new session. This one stays as it is.", classes="muted lead"
            )
            yield self._start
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

    def action_fork(self, run: bool) -> None:
        try:
            child = self._session.fork(
                self._start.at,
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
