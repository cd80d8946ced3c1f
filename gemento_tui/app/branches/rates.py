"""A success rate with its interval, drawn on a scale from 0 to 100%."""

from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget

from core.session.what_if import Rate
from gemento_tui.app.widgets import MUTED, styled

_FIGURES_WIDTH = 26
_NAME_WIDTH = 11


class RateBar(Widget):
    DEFAULT_CSS = "RateBar { height: 1; }"
    rate = reactive(Rate())

    def __init__(self, name: str, colour: str) -> None:
        super().__init__(name=name)
        self._colour = colour

    def render(self) -> Content:
        rate, last = self.rate, max(1, self.size.width - _NAME_WIDTH - _FIGURES_WIDTH - 1)
        name = styled(f"{self.name:<{_NAME_WIDTH}}", MUTED)
        if not rate.runs:
            return name + styled("·" * (last + 1), "$border-blurred")
        share, (low, high) = rate.successes / rate.runs, rate.interval
        start, point, end = (round(value * last) for value in (low, share, high))
        return Content.assemble(
            name,
            ("·" * start, "$border-blurred"),
            ("━" * (point - start) + "●" + "━" * (end - point), self._colour),
            ("·" * (last - end), "$border-blurred"),
            (f"{share:>6.0%}", "bold"),
            f" {rate.successes}/{rate.runs}",
            (f" ({low * 100:.0f}–{high:.0%})", MUTED),
        )
