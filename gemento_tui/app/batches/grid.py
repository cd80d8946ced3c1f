"""Tasks against conditions, with a mark for each trial."""

import re
import textwrap
from collections import defaultdict
from statistics import fmean

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual.coordinate import Coordinate
from textual.widgets import DataTable

from core.batch.results import TaskRow, TrialResult
from core.batch.tally import Tally
from core.text.strings import shorten
from gemento_tui.app.parts.prompts import without_shared_opening
from gemento_tui.app.widgets import plain
from gemento_tui.app.widgets.text import themed

LEGEND = "✓ full · ½ partial · ✗ wrong · ! error · ▸ begun"
_MOST_MARKS = 8
_COLUMN_WIDTHS = (10, 28)
_HEADER_LINES = 3
_LABEL_WIDTHS = (18, 130)
_TONES = {"✓": "success", "½": "warning", "✗": "error", "!": "secondary", "▸": "primary"}


def mark_of(trial: TrialResult) -> str:
    if trial.score is None:
        return {"error": "!", "running": "▸"}.get(trial.state, "·")
    return "✓" if trial.score >= 1 else "½" if trial.score >= 0.5 else "✗"


def _mean(trials: list[TrialResult]) -> float | None:
    scores = [trial.score for trial in trials if trial.score is not None]
    return round(fmean(scores), 9) if scores else None


def _wrapped(name: str, width: int) -> list[str]:
    if len(name) <= width:
        return [name]
    lines = textwrap.wrap(re.sub(r"([:,/=])", r"\1 ", name), width, break_long_words=False)
    return [re.sub(r"([:,/=]) ", r"\1", line) for line in lines]


def _header(names: tuple[str, ...], width: int, most_lines: int) -> tuple[list[str], int]:
    """Names wrap between their settings. Where that takes too many lines, the column grows."""
    while True:
        lines = [line for name in names for line in _wrapped(shorten(name, 200), width)]
        if len(lines) <= most_lines:
            return lines, max(width, *map(cell_len, lines))
        width += 2


class TrialGrid(DataTable[Text]):
    """The first row holds the running means."""

    def __init__(self, tally: Tally) -> None:
        super().__init__(fixed_rows=1, cursor_foreground_priority="renderable")
        self._tally = tally
        self._cells: dict[tuple[str, int], list[TrialResult]] = {}
        self._tasks: list[TaskRow] = []
        self._drawn_width = 0
        self._pair: tuple[int, int] | None = None

    @property
    def task_row(self) -> TaskRow | None:
        return self._tasks[self.cursor_row - 1] if 0 < self.cursor_row <= len(self._tasks) else None

    @property
    def trials(self) -> list[TrialResult]:
        """Those of the cell under the cursor."""
        return self._cells.get((self.task_row.id, self.cursor_column), []) if self.task_row else []

    @property
    def disagreement(self) -> str:
        """What the filter shows, if it is on."""
        if self._pair is None:
            return ""
        return f"{' and '.join(map(self._tally.label, self._pair))} disagree on {len(self._tasks)}"

    def keep_disagreements(self, pair: tuple[int, int] | None) -> None:
        self._pair = pair
        self.show(self._tally)

    def show(self, tally: Tally) -> None:
        cells = defaultdict(list)
        for trial in tally.trials.values():
            cells[trial.task, trial.condition].append(trial)
        before, self._cells, self._tally = self._cells, dict(cells), tally
        tasks = [task for task in tally.results.tasks if self._wanted(task.id)]
        if tasks != self._tasks or not self.row_count or len(self.columns) != len(tally.results.conditions):
            self._rebuild(tasks)
            return
        for key in range(len(tally.results.conditions)):
            self.update_cell_at(Coordinate(0, key), self._summary(key))
            for row, task in enumerate(tasks, 1):
                if self._cells.get((task.id, key)) != before.get((task.id, key)):
                    self.update_cell_at(Coordinate(row, key), self._cell(task.id, key))

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._rebuild(self._tasks))

    def on_resize(self) -> None:
        if self._drawn_width != self.size.width:
            self._drawn_width = self.size.width
            self._rebuild(self._tasks)

    def _wanted(self, task: str) -> bool:
        if self._pair is None:  # A race leaves out the tasks that it has not come to.
            return any((task, one.key) in self._cells for one in self._tally.results.conditions)
        first, second = (_mean(self._cells.get((task, key), [])) for key in self._pair)
        return None not in (first, second) and first != second

    def _rebuild(self, tasks: list[TaskRow]) -> None:
        chosen, column, conditions = self.task_row, self.cursor_column, self._tally.results.conditions
        self._tasks = tasks
        self.clear(columns=True)
        several = len({one.model for one in conditions}) > 1
        room = (self.size.width - _LABEL_WIDTHS[0] - 3) // len(conditions) - 2
        headers = []
        for one in conditions:
            names = (one.name, one.model)[: 1 + several]
            width = max(_COLUMN_WIDTHS[0], min(room, _COLUMN_WIDTHS[1], max(map(len, names))))
            headers.append(_header(names, width, max(self.size.height // 3, _HEADER_LINES)))
        self.header_height = max(len(lines) for lines, _ in headers)
        for lines, width in headers:
            self.add_column(plain("\n".join(lines)), width=width)
        spare = self.size.width - sum(one.width + 2 for one in self.ordered_columns) - 3
        width = max(_LABEL_WIDTHS[0], min(spare, _LABEL_WIDTHS[1]))
        self.add_row(*(self._summary(one.key) for one in conditions), label=plain("mean score".ljust(width)))
        ids = min(max((len(task.id) for task in tasks), default=0), width // 2)
        gist = without_shared_opening(self._tally.results.tasks)
        for task in tasks:
            label = plain(f"{shorten(task.id, ids):>{ids}} ") + plain(
                shorten(gist(task.prompt), width), "dim"
            )
            label.truncate(width, overflow="ellipsis")
            self.add_row(*(self._cell(task.id, one.key) for one in conditions), label=label)
        self.move_cursor(row=tasks.index(chosen) + 1 if chosen in tasks else 1, column=column)

    def _summary(self, key: int) -> Text:
        mean, scored = self._tally.mean(key), self._tally.count("scored", condition=key)
        return Text("") if mean is None else Text.assemble((f"{mean:.2f}", "bold"), (f" ({scored})", "dim"))

    def _cell(self, task: str, key: int) -> Text:
        trials = self._cells.get((task, key), [])
        if len(trials) > _MOST_MARKS:
            mean, open_marks = _mean(trials), sorted({mark_of(one) for one in trials if one.score is None})
            return Text.assemble("" if mean is None else f"{mean:.2f} ", *map(self._toned, open_marks))
        return Text.assemble(*(self._toned(mark_of(trial)) for trial in trials))

    def _toned(self, mark: str) -> tuple[str, Style]:
        return mark, themed(self.app, _TONES.get(mark, "muted")) + Style(bold=mark in _TONES)
