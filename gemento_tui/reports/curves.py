"""Success and tokens against length, for tasks whose categories are lengths, such as `40 steps`."""

import math
import re
from collections.abc import Callable

from core.report import Report
from core.report.figures import Scores
from gemento_tui.reports.charts import Plot, Series, cost_plot, loop_plot, short

_LENGTH = re.compile(r"([1-9][0-9]{0,9}) (\w{1,20})")
_LEVELS = 4


def plots(report: Report) -> list[Plot]:
    """Every plot of a report. Over several lengths, one mean cost or one score for a loop says little."""
    return length_plots(report) or [plot for plot in (cost_plot(report), loop_plot(report)) if plot]


def length_plots(report: Report) -> list[Plot]:
    """Lengths are on a logarithmic axis."""
    found = [_LENGTH.fullmatch(name) for name in {task.category for task in report.results.tasks}]
    lengths = {one[0]: int(one[1]) for one in found if one}
    units = {one[2] for one in found if one}
    if len(lengths) < max(len(found), 2) or len(units) > 1:
        return []
    low, high = math.log(min(lengths.values())), math.log(max(lengths.values()))
    across = {
        name: (math.log(lengths[name]) - low) / (high - low)
        for name in sorted(lengths, key=lengths.__getitem__)
    }

    def lines(height: Callable[[Scores], float | None]) -> tuple[Series, ...]:
        drawn = []
        for place, summary in enumerate(report.conditions):
            heights = (
                (x, height(summary.categories[name]))
                for name, x in across.items()
                if name in summary.categories
            )
            if points := tuple((x, y) for x, y in heights if y is not None):
                drawn.append(Series(place, summary, points))
        return tuple(drawn)

    unit, ticks = units.pop(), tuple((x, short(lengths[name])) for name, x in across.items())
    drawn = [Plot("Success against length", unit, ticks, lines(lambda scores: scores.tsr))]
    if most := max((one.tokens or 0 for c in report.conditions for one in c.categories.values()), default=0):
        top = _LEVELS * _rounded_up(most / _LEVELS)
        levels = tuple(short(top * level / _LEVELS) for level in range(_LEVELS + 1))
        series = lines(lambda scores: scores.tokens and scores.tokens / top)
        drawn.append(Plot("Tokens against length", unit, ticks, series, levels))
    return [plot for plot in drawn if plot.series]


def _rounded_up(value: float) -> int:
    """To one significant digit."""
    power: int = 10 ** max(0, math.floor(math.log10(value)))
    return math.ceil(value / power) * power
