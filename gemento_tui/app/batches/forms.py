"""Setting up a batch, an experiment or a race. The fields are the flags of their commands."""

from pathlib import Path
from typing import Any, ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid, Horizontal, Vertical, VerticalScroll
from textual.widgets import Button, Input, Static

from core.basics.errors import GementoError, InputError
from core.recipes.loader import DEFAULT_RECIPE
from gemento_tui.app.batches.live import read_minutes
from gemento_tui.app.parts import offers, runs
from gemento_tui.app.parts.fields import (
    Field,
    Problem,
    load_plugins,
    settings_input,
    whole_number,
    words,
)
from gemento_tui.app.parts.picking import Choice, Offer, Picker
from gemento_tui.app.parts.reading import FirstTask, ReadingFields
from gemento_tui.app.parts.setup import ensure_ready
from gemento_tui.app.widgets import BaseModal, ConfirmScreen, Dialog
from gemento_tui.batches.batching import Batching, Request
from gemento_tui.experiments.duration import likely_duration
from gemento_tui.experiments.files import builtin_experiments, draft_experiment

_LISTS = {"checks", "plugins", "recipes", "models", "hosts", "settings", "tools", "columns"}
_NUMBERS = {"limit": 1, "count": 1, "repeats": 1, "seed": 0, "jobs": 1}
"""With the least of each."""
_MOST_JOBS = 256


def _input(name: str, hint: str, value: str = "") -> Input:
    return Input(value, placeholder=hint, id=name, compact=True)


