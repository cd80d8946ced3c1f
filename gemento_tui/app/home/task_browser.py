"""Choosing a task from a built-in set or a file."""

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Input, OptionList, Select, Static

from core.basics.errors import InputError
from core.text.strings import counted, shorten
from gemento_tui.app.parts.fields import Entry, Field, filled, typed
from gemento_tui.app.parts.offers import TASK_FILES, ReadingFields
from gemento_tui.app.parts.picking import Offer
from gemento_tui.app.widgets import MUTED, BaseModal, Dialog, job, pane, styled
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
    BINDINGS = [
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
                yield pane(OptionList(*SETS, _FILE, id="sets"), "Sets")
                with Vertical():
                    yield OptionList(id="tasks", classes="pane")
                    with VerticalScroll(id="preview", classes="pane"):
                        yield Static(id="prompt")
            with Horizontal(id="draw"):
                yield Field("Split", _choice("split", "test", "dev"))
                yield Field("Difficulty", _choice("difficulty", "medium", "easy", "hard"))
            hint = "JSON Lines, CSV, Excel, Parquet, YAML…; then enter"
            files = Offer("Task files", suffixes=TASK_FILES)
            yield Entry("File", "path", hint, offer=files).add_class("file")
            yield ReadingFields()

    @property
    def _set(self) -> str:
        return (*SETS, _FILE)[self.query_one("#sets", OptionList).highlighted or 0]

    @on(OptionList.OptionHighlighted, "#sets")
    @on(Select.Changed)
    @on(Input.Submitted)
    @job()
    async def _load(self) -> None:
        from tasksets.files.reading import Reading

        from_file = self._set == _FILE
        self.set_class(from_file, "-file")
        name = typed(self, "path") if from_file else self._set
        self._list(
            name, (), "Loading…" if name else "Press enter, and type the path of a task file or press ↓."
        )
        if not name:
            return
        split, difficulty = (None if from_file else str(choice.value) for choice in self.query(Select))
        notices: list[str] = []
        try:
            reading = Reading(**filled(self.query_one(ReadingFields)))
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
        pane(tasks, SETS.get(source, source) or "Tasks", f"{len(cases):,} in all" * bool(cases))
        tasks.set_options(
            styled(f"{shorten(case.id, 12):>3}  ", MUTED) + styled(shorten(case.task.prompt, 130))
            for case in cases
        )
        pane(self.query_one("#preview"))
        self.query_one("#prompt", Static).update(styled(note, MUTED))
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
            self.query_one("#prompt", Static).update(prompt + styled(f"\n\n{extras(case)}", MUTED))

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
