"""The failures screen's layout, and keeping it up with its batch."""

import asyncio
import time

from rich.console import Group
from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.style import Style
from textual.widgets import Input, Static

from core.basics.errors import InputError
from core.basics.threads import in_background
from core.batch.results import BatchResults, TrialResult
from core.report import Report, build_report
from core.report.compare import Pair
from core.report.failures import Row, matching, rows_of
from core.report.sample import Sample, samples_of
from core.text.strings import counted, shorten
from gemento_tui.app.failures.lists import BesideTable, TrialTable
from gemento_tui.app.parts import runs
from gemento_tui.app.parts.fields import Field
from gemento_tui.app.parts.prompts import without_shared_opening
from gemento_tui.app.parts.table import Table
from gemento_tui.app.parts.watching import POLL_SECONDS, stamp_of
from gemento_tui.app.widgets import MUTED, BaseScreen, Footer, job, styled
from gemento_tui.app.widgets.lines import Line, Lines
from gemento_tui.batches.diagnosis import diagnosed_apart
from gemento_tui.reports import wording
from gemento_tui.reports.mistakes import INVENTED, answer_tables
from gemento_tui.reports.terminal import table_view

TABS = {"trials": "Failures", "answers": "Labels and fields", "beside": "Side by side"}
_IDLE_SHARE = 10
"""A large batch is read again only after this many times as long as its reading took."""
_FILTERS = "such as: refund  got:spam  -mode=unclear  is:invented  is:any"
_VERDICT_STYLES = {"supported": "$success", "rejected": "$error", "no verdict": "$secondary"}


