"""Starting a session: a prompt or a task, a recipe and a model."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static, TextArea

from core.basics import limits
from core.basics.errors import GementoError, InputError
from core.engine.state import Setup
from core.protocols.task import Task
from core.recipes.loader import DEFAULT_RECIPE, load_recipe
from core.recipes.schema import Recipe
from core.session import Session
from core.session.previews import Specimen
from core.store.memories import Memories
from core.text.strings import printable, storable
from gemento_tui.app.home.task_browser import ChosenTask, TaskBrowser, extras
from gemento_tui.app.parts import offers
from gemento_tui.app.parts.fields import SEEDS, Entry, Field, ModelSelect, typed, typed_path
from gemento_tui.app.parts.picking import Offer
from gemento_tui.app.parts.setup import ensure_ready
from gemento_tui.app.widgets import BaseScreen, Footer, Problem, buttons, job, pane, styled
from gemento_tui.app.widgets.recipe_job import RecipeJob


class NewSessionScreen(BaseScreen):
    CSS_PATH = "home.tcss"
    AUTO_FOCUS = "TextArea"
    BINDINGS = [
        Binding("ctrl+s", "start('step')", "step", priority=True, tooltip="Start, and pause after one step"),
        Binding("ctrl+r", "start('run')", "run", priority=True, tooltip="Start, and run to the end"),
        Binding("ctrl+o", "browse", "choose a task", priority=True, tooltip="Browse the sets, or a file"),
        Binding("ctrl+l", "edit_recipe", "edit recipe", priority=True, tooltip="Make a recipe from this one"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._chosen: ChosenTask | None = None
        self._chosen_text = ""

    def compose(self) -> ComposeResult:
        with Vertical(id="sheet"):
            yield TextArea(placeholder="Type a question, or press ctrl+o to choose a task.", classes="pane")
            with pane(VerticalScroll(id="harness", can_focus=False), "Harness"):
                recipes, files = offers.recipes(self.bench), Offer("Documents", suffixes=())
                yield Entry("Recipe", "recipe", value=DEFAULT_RECIPE, offer=recipes).add_class("recipe")
                yield Field("", Static(id="about", classes="muted"))
                yield Field("Model", ModelSelect())
                hint = 'files or folders, such as notes.md "My papers"'
                yield Entry("Documents", "documents", hint, offer=files, several=True)
                hint = "of the documents: detected, or such as cp1250"
                yield Entry("Encoding", "encoding", hint).add_class("encoding")
                names = [memory.name for memory in Memories(self.bench.store).named()]
                hint = ", ".join(["a session's id, or a memory's name", *names[:8]])
                memory = Entry("Memory", "memory", hint)
                memory.line.suggester = SuggestFromList(names)
                yield memory
                yield from offers.harness_entries(self.bench)
                yield Entry("Seed", "seed", value="0", within=SEEDS)
            yield Problem()
            yield buttons({"Choose a task": "browse", "Run": "start('run')", "Step": "start('step')"})
        yield Footer()

    def on_mount(self) -> None:
        self._name_prompt()

    @property
    def _task_in_use(self) -> ChosenTask | None:
        """A task whose text was changed is a prompt like any other: its gold answer no longer holds."""
        return self._chosen if self.query_one(TextArea).text == self._chosen_text else None

    @on(TextArea.Changed)
    def _name_prompt(self) -> None:
        area, task = self.query_one(TextArea), self._task_in_use
        area.border_title = styled(f"New session: {task.reference}" if task else "New session")
        area.border_subtitle = extras(task.case) if task else "changed, so not scored" if self._chosen else ""

    @on(Input.Changed, "#recipe")
    def _describe_recipe(self, event: Input.Changed) -> None:
        about = ""
        with suppress(GementoError):  # Starting says what is wrong.
            about = load_recipe(event.value.strip(), self.bench.registry).description
        self.query_one("#about", Static).update(styled(about))

    @on(Input.Changed, "#documents")
    def _offer_encoding(self, event: Input.Changed) -> None:
        self.set_class(bool(event.value.strip()), "-documents")

    def on_input_submitted(self) -> None:
        self.action_start("step")

    def action_browse(self) -> None:
        def take(task: ChosenTask) -> None:
            area = self.query_one(TextArea)
            # As an edit, so that undo brings back what was typed.
            area.replace(printable(task.case.task.prompt), (0, 0), area.document.end)
            area.move_cursor((0, 0))
            self._chosen, self._chosen_text = task, area.text

        self.app.dialog(TaskBrowser(), take)

    def action_back(self) -> None:
        if self.query_one(TextArea).text.strip() and not self._task_in_use:
            self.app.confirm("Discard this prompt?", "Discard", self.dismiss)
        else:
            self.dismiss()

    @job("ignore")
    async def action_start(self, start: Literal["step", "run"]) -> None:
        harness = self.query_one("#harness")
        harness.border_subtitle = "starting…"
        try:
            if session := await self._create():
                if self.is_active:
                    self.dismiss()
                self.app.open_session(session, start=start)
        finally:
            harness.border_subtitle = ""

    async def _create(self) -> Session | None:
        """Everything typed is checked before any server is asked."""
        task, prompt = self._task_in_use, self.query_one(TextArea).text
        if not prompt.strip():
            raise InputError("The prompt is empty.", "Type a question, or press ctrl+o to choose a task.")
        recipe, seed, name = self._recipe(), typed(self, "seed"), typed(self, "memory")
        memory = Memories(self.bench.store).find(name) if name else None
        paths = [typed_path(word) for word in typed(self, "documents")]
        documents = await self.app.read_documents(paths, typed(self, "encoding") or None)
        if not (model := self.query_one(ModelSelect).selection or await ensure_ready(self)):
            return None
        return await self.bench.start(
            task.case if task else prompt, recipe,
            documents=documents, model=model, seed=seed, memory=memory,
            task_ref=task.reference if task else None,
        )  # fmt: skip

    def action_edit_recipe(self) -> None:
        def use(_: Recipe, path: Path | None) -> None:
            line.value = str(path)

        line, task = self.query_one("#recipe", Input), self._task_in_use
        name, prompt = line.value.strip() or DEFAULT_RECIPE, storable(self.query_one(TextArea).text)
        offers.load_plugins(self.bench, self)
        start = typed_path(name) if name.endswith(".toml") else self.bench.recipe(name)
        work = (
            task.case.task if task else Task(prompt=prompt.strip()[: limits.PROMPT_CHARS] or "(your prompt)")
        )
        model = self.query_one(ModelSelect).selection or self.bench.settings.model or ""
        example = Specimen("this task", Setup(task=work, recipe=Recipe(), model=model, host=self.bench.host))
        self.app.go_to("recipe", RecipeJob(start, "save and use", use, example))

    def _recipe(self) -> Recipe:
        if not (name := typed(self, "recipe")):
            raise InputError(
                "The recipe is not named.", "Type its name or path, or press ↓ there for a list."
            )
        offers.load_plugins(self.bench, self)
        settings, tools, checks = (typed(self, key) for key in ("settings", "tools", "checks"))
        return self.bench.recipe(name, settings, tools=tools, checks=checks, tool_files=self.app.tool_files)
