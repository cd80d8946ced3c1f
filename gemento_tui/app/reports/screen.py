"""The report screen: the answer first, then charts and tables."""

import asyncio
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical, VerticalScroll
from textual.widgets import Static

from core.batch.results import BatchResults
from core.report import Report, build_report
from gemento_tui.app.parts.picking import Offer, pick
from gemento_tui.app.reports.charts import IntervalChart, PlotChart
from gemento_tui.app.reports.review import ReviewScreen
from gemento_tui.app.widgets import MUTED, BaseScreen, Footer, job, styled
from gemento_tui.batches.diagnosis import diagnosed_apart
from gemento_tui.batches.reviewing import Review
from gemento_tui.reports import charts, curves, wording
from gemento_tui.reports.export import SUFFIXES, write_report
from gemento_tui.reports.tables import tables
from gemento_tui.reports.terminal import answer, table_view


class ReportScreen(BaseScreen):
    CSS_PATH = "reports.tcss"
    AUTO_FOCUS = "#report"
    HORIZONTAL_BREAKPOINTS = [(0, "-stacked"), (150, "-beside")]
    BINDINGS = [
        Binding("f", "failures", "failures", tooltip="Filter and open the failed trials, and try a change"),
        Binding("a", "baseline", "against", tooltip="Choose the baseline to compare with"),
        Binding("u", "review", "unclear", tooltip="Decide the unclear replies, or have a model do it"),
        Binding("h", "export('html')", "html", tooltip="Export one page with charts and transcripts"),
        Binding("m", "export('markdown')", "markdown", tooltip="Export the report as Markdown"),
        Binding("c", "export('csv')", "csv", tooltip="Export one row for each trial"),
        Binding("j", "export('json')", "json", tooltip="Export every figure"),
    ]

    results: BatchResults

    def __init__(self, source: BatchResults | str) -> None:
        """`source` may be the id of a stored batch."""
        super().__init__()
        self._source = source
        self.report: Report | None = None

    def compose(self) -> ComposeResult:
        yield Static(id="report-title")
        with VerticalScroll(id="report"):
            yield Static("Working out the figures…", classes="muted")
        yield Footer()

    def on_mount(self) -> None:
        self._show(None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "failures":
            return bool(self.report and self.results.created_at)
        if action == "baseline" and self.report and len(self._names) < 2:
            return False
        if action == "review":
            return bool(self.report and any(condition.unclear for condition in self.report.conditions))
        if action in ("baseline", "export") and self.report is None:
            return None
        return super().check_action(action, parameters)

    @property
    def _names(self) -> list[str]:
        return list(dict.fromkeys(condition.name for condition in self.results.conditions))

    @job()
    async def _show(self, baseline: str | None) -> None:
        source, database = self._source, self.bench.settings.db
        if isinstance(source, str):
            source = self._source = await asyncio.to_thread(diagnosed_apart, database, source)
        self.results = source
        # Loading SciPy takes a second, during which a running batch must go on.
        self.report = report = await asyncio.to_thread(build_report, self.results, baseline)
        title = styled(wording.title(report), "bold") + styled(f"  {wording.scope(report)}", MUTED)
        self.query_one("#report-title", Static).update(title)
        body = self.query_one("#report")
        async with body.batch():
            await body.remove_children()
            await body.mount(*_sections(report))
        self.refresh_bindings()

    def action_baseline(self) -> None:
        if self.report:
            listed = {name: "the baseline now" * (name == self.report.baseline) for name in self._names}
            pick(self.app, Offer("Compare with", listed), self._show)

    def action_failures(self) -> None:
        self.app.go_to("failures", self.results.id)

    def action_review(self) -> None:
        self.app.push_screen(ReviewScreen(Review(self.bench, self.results.id)), self._reviewed)

    def _reviewed(self, _: None) -> None:
        self._source = self.results.id
        self._show(self.report.baseline if self.report else None)

    def action_export(self, kind: str) -> None:
        if report := self.report:
            source = Path(self.results.id)
            name = f"report-{source.stem}{SUFFIXES[kind]}"
            self.app.save_as(
                "Export to", name, lambda path: write_report(report, kind, path, self.bench.store), source
            )


def _sections(report: Report) -> tuple[Static, Container]:
    plots = [PlotChart(plot) for plot in curves.plots(report)]
    drawn = Vertical(IntervalChart(charts.legend(report)), Container(*plots, id="plots"), id="charts")
    figures = Vertical(*(Static(table_view(table)) for table in tables(report)), id="tables")
    return Static(answer(report), id="answer"), Container(drawn, figures, id="columns")
