"""The charts, drawn in characters. Letters tell the conditions apart where there is no colour."""

from collections.abc import Sequence
from itertools import pairwise

from textual.content import Content
from textual.widget import Widget

from core.text.strings import shorten
from gemento_tui.app.widgets import MUTED, styled
from gemento_tui.reports.charts import Plot, Series
from gemento_tui.reports.wording import number

_COLOURS = ("$primary", "$accent", "$success", "$secondary", "$error", "$foreground")
_SCORE_TICKS = ((0.0, "0"), (0.25, ".25"), (0.5, ".5"), (0.75, ".75"), (1.0, "1"))
_SMALLEST_WIDTH = 12
_BRAILLE = 0x2800
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
"""The bit of each dot in a Braille cell, by row and column."""

Cells = dict[int, tuple[str, str]]
"""One line: a character and its style, by column."""


def _colour(series: Series) -> str:
    return _COLOURS[series.place % len(_COLOURS)]


def _mark(series: Series) -> tuple[str, str]:
    return series.letter, f"bold reverse {_colour(series)}"


def _line(cells: Cells, width: int) -> Content:
    return Content.assemble(*(cells.get(column, " ") for column in range(width)))


def _axis(ticks: Sequence[tuple[float, str]], width: int) -> tuple[Content, Content]:
    """A ruler and the names under it. A name that would touch the one before is left out."""
    ruler, names = ["─"] * width, ""
    for across, name in ticks:
        column = round(across * (width - 1))
        ruler[column] = "┬"
        start = max(0, min(column - len(name) // 2, width - len(name)))
        if start > len(names) or not names:
            names = names.ljust(start) + name
    return styled("".join(ruler), MUTED), styled(names, MUTED)


class IntervalChart(Widget):
    """Each condition's mean with its interval. It is the legend of the other charts too."""

    def __init__(self, legend: Sequence[Series]) -> None:
        super().__init__(classes="pane")
        self._legend = legend
        self.border_title = "Mean score, with its 95% interval"
        self.styles.height = len(legend) + 4

    def render(self) -> Content:
        most = max(_SMALLEST_WIDTH, self.size.width * 2 // 5)
        names = [styled(shorten(series.summary.label, most)) for series in self._legend]
        indent = min(most, max(name.cell_length for name in names))
        width = max(_SMALLEST_WIDTH, self.size.width - indent - len(" 0.00 "))
        lines = [
            Content.assemble(
                name.truncate(indent, ellipsis=True, pad=True),
                f" {number(series.summary.mean):>4} ",
                _line(self._bar(series, width), width),
            )
            for name, series in zip(names, self._legend, strict=True)
        ]
        lines += [line.pad_left(indent + len(" 0.00 ")) for line in _axis(_SCORE_TICKS, width)]
        return Content("\n").join(lines)

    def _bar(self, series: Series, width: int) -> Cells:
        mean, interval = series.summary.mean, series.summary.ci
        if mean is None or interval is None:
            return {}
        low, high, middle = (round(value * (width - 1)) for value in (*interval, mean))
        signs = dict.fromkeys(range(low, high), "─") | {low: "├", high: "┤"}
        return {column: (sign, _colour(series)) for column, sign in signs.items()} | {middle: _mark(series)}


class PlotChart(Widget):
    """Points, joined by lines where a condition has several."""

    def __init__(self, plot: Plot) -> None:
        super().__init__(classes="pane")
        self._plot = plot
        self.border_title = plot.title
        self.border_subtitle = plot.axis

    def render(self) -> Content:
        levels = self._plot.levels or [name for _, name in _SCORE_TICKS]
        side = max(map(len, levels))
        width, height = max(_SMALLEST_WIDTH, self.size.width - side - 1), max(3, self.size.height - 2)
        rows: list[Cells] = [{} for _ in range(height)]
        for series in self._plot.series:
            for (row, column), dots in _trace(series, width, height).items():
                rows[row][column] = chr(_BRAILLE + dots), _colour(series)
        for series, across, up in self._plot.marks(1.2 / (width - 1), 1 / (height - 1)):
            rows[round((1 - up) * (height - 1))][round(across * (width - 1))] = _mark(series)
        names = {
            round((1 - up) * (height - 1)): name for (up, _), name in zip(_SCORE_TICKS, levels, strict=True)
        }
        lines = [
            styled(f"{names[row]:>{side}}┤" if row in names else " " * side + "│", MUTED)
            + _line(cells, width)
            for row, cells in enumerate(rows)
        ]
        ruler, labels = _axis(self._plot.ticks, width)
        return Content("\n").join(
            [*lines, styled(" " * side + "└", MUTED) + ruler, labels.pad_left(side + 1)]
        )


def _trace(series: Series, width: int, height: int) -> dict[tuple[int, int], int]:
    """The Braille dots of a line, by row and column. A cell is two dots wide and four high."""
    dots = [(across * (width - 1) * 2, (1 - up) * (height - 1) * 4 + 1.5) for across, up in series.points]
    cells: dict[tuple[int, int], int] = {}
    for (x0, y0), (x1, y1) in pairwise(dots):
        steps = round(max(x1 - x0, abs(y1 - y0), 1))
        for step in range(steps + 1):
            column, side = divmod(round(x0 + (x1 - x0) * step / steps), 2)
            row, level = divmod(round(y0 + (y1 - y0) * step / steps), 4)
            cells[row, column] = cells.get((row, column), 0) | _DOTS[level][side]
    return cells
