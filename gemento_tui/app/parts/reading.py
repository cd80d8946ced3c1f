"""The fields that say how a task file is read, and a preview of what comes of them."""

import asyncio
from typing import TYPE_CHECKING, Any

from textual import work
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input, Static

from core.basics.errors import InputError
from gemento_tui.app.parts.fields import Field, in_form, words
from gemento_tui.app.widgets import styled
from gemento_tui.wording.task_text import how_read, preview

if TYPE_CHECKING:
    from gemento_tui.app.widgets.shell import Shell
    from tasksets.files.reading import Reading

_HINTS = {
    "columns": "found by name, or: prompt=frage answer=antwort",
    "template": "a prompt from columns, such as: Sort this: {{ mail }}",
    "encoding": "detected, or such as cp1250",
}
_TYPING_SECONDS = 0.3


class ReadingFields(Vertical):
    DEFAULT_CSS = "ReadingFields { height: auto; }"

    def compose(self) -> ComposeResult:
        for name, hint in _HINTS.items():
            yield Field(name.capitalize(), Input(placeholder=hint, id=name, compact=True))

    def reading(self) -> "Reading":
        from tasksets.files.reading import Reading

        typed: dict[str, Any] = {str(line.id): line.value.strip() or None for line in self.query(Input)}
        return Reading(**typed | {"columns": words(self.query_one("#columns", Input))})


class FirstTask(Static):
    """The first task of a file as the model will see it, or why the file cannot be read."""

    DEFAULT_CSS = "FirstTask { height: auto; max-height: 7; border: round $panel-lighten-2; padding: 0 1; }"
    app: "Shell"

    def on_mount(self) -> None:
        self.border_title = "The first task, as the model will see it"

    @work(exclusive=True)
    async def show(self, name: str, fields: ReadingFields) -> None:
        await asyncio.sleep(_TYPING_SECONDS)
        self.border_subtitle = ""
        try:
            found = await asyncio.to_thread(self.app.bench.tasks, name, lambda notice: None, fields.reading())
        except InputError as error:
            self.update(styled(f"✗ {in_form(error)}", "$error"))
            return
        self.border_subtitle = styled(how_read(found))
        notices = styled("".join(f"\n{notice}" for notice in found.notices), "$text-muted")
        self.update(styled(preview(found.cases[0].task)) + notices)
