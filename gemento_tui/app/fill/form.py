"""Starting a fill. The fields are the flags of `gemento fill`."""

from pathlib import Path
from typing import Any

from textual import on, work
from textual.app import ComposeResult
from textual.widgets import Input

from core.basics.errors import GementoError, InputError
from core.basics.files import at_home
from core.basics.threads import in_background
from core.tables.reading import JSON_LINES, WORKBOOKS
from gemento_tui.app.fill.screen import FillScreen
from gemento_tui.app.parts.fields import Field, Problem, whole_number, words
from gemento_tui.app.parts.picking import Offer, Picker
from gemento_tui.app.parts.setup import ensure_ready
from gemento_tui.app.widgets import BaseModal, ConfirmScreen, Dialog
from gemento_tui.fill.creating import Request, create
from gemento_tui.wiring.embedder import embedder_of
from tools.retrieval.download import plan_download

_TABLES = (".csv", ".tsv", ".json", ".parquet", *JSON_LINES, *WORKBOOKS)


def _input(name: str, hint: str) -> Input:
    return Input(placeholder=hint, id=name, compact=True)


class FillForm(BaseModal[None]):
    AUTO_FOCUS = "Input"
    _starting = False

    def compose(self) -> ComposeResult:
        with Dialog("Fill a column", "enter start · tab next · ↓ list · esc cancel"):
            yield Picker("File", _input("rows", "a table"), Offer("Tables", suffixes=_TABLES))
            yield Field("Column", _input("into", "its filled cells are the examples"))
            yield Field("Labels", _input("labels", "those that the column holds, or a file"))
            yield Field("Template", _input("template", "as in In French: {{ title }}"))
            yield Picker(
                "Schema", _input("answer_schema", "for fields"), Offer("Schemas", suffixes=(".json",))
            )
            yield Field("Sheet", _input("sheet", "the one with that column"))
            yield Field("Save as", _input("out", "NAME-filled, beside the file"))
            yield Field("Limit", _input("limit", "all rows"))
            yield Field("Jobs", _input("jobs", "1"))
            yield Problem()

    def _request(self) -> Request:
        lines = {str(line.id): line for line in self.query(Input) if line.value.strip() and line.id != "jobs"}
        values: dict[str, Any] = {name: line.value.strip() for name, line in lines.items()}
        if not {"rows", "into"} <= values.keys():
            raise InputError("Name a file, and the column to fill.")
        if "limit" in lines:
            values["limit"] = whole_number(lines["limit"], 1)
        if "labels" in lines:
            values["labels"] = [word.rstrip(",") for word in words(lines["labels"])]
            if len(values["labels"]) == 1:
                values["label_file"] = values.pop("labels")[0]
        source = Path(values["rows"])
        suffix = ".xlsx" if source.suffix.lower() in (".xls", ".xlsb", ".ods") else source.suffix
        return Request(**{"out": str(source.parent / f"{source.stem}-filled{suffix}")} | values)

    @on(Input.Submitted)
    def _submit(self) -> None:
        if not self._starting:
            self._starting = True
            self._start()

    @work
    async def _start(self) -> None:
        async def agreed(question: str, yes: str) -> bool:
            return bool(await self.app.push_screen_wait(ConfirmScreen(question, yes)))

        try:
            request, line = self._request(), self.query_one("#jobs", Input)
            jobs = whole_number(line, 1, 256) if line.value.strip() else None
            free = not at_home(request.out).exists() or await agreed(f"Replace {request.out}?", "Replace")
            if free and await ensure_ready(self):
                filling = await create(self.bench, request, self.bench.runtime.model, self.app.tell)
                with self.app.reporting():  # Without the model, words are compared, and the screen says so.
                    download = await in_background(lambda: plan_download(embedder_of(self.bench.runtime)))
                    if download and filling.compares and await agreed(download.describe(), "Download"):
                        await in_background(download.fetch)
                self.app.switch_screen(FillScreen(filling.id, start=True, jobs=jobs))
        except GementoError as error:
            self.query_one(Problem).show(error)
        self._starting = False
