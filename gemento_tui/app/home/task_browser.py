"""Choosing a task from a built-in set or a file."""

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Input, OptionList, Select, Static
from textual.widgets.option_list import Option

from core.basics.errors import InputError
from core.text.strings import counted, shorten
from gemento_tui.app.parts.fields import Field
from gemento_tui.app.parts.offers import task_files
from gemento_tui.app.parts.picking import Picker
from gemento_tui.app.parts.reading import ReadingFields
from gemento_tui.app.widgets import BaseModal, Dialog, styled
from gemento_tui.wording.task_text import how_read, preview
from tasksets.builtin import SETS

if TYPE_CHECKING:
    from tasksets.case import Case

_FILE = "a file…"


@dataclass(frozen=True)
class ChosenTask:
    reference: str
    case: "Case"


class TaskBrowser(BaseModal[ChosenTask]):
    CSS_PATH = "home.tcss"
    AUTO_FOCUS = "#sets"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "app.focus('sets')", show=False),
        Binding("right", "app.focus('tasks')", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._source = ""
        self._cases: tuple[Case, ...] = ()

    def compose(self) -> ComposeResult:
        with Dialog("Choose a task", "←→↑↓ browse · tab options · enter choose · esc cancel", large=True):
            with Horizontal(id="lists"):
                yield OptionList(*(Option(name, name) for name in (*SETS, _FILE)), id="sets", classes="pane")
                with Vertical():
                    yield OptionList(id="tasks", classes="pane")
                    with VerticalScroll(id="preview", classes="pane"):
                        yield Static(id="prompt")
            with Horizontal(id="draw"):
                yield Field("Split", _choice("split", "test", "dev"))
                yield Field("Difficulty", _choice("difficulty", "medium", "easy", "hard"))
            hint = "JSON Lines, CSV, Excel, Parquet, YAML…; then enter"
            yield Picker("File", Input(placeholder=hint, id="path", compact=True), task_files(), id="file")
            yield ReadingFields()

    def on_mount(self) -> None:
        self.query_one("#sets").border_title = "Sets"

    @property
    def _set(self) -> str:
        return (*SETS, _FILE)[self.query_one("#sets", OptionList).highlighted or 0]

    @on(OptionList.OptionHighlighted, "#sets")
    @on(Select.Changed)
    @on(Input.Submitted)
    @work(exclusive=True)
    async def _load(self) -> None:
        from tasksets.files.reading import Reading

        from_file = self._set == _FILE
        self.set_class(from_file, "-file")
        name = self.query_one("#path", Input).value.strip() if from_file else self._set
        self._list(
            name, (), "Loading…" if name else "Press enter, and type the path of a task file or press ↓."
        )
        if not name:
            return
        split, difficulty = (None if from_file else str(choice.value) for choice in self.query(Select))
        notices: list[str] = []
        try:
            reading = self.query_one(ReadingFields).reading() if from_file else Reading()
            found = await asyncio.to_thread(
                self.bench.tasks, name, notices.append, reading, split=split, difficulty=difficulty
            )
        except InputError as error:
            self.query_one("#prompt", Static).update(styled(f"✗ {error}", "$error"))
            return
        self._list(name, found.cases)
        self.query_one("#preview").border_subtitle = styled(how_read(found) if from_file else "")
        if notices := [*notices, *found.notices]:
            self.app.tell(shorten(" ".join(notices), 600))
        if from_file and isinstance(self.focused, Input):
            self.query_one("#tasks").focus()

    def _list(self, source: str, cases: "tuple[Case, ...]", note: str = "") -> None:
        self._source, self._cases = source, cases
        tasks = self.query_one("#tasks", OptionList)
        tasks.border_title = styled(SETS.get(source, source) or "Tasks")
        tasks.border_subtitle = f"{len(cases):,} in all" if cases else ""
        tasks.set_options(
            styled(f"{shorten(case.id, 12):>3}  ", "$text-muted") + styled(shorten(case.task.prompt, 130))
            for case in cases
        )
        self.query_one("#preview").border_title = self.query_one("#preview").border_subtitle = ""
        self.query_one("#prompt", Static).update(styled(note, "$text-muted"))
        tasks.highlighted = 0 if cases else None

    @on(OptionList.OptionSelected, "#sets")
    def _enter_set(self) -> None:
        self.query_one("#path" if self._set == _FILE else "#tasks").focus()

    @on(OptionList.OptionHighlighted, "#tasks")
    def _preview(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_index < len(self._cases):
            case = self._cases[event.option_index]
            self.query_one("#preview").border_title = styled(
                " · ".join(filter(None, (case.id, case.category)))
            )
            prompt = styled(preview(case.task))
            self.query_one("#prompt", Static).update(prompt + styled(f"\n\n{extras(case)}", "$text-muted"))

    @on(OptionList.OptionSelected, "#tasks")
    def _choose(self, event: OptionList.OptionSelected) -> None:
        case = self._cases[event.option_index]
        self.dismiss(ChosenTask(f"{self._source}:{case.id}", case))


def extras(case: "Case") -> str:
    """What comes with a task's prompt."""
    task = case.task
    counts = {
        "document": task.documents,
        "constraint": task.constraints,
        "claim": task.assertions,
        "earlier message": task.history,
        "function": task.functions,
    }
    parts = [counted(len(items), name) for name, items in counts.items() if items]
    return " · ".join(("scored", *parts))


def _choice(name: str, *values: str) -> Select[str]:
    return Select([(value, value) for value in values], allow_blank=False, id=name, compact=True)
