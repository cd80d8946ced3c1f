"""Setting up a batch, an experiment or a race. The fields are the flags of their commands."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid, Vertical, VerticalScroll
from textual.widgets import Button, Input, Static

from core.basics.errors import GementoError, InputError
from core.recipes.loader import DEFAULT_RECIPE
from gemento_tui.app.batches.live import read_minutes
from gemento_tui.app.parts import offers, runs
from gemento_tui.app.parts.fields import COUNTS, JOBS, SEEDS, Entry, Field, filled, typed
from gemento_tui.app.parts.offers import TASK_FILES, ReadingFields
from gemento_tui.app.parts.picking import Offer
from gemento_tui.app.parts.setup import ensure_ready
from gemento_tui.app.widgets import MUTED, BaseModal, Dialog, Problem, buttons, job, styled
from gemento_tui.app.widgets.boxes import in_form
from gemento_tui.app.widgets.shell import Shell
from gemento_tui.batches.batching import Batching, Request
from gemento_tui.experiments.duration import likely_duration
from gemento_tui.experiments.files import builtin_experiments, draft_experiment
from gemento_tui.wording.task_text import how_read, preview
from tasksets.builtin import SETS
from tasksets.files.reading import Reading

_TYPING_SECONDS = 0.3


class Form(BaseModal[str]):
    """Dismisses with the id of the batch that it has started."""

    CSS_PATH = "batches.tcss"
    AUTO_FOCUS = "Input"
    BINDINGS = [Binding("ctrl+r", "start", "start", priority=True)]
    heading: ClassVar[str]

    def __init__(self) -> None:
        super().__init__()
        self._installed: dict[str, str] = {}
        self.models = Offer("Models", self._installed)

    def own_fields(self) -> ComposeResult:
        raise NotImplementedError

    async def create(self, batching: Batching, values: dict[str, Any]) -> str | None:
        """Store the batch, unless the person thinks better of it."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Dialog(self.heading, "enter start · tab next · ↓ list · esc cancel"):
            with VerticalScroll(can_focus=False):
                yield from self.own_fields()
                model = self.bench.settings.model or "the default"
                yield Entry("Models", "models", model, offer=self.models, several=True)
                yield from offers.harness_entries(self.bench)
                yield Entry("Hosts", "hosts", self.bench.host or "the local Ollama", several=True)
                with Grid():
                    yield Entry("Limit", "limit", "all tasks", within=COUNTS)
                    yield Entry("Count", "count", "as the set has", within=COUNTS)
                    yield Entry("Split", "split", "test or dev")
                    yield Entry("Difficulty", "difficulty", "easy, medium, hard")
                    yield Entry("Length", "length", "as in 10,40,160")
                    yield Entry("Seed", "seed", "0", within=SEEDS)
                    yield Entry("Jobs", "jobs", "one for each host", within=JOBS)
            yield Problem()
            yield buttons({"Start": "start"})

    def on_mount(self) -> None:
        self._list_models()

    @job()
    async def _list_models(self) -> None:
        with suppress(GementoError):  # Starting tells what is wrong, and offers set-up.
            self._installed |= dict.fromkeys(await self.bench.runtime.installed(), "")

    @on(Input.Submitted)
    @job("ignore")
    async def action_start(self) -> None:
        button = self.query_one("Button.-primary", Button)
        button.label = "Starting…"
        try:
            offers.load_plugins(self.bench, self)
            values = filled(self)
            ready = {"hosts", "models"} <= values.keys() or await ensure_ready(self)
            if ready and (key := await self.create(Batching(self.bench), values)):
                runs.start(self.app, key, values.get("jobs"))
                self.dismiss(key)
        finally:
            button.label = "Start"


class TasksFields(Vertical):
    """The set. For a file, also how to read it, and its first task or why it cannot be read."""

    app: Shell

    def compose(self) -> ComposeResult:
        offer = Offer("Tasks", SETS, TASK_FILES, files_first=True)
        yield Entry("Tasks", "tasks", "a built-in set or a file", "quick", offer=offer)
        yield ReadingFields()
        yield Static(id="first")

    def on_input_changed(self) -> None:
        name = typed(self, "tasks")
        self.set_class(bool(Path(name).suffix), "-file")
        if Path(name).suffix:
            self._preview(name, self.query_one("#first", Static))

    @job()
    async def _preview(self, name: str, first: Static) -> None:
        first.border_title, first.border_subtitle = "The first task, as the model will see it", ""
        await asyncio.sleep(_TYPING_SECONDS)
        try:
            reading = Reading(**filled(self.query_one(ReadingFields)))
            found = await asyncio.to_thread(self.app.bench.tasks, name, lambda notice: None, reading)
        except InputError as error:
            first.update(styled(in_form(error), "$error"))
            return
        first.border_subtitle = styled(how_read(found))
        notices = styled("".join(f"\n{notice}" for notice in found.notices), MUTED)
        first.update(styled(preview(found.cases[0].task)) + notices)


class BatchForm(Form):
    heading = "New batch"

    def own_fields(self) -> ComposeResult:
        yield TasksFields()
        hint, offer = "the first is the baseline", offers.recipes(self.bench)
        yield Entry("Recipes", "recipes", hint, f"raw {DEFAULT_RECIPE}", offer=offer, several=True)
        yield Entry("Repeats", "repeats", "1", within=COUNTS)

    async def create(self, batching: Batching, values: dict[str, Any]) -> str:
        return await batching.create(Request.of(values), self.app.tell)


class TuneForm(Form):
    heading = "Tune: find the best recipe"

    def own_fields(self) -> ComposeResult:
        from gemento_tui.tuning.tune import USUAL_MINUTES

        yield TasksFields()
        offer = offers.recipes(self.bench)
        yield Entry("Recipes", "recipes", "those that fit the tasks", offer=offer, several=True)
        yield Entry("Teacher", "teacher_model", "the model that writes instructions", offer=self.models)
        yield Entry("Minutes", "minutes", "the time budget", str(USUAL_MINUTES))
        yield Entry("Write to", "out", "tuned-1.toml")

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
        offer = Offer("Experiments", {name: one.question for name, one in self._builtin.items()}, (".toml",))
        yield Entry("Name", "name", "a built-in name or a TOML file", "harness-levels", offer=offer)
        yield Field("", Static(id="question", classes="muted"))
        yield ReadingFields()
        for size in ("small", "large"):
            model = Entry(size.capitalize(), f"{size}_model", f"the {size} model", offer=self.models)
            yield model.add_class("size")
        yield Entry("Repeats", "repeats", "1", within=COUNTS)

    @on(Input.Changed, "#name")
    def _describe(self, event: Input.Changed) -> None:
        experiment = self._builtin.get(event.value.strip())
        self.query_one("#question", Static).update(experiment.question if experiment else "")
        self.query_one(ReadingFields).display = experiment is None
        self.query(".size").set(display=experiment is None or experiment.needs_two_models)

    async def create(self, batching: Batching, values: dict[str, Any]) -> str | None:
        if "name" not in values:
            raise InputError("The experiment is not named.", "Choose one, or type the path of its file.")
        draft = await draft_experiment(batching, values["name"], values, self.app.tell)
        question = likely_duration(batching.store, draft, values.get("jobs"))
        return await batching.save(draft) if await self.app.agreed(question, "Start") else None
