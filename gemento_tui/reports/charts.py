"""Charts as data, for the app and the HTML page to draw. Every score axis runs from 0 to 1."""

import math
from dataclasses import dataclass
from string import ascii_uppercase

from core.report import Report
from core.report.figures import Summary

_MOST_TICKS = 5


@dataclass(frozen=True)
class Series:
    """One condition. Its letter and its place among the colours are the same in every chart."""

    place: int
    summary: Summary
    points: tuple[tuple[float, float], ...] = ()
    """Across and up, each from 0 to 1."""

    @property
    def letter(self) -> str:
        return ascii_uppercase[self.place % len(ascii_uppercase)]


@dataclass(frozen=True)
class Plot:
    title: str
    axis: str
    ticks: tuple[tuple[float, str], ...]
    series: tuple[Series, ...]
    levels: tuple[str, ...] = ()
    """The names of the five marks up the side, where it does not show a score."""

    def marks(self, wide: float, high: float) -> list[tuple[Series, float, float]]:
        """Where letters of this size go: at each last point, or beside it if that would hide another."""
        placed: list[tuple[Series, float, float]] = []
        for series in self.series:
            across, up = series.points[-1]
            taken = [x for _, x, y in placed if abs(y - up) < high]
            step = wide if across < 0.5 else -wide
            places = (across + step * shift for shift in range(int(0.5 / wide)))
            free = (x for x in places if all(abs(x - other) > 0.9 * wide for other in taken))
            placed.append((series, next(free, across), up))
        return placed


def legend(report: Report) -> list[Series]:
    """Also the rows of the chart of scores with intervals."""
    return [Series(place, summary) for place, summary in enumerate(report.conditions)]


def cost_plot(report: Report) -> Plot | None:
    """Against tokens, or seconds where the server counted none."""
    by_tokens = any(summary.tokens for summary in report.conditions)
    costs = [
        (place, summary, cost, summary.mean)
        for place, summary in enumerate(report.conditions)
        if (cost := summary.tokens if by_tokens else summary.seconds) and summary.mean is not None
    ]
    if not costs:
        return None
    highest = max(cost for _, _, cost, _ in costs)
    step = _round_step(highest)
    steps = math.floor(highest / step) + 1
    return Plot(
        "Score against cost",
        f"{'tokens' if by_tokens else 'seconds'} per trial",
        tuple((tick / steps, short(tick * step)) for tick in range(steps + 1)),
        tuple(Series(place, one, ((cost / (steps * step), mean),)) for place, one, cost, mean in costs),
    )


def loop_plot(report: Report) -> Plot | None:
    curves = [(place, one, one.loops.scores) for place, one in enumerate(report.conditions) if one.loops]
    if not curves:
        return None
    last = max(len(scores) for _, _, scores in curves) - 1
    step = 1 if last < 2 * _MOST_TICKS else round(_round_step(last))
    return Plot(
        "Score by loop",
        "loop",
        tuple((loop / last, str(loop + 1)) for loop in range(0, last + 1, step)),
        tuple(
            Series(place, one, tuple((loop / last, score) for loop, score in enumerate(scores)))
            for place, one, scores in curves
        ),
    )


def _round_step(highest: float) -> float:
    """1, 2 or 5 times a power of ten, such that a few steps cover the axis."""
    power = 10.0 ** math.floor(math.log10(highest / _MOST_TICKS))
    return next(step for factor in (1, 2, 5, 10, 20) if (step := factor * power) * _MOST_TICKS > highest)


def short(value: float) -> str:
    if value >= 10**6:
        return f"{value / 10**6:g}M"
    return f"{value / 1000:g}k" if value >= 1000 else f"{value:g}"