class FailuresView(BaseScreen):
    CSS_PATH = "failures.tcss"
    AUTO_FOCUS = "TrialTable"

    def __init__(self, batch: str, only: str = "") -> None:
        super().__init__()
        self.batch_id, self.tab = batch, "trials"
        self.results: BatchResults | None = None
        self.report: Report | None = None
        self.samples: list[Sample] = []
        self.listed: list[Row] = []
        """The rows that the filter finds."""
        self.grouping: str | None = None
        self.compared: tuple[int, int] | None = None
        """The keys of the two conditions side by side, the earlier first, once they have been chosen."""
        self._rows: list[Row] = []
        self.trials, self.beside, self._detail = TrialTable(), BesideTable(), Lines(classes="pane")
        self.filter = Input(only, placeholder=_FILTERS, compact=True, select_on_focus=False)
        self._news, self._count = Static(id="news"), Static("Reading the trials…", id="count")
        self._detail.can_focus = False

    def compose(self) -> ComposeResult:
        yield self._news
        with Vertical(id="lists", classes="pane"):
            with Vertical(id="trials"):
                yield Field("/ filter", self.filter)
                yield self.trials
                yield self._count
            with VerticalScroll(id="answers"):
                yield Static()
            with Vertical(id="beside"):
                yield self.beside
        yield self._detail
        yield Footer()

    def on_mount(self) -> None:
        self.action_tab("trials")
        self.keep_up()

    def on_resize(self) -> None:
        self.call_after_refresh(self.relist, stay=True)

    @property
    def pair(self) -> Pair | None:
        """Unless others were chosen, the latest recipe beside the baseline."""
        if len(self.samples) < 2 or self.results is None:
            return None
        if self.compared and max(self.compared) < len(self.samples):
            return Pair(self.samples[self.compared[1]], self.samples[self.compared[0]])
        base = next((s for s in self.samples if s.condition.name == self.results.baseline), self.samples[0])
        return Pair(next(sample for sample in reversed(self.samples) if sample is not base), base)

    @property
    def trial(self) -> TrialResult | None:
        """The one under the cursor."""
        if self.tab == "beside" and self.beside.selected:
            return self.beside.selected.after
        return self.trials.row.trial if self.trials.row else None

    def action_tab(self, name: str) -> None:
        self.tab = name
        for other in TABS:
            self.query_one(f"#{other}").display = other == name
        self._detail.display = name != "answers"
        lists = self.query_one("#lists")
        lists.border_title = Content("").join(
            styled(f" {number} {title} ", "reverse $accent" if tab == name else f"not bold {MUTED}").stylize(
                Style.from_meta({"@click": f"screen.tab('{tab}')"})
            )
            for number, (tab, title) in enumerate(TABS.items(), 1)
        )
        lists.border_subtitle = f"batch {self.batch_id} · {INVENTED} an invented label"
        self.query_one("#answers" if name == "answers" else f"#{name} Table").focus()
        self._describe()
        self.refresh_bindings()

    @job()
    async def keep_up(self) -> None:
        """Read the batch now, and again whenever it has changed."""
        seen: object = ()
        while True:
            started = time.monotonic()
            if self.is_current and (stamp := stamp_of(self)) != seen:
                seen = stamp
                await self._read()
            pause = min(_IDLE_SHARE * (time.monotonic() - started), len(self._rows) / 500)
            await asyncio.sleep(max(POLL_SECONDS, pause))

    async def _read(self) -> None:
        def read() -> tuple[BatchResults, list[Sample], list[Row]]:
            results = diagnosed_apart(self.bench.store.db.path, self.batch_id)
            return results, samples_of(results), rows_of(results)

        results, self.samples, self._rows = await in_background(read)
        self.results, self.trials.gist = results, without_shared_opening(results.tasks)
        self.relist(stay=True)
        await self.wait_for_refresh()  # The first rows need not wait for the other tabs and the statistics.
        self.beside.list(pair := self.pair)
        baseline = pair.baseline.condition.name if pair else None
        self.report = report = await in_background(lambda: build_report(results, baseline))
        views = [table_view(table) for table in answer_tables(report.conditions) if table.rows]
        nothing = styled("These answers are neither labels from a short list nor named fields.", MUTED)
        spaced = Group(*(part for view in views for part in (view, "")))
        self.query_one("#answers Static", Static).update(spaced if views else nothing)
        self._tell_news(report)
        self.refresh_bindings()

    @on(Input.Changed)
    def _filter_changed(self) -> None:
        self.relist(stay=False)

    def on_input_submitted(self) -> None:
        self.trials.focus()

    def relist(self, *, stay: bool) -> None:
        if self.results is None:
            return
        try:
            self.listed = matching(self._rows, self.filter.value)
            tasks = counted(len({row.task for row in self.listed}), "task")
            facts = f"{len(self.listed):,} of {counted(len(self._rows), 'scored trial')}, on {tasks}"
            note = styled(facts + f" · grouped by {self.grouping}" * bool(self.grouping), MUTED)
        except InputError as error:
            self.listed, note = [], styled(f"✗ {error}", "$error")
        self._count.update(note, layout=False)
        self.trials.list(self.results, self.listed, self.grouping, stay=stay)

    def _tell_news(self, report: Report) -> None:
        pair, text = self.pair, Content()
        keys = (pair.baseline.condition.key, pair.sample.condition.key) if pair else None
        trials = pair.sample.trials if pair else report.results.trials
        if running := runs.is_running(self.app, self.batch_id):
            ended = sum(trial.state in ("scored", "error") for trial in trials)
            name = f" {pair.sample.label}" if pair else ""
            text = styled("RUNNING", "bold $primary") + styled(f"{name}: {ended:,} of {len(trials):,} trials")
        elif found := next((c for c in report.comparisons if (c.baseline_key, c.key) == keys), None):
            verdict, headline, detail = wording.finding(found, "Press a to run the rest.")
            mark = styled(
                f"{str(verdict).upper()}  ", f"bold {_VERDICT_STYLES.get(str(verdict), '$warning')}"
            )
            text = mark + styled(headline, "bold") + styled(f" {detail}")
        if errors := [trial.error for trial in trials if trial.error]:
            again = " (space retries)" * (not running)
            problem = f"✗ An error in {counted(len(errors), 'trial')}{again}: {shorten(errors[-1], 200)}"
            text = Content("\n").join(filter(None, (styled(problem, "$error"), text)))
        self._news.update(text)
        self._news.display = bool(text)

    @on(Table.Moved)
    def _describe(self) -> None:
        if (trial := self.trial) is None or (self.tab == "beside" and not self.beside.selected):
            self._detail.show([])
            return
        sample = self.samples[trial.condition]
        width, rows = max(20, self._detail.size.width - 9), max(1, (self._detail.size.height - 1) // 2)
        prompt, room = sample.rows[trial.task].prompt, rows * width - 15 * (rows - 1)
        parts = {
            "Task": shorten(prompt if len(prompt) <= room else self.trials.gist(prompt), room),
            "Reply": shorten(trial.answer or "none", room),
            "Scorer": shorten(trial.reason, width),
        }
        self._detail.show([Line(((text, ""),), (f"{name:<7}", MUTED)) for name, text in parts.items()])
