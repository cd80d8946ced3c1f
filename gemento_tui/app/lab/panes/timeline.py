"""The steps in a row, with the one in view in brackets. Only those that fit are drawn."""

import functools

from rich.segment import Segment
from textual import events
from textual.cache import LRUCache
from textual.content import Content
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

from core.text.strings import counted
from gemento_tui.app.parts.controller import Controller
from gemento_tui.app.parts.wording import mark, step_names, title
from gemento_tui.app.widgets import MUTED, styled


class Timeline(Widget):
    ALLOW_SELECT = False

    def __init__(self, lab: Controller) -> None:
        super().__init__(classes="pane")
        self._lab = lab
        self._names: dict[str, str] = {}
        self._named = -1
        self._segments: LRUCache[object, list[Segment]] = LRUCache(512)

    def draw(self) -> None:
        lab, info = self._lab, self._lab.session.info
        if self._named != (count := len(lab.session.steps)):
            self._named = count
            self._names = step_names([*{step.role for step in lab.session.steps}])
        facts = f" {lab.at:,}/{len(lab.session.steps):,}"
        if info.parent:
            facts += f" · fork of {info.parent} at {info.forked_at}"
        if lab.breakpoints:
            facts += f" · {counted(len(lab.breakpoints), 'breakpoint')}"
        self.border_title = styled("Steps") + styled(facts, f"not bold {MUTED}")
        self.border_subtitle = (
            "in the past: n or an edit forks · end returns"
            if lab.in_past
            else "←→ travel · i inspect · B breakpoints"
        )
        self.set_class(lab.in_past, "-past")
        self.refresh()

    async def on_click(self, event: events.Click) -> None:
        if (number := event.style.meta.get("step")) is not None:
            await self.run_action(f"screen.go({number})")

    async def on_mouse_scroll_up(self) -> None:
        await self.run_action("screen.travel(-1)")

    async def on_mouse_scroll_down(self) -> None:
        await self.run_action("screen.travel(1)")

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._segments.clear()

    def render_line(self, y: int) -> Strip:
        ahead = self._ahead()
        room = max(self.size.width - ahead.cell_length - 1, 0)
        chips = [segment for chip in self._chips(room - 2) for segment in self._paint(chip)]
        row = Segment.adjust_line_length(chips, room, self.rich_style)
        return Strip([*row, Segment(" ", self.rich_style), *self._paint(ahead)]).crop(0, self.size.width)

    def _paint(self, text: Content) -> list[Segment]:
        key = text.plain, tuple(text.spans)
        if (segments := self._segments.get(key)) is None:
            segments = self._segments[key] = text.render_segments(self.visual_style)
        return segments

    def _called(self, stage: str) -> str:
        return self._names.get(stage) or title(stage.rpartition(".")[2])

    def _ahead(self) -> Content:
        lab = self._lab
        if lab.live and not lab.in_past:
            return styled("now: ", MUTED) + styled(self._called(lab.live.role), "bold $accent")
        if turn := lab.turn:
            return styled("next: ", MUTED) + styled(self._called(turn.name), "bold")
        return styled("end", MUTED)

    def _chips(self, room: int) -> list[Content]:
        """Grow outwards from the step in view while there is room."""
        low = high = self._lab.at
        latest, chips = len(self._lab.session.steps), [self._chip(low)]
        room -= chips[0].cell_length
        while low > 0 or high < latest:
            rightwards = high < latest and (low == 0 or high - self._lab.at <= self._lab.at - low)
            chip = self._chip(high + 1 if rightwards else low - 1)
            if (room := room - chip.cell_length) < 0:
                break
            chips.insert(len(chips) if rightwards else 0, chip)
            low, high = low - (not rightwards), high + rightwards
        more = [styled("…", MUTED)]
        return [*more * (low > 0), *chips, *more * (high < latest)]

    def _chip(self, number: int) -> Content:
        label, style, sign = "start", MUTED, ("", "")
        if number:
            step = self._lab.session.steps[number - 1]
            name, sign = self._called(step.role), mark(step)
            label = (name if step.kind == "role" else name.lower()) + f" {step.loop}" * (step.loop > 1)
            style = {"role": "", "check": "$primary"}.get(step.kind, "italic $secondary")
            label = {"edit": "edit", "follow-up": "you"}.get(step.kind, label)
        style = MUTED if number > self._lab.at else style
        return _painted(number, label, style, sign, number == self._lab.at)


@functools.lru_cache(maxsize=512)
def _painted(number: int, label: str, style: str, sign: tuple[str, str], in_view: bool) -> Content:
    if in_view:
        chip = styled(f"[{label}{sign[0]}]", "bold reverse $accent")
    else:
        chip = styled(f" {label}", style) + styled(*sign) + " "
    return chip.stylize(Style.from_meta({"step": number}))
