"""Starting a fill. The fields are the flags of `gemento fill`."""

from pathlib import Path
from typing import Any

from textual.app import ComposeResult
from textual.widgets import Input

from core.basics.errors import InputError
from core.basics.files import at_home
from core.basics.threads import in_background
from core.tables.reading import JSON_LINES, WORKBOOKS
from gemento_tui.app.fill.screen import FillScreen
from gemento_tui.app.parts.fields import COUNTS, JOBS, Entry, filled
from gemento_tui.app.parts.picking import Offer
from gemento_tui.app.parts.setup import ensure_ready
from gemento_tui.app.widgets import BaseModal, Dialog, Problem, job
from gemento_tui.fill.creating import Request, create
from gemento_tui.wiring.embedder import embedder_of
from tools.retrieval.download import plan_download

_TABLES = (".csv", ".tsv", ".json", ".parquet", *JSON_LINES, *WORKBOOKS)


class FillForm(BaseModal[None]):
    AUTO_FOCUS = "Input"

    def compose(self) -> ComposeResult:
        with Dialog("Fill a column", "enter start · tab next · ↓ list · esc cancel"):
            yield Entry("File", "rows", "a table", offer=Offer("Tables", suffixes=_TABLES))
            yield Entry("Column", "into", "its filled cells are the examples")
            yield Entry("Labels", "labels", "those that the column holds, or a file", several=True)
            yield Entry("Template", "template", "as in In French: {{ title }}")
            yield Entry("Schema", "answer_schema", "for fields", offer=Offer("Schemas", suffixes=(".json",)))
            yield Entry("Sheet", "sheet", "the one with that column")
            yield Entry("Save as", "out", "NAME-filled, beside the file")
            yield Entry("Limit", "limit", "all rows", within=COUNTS)
            yield Entry("Jobs", "jobs", "1", within=JOBS)
            yield Problem()

    def _request(self, values: dict[str, Any]) -> Request:
        if not {"rows", "into"} <= values.keys():
            raise InputError("Name a file, and the column to fill.")
        if labels := [word.rstrip(",") for word in values.pop("labels", ())]:
            values |= {"labels": labels} if labels[1:] else {"label_file": labels[0]}
        source = Path(values["rows"])
        suffix = ".xlsx" if source.suffix.lower() in (".xls", ".xlsb", ".ods") else source.suffix
        return Request(**{"out": str(source.parent / f"{source.stem}-filled{suffix}")} | values)

    @job("ignore")
    async def on_input_submitted(self, event: Input.Submitted) -> None:
        app, values = self.app, filled(self)
        jobs, request = values.pop("jobs", None), self._request(values)
        free = not at_home(request.out).exists() or await app.agreed(f"Replace {request.out}?", "Replace")
        if free and await ensure_ready(self):
            filling = await create(self.bench, request, self.bench.runtime.model, app.tell)
            with app.reporting():  # Without the model, words are compared, and the screen says so.
                download = await in_background(lambda: plan_download(embedder_of(self.bench.runtime)))
                if download and filling.compares and await app.agreed(download.describe(), "Download"):
                    await in_background(download.fetch)
            app.switch_screen(FillScreen(filling.id, start=True, jobs=jobs))
