"""The top line: which run this is, where it stands and what it has cost."""

from textual.content import Content
from textual.widget import Widget

from core.text.strings import counted, shorten
from gemento_tui.app.parts.controller import Controller
from gemento_tui.app.parts.wording import fullness, speed
from gemento_tui.app.widgets import MUTED, styled

_COLOURS = {"running": "$success", "following": "$success", "finished": "$primary", "failed": "$error"}
_SEARCHED = 50
"""How many steps back to look for the latest model call."""

Item = tuple[int, Content]
"""A rank and its text. The highest ranks go first when the line is short."""


class StatusBar(Widget):
    def __init__(self, lab: Controller) -> None:
        super().__init__()
        self._lab = lab

    def render(self) -> Content:
        left, right = self._names(), self._figures()
        for most in range(9, -1, -1):
            start, end = (Content("  ").join(t for rank, t in side if rank <= most) for side in (left, right))
            if (gap := self.size.width - start.cell_length - end.cell_length) >= 2:
                break
        return start + " " * gap + end

    def _names(self) -> list[Item]:
        info, setup = self._lab.session.info, self._lab.state.setup
        return [
            (6, styled("gemento", "bold $primary")),
            (9 if not info.task_ref else 5, styled(shorten(info.task_ref or info.title, 36), "bold")),
            (1, styled(shorten(setup.recipe.name, 20), "$secondary")),
            (3, styled(shorten(setup.model, 24), MUTED)),
            (8, styled(f"trial {info.id}" if info.batch else info.id, MUTED)),
        ]

    def _figures(self) -> list[Item]:
        lab = self._lab
        live, progress = None if lab.in_past else lab.live, lab.state.progress
        recipe = lab.state.setup.recipe
        loop = live.loop if live else progress.position.loop
        items: list[Item] = (
            [(0, styled(f"loop {loop}/{recipe.budget.loops}"))] if recipe.loop and not recipe.flow else []
        )
        mode = "past" if lab.in_past and lab.mode not in ("running", "following") else lab.mode
        items += [
            (1, styled(lab.state.tattoo.phase.upper(), "$secondary")),
            (0, styled(f" {mode.upper()} ", f"bold reverse {_COLOURS.get(mode, '$warning')}")),
            (2, styled(counted(progress.usage.calls, "call"))),
            (2, styled(f"{progress.usage.tokens:,} tok")),
        ]
        recent = lab.session.steps[max(0, lab.at - _SEARCHED) : lab.at]
        call = next((step.calls[-1] for step in reversed(recent) if step.calls), None)
        if rate := (live and live.speed) or (call and speed(call)):
            items.append((7, styled(f"{rate:.0f} tok/s", MUTED)))
        if call:
            share = fullness(call)
            items.append((4, styled(f"ctx {share:.0%}", "bold $warning" if share > 0.8 else MUTED)))
        return items