class Form(BaseModal[str]):
    """Dismisses with the id of the batch that it has started."""

    CSS_PATH = "batches.tcss"
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+r", "start", "start", priority=True)]
    heading: ClassVar[str]
    _starting = False

    def own_fields(self) -> ComposeResult:
        raise NotImplementedError

    async def create(self, batching: Batching, values: dict[str, Any]) -> str | None:
        """Store the batch, unless the person thinks better of it."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Dialog(self.heading, "enter start · tab next · ↓ list · esc cancel"):
            with VerticalScroll(can_focus=False):
                yield from self.own_fields()
                yield Picker(
                    "Models",
                    _input("models", self.bench.settings.model or "the default"),
                    Offer("Models"),
                    several=True,
                )
                yield Field("Settings", settings_input())
                yield from offers.harness_pickers(self.bench)
                yield Field("Hosts", _input("hosts", self.bench.host or "the local Ollama"))
                with Grid():
                    yield Field("Limit", _input("limit", "all tasks"))
                    yield Field("Count", _input("count", "as the set has"))
                    yield Field("Split", _input("split", "test or dev"))
                    yield Field("Difficulty", _input("difficulty", "easy, medium, hard"))
                    yield Field("Length", _input("length", "as in 10,40,160"))
                    yield Field("Seed", _input("seed", "0"))
                    yield Field("Jobs", _input("jobs", "one for each host"))
            yield Problem()
            with Horizontal(classes="buttons"):
                yield Button("Start", action="screen.start", variant="primary", compact=True)

    def on_mount(self) -> None:
        self._list_models()

    @work
    async def _list_models(self) -> None:
        try:
            installed = await self.bench.runtime.installed()
        except GementoError:
            return  # Starting tells what is wrong, and offers set-up.
        for picker in self.query(Picker):
            if "model" in str(picker.query_one(Input).id):
                picker.offer = Offer("Models", lambda: [Choice(name) for name in installed])

    @on(Input.Submitted)
    def action_start(self) -> None:
        if not self._starting:
            self._starting = True
            self._start()

    @work
    async def _start(self) -> None:
        problem, button = self.query_one(Problem), self.query_one(Button)
        problem.show(None)
        button.label = "Starting…"
        try:
            load_plugins(self.bench, self.query_one("#plugins", Input))
            values = {str(line.id): _read(line) for line in self.query(Input) if _filled(line)}
            ready = {"hosts", "models"} <= values.keys() or await ensure_ready(self)
            if ready and (key := await self.create(Batching(self.bench), values)):
                runs.start(self.app, key, values.get("jobs"))
                self.dismiss(key)
        except GementoError as error:
            problem.show(error)
        self._starting, button.label = False, "Start"


def _filled(line: Input) -> bool:
    return bool(line.value.strip()) and all(node.display for node in line.ancestors_with_self)


def _read(line: Input) -> Any:
    if line.id == "jobs":
        return whole_number(line, 1, _MOST_JOBS)
    if line.id in _NUMBERS:
        return whole_number(line, _NUMBERS[line.id])
    return words(line) if line.id in _LISTS else line.value.strip()


class TasksFields(Vertical):
    """The set. For a file, also how to read it, and its first task."""

    DEFAULT_CSS = """
    TasksFields {
        height: auto;
        ReadingFields, FirstTask { display: none; }
        &.-file ReadingFields, &.-file FirstTask { display: block; }
    }
    """

    def compose(self) -> ComposeResult:
        yield Picker("Tasks", _input("tasks", "a built-in set or a file", "quick"), offers.task_sets())
        yield ReadingFields()
        yield FirstTask()

    def on_input_changed(self) -> None:
        name = self.query_one("#tasks", Input).value.strip()
        self.set_class(bool(Path(name).suffix), "-file")
        if Path(name).suffix:
            self.query_one(FirstTask).show(name, self.query_one(ReadingFields))


class BatchForm(Form):
    heading = "New batch"

    def own_fields(self) -> ComposeResult:
        yield TasksFields()
        line = _input("recipes", "the first is the baseline", f"raw {DEFAULT_RECIPE}")
        yield Picker("Recipes", line, offers.recipes(self.bench), several=True)
        yield Field("Repeats", _input("repeats", "1"))

    async def create(self, batching: Batching, values: dict[str, Any]) -> str:
        return await batching.create(Request.of(values), self.app.tell)


class TuneForm(Form):
    heading = "Tune: find the best recipe"

    def own_fields(self) -> ComposeResult:
        from gemento_tui.tuning.tune import USUAL_MINUTES

        yield TasksFields()
        yield Picker(
            "Recipes", _input("recipes", "those that fit the tasks"), offers.recipes(self.bench), several=True
        )
        yield Picker(
            "Teacher", _input("teacher_model", "the model that writes instructions"), Offer("Models")
        )
        yield Field("Minutes", _input("minutes", "the time budget", str(USUAL_MINUTES)))
        yield Field("Write to", _input("out", "tuned-1.toml"))

    async def create(self, batching: Batching, values: dict[str, Any]) -> str:
        from gemento_tui.tuning.tune import create_race

        minutes, out = read_minutes(values.get("minutes", "")), values.get("out")
        request, flags = Request.of(values), {"teacher": values.get("teacher_model")}
        return await create_race(batching, request, minutes, out and Path(out), self.app.tell, flags)


class ExperimentForm(Form):
    heading = "Experiment"

    def __init__(self) -> None:
        super().__init__()
        self._builtin = builtin_experiments()

    def own_fields(self) -> ComposeResult:
        listed = [Choice(name, experiment.question) for name, experiment in self._builtin.items()]
        offer = Offer("Experiments", lambda: listed, (".toml",))
        yield Picker("Name", _input("name", "a built-in name or a TOML file", "harness-levels"), offer)
        yield Field("", Static(id="question", classes="muted"))
        yield ReadingFields()
        for size in ("small", "large"):
            line = _input(f"{size}_model", f"the {size} model")
            yield Picker(size.capitalize(), line, Offer("Models")).add_class("size")
        yield Field("Repeats", _input("repeats", "1"))

    @on(Input.Changed, "#name")
    def _describe(self, event: Input.Changed) -> None:
        experiment = self._builtin.get(event.value.strip())
        self.query_one("#question", Static).update(experiment.question if experiment else "")
        self.query_one(ReadingFields).display = experiment is None
        for picker in self.query(".size"):
            picker.display = experiment is None or experiment.needs_two_models
            if not picker.display:
                picker.query_one(Input).clear()

    async def create(self, batching: Batching, values: dict[str, Any]) -> str | None:
        if "name" not in values:
            raise InputError("The experiment is not named.", "Choose one, or type the path of its file.")
        draft = await draft_experiment(batching, values["name"], values, self.app.tell)
        question = likely_duration(batching.store, draft, values.get("jobs"))
        if await self.app.push_screen_wait(ConfirmScreen(question, "Start")):
            return await batching.save(draft)
        return None
