"""What each role said, side by side, or as tabs that follow the active role where there is no room."""

import itertools
from collections.abc import Iterator

from textual import events
from textual.app import ComposeResult
from textual.cache import LRUCache
from textual.containers import Horizontal
from textual.content import Content
from textual.style import Style

from core.engine.state import Step
from core.text.strings import counted
from gemento_tui.app.lab.stages import TurnStages
from gemento_tui.app.parts.controller import Controller
from gemento_tui.app.parts.live import Live
from gemento_tui.app.parts.wording import mark, spinner, title
from gemento_tui.app.widgets import MUTED, styled
from gemento_tui.app.widgets.lines import Line, Lines, line, paragraphs
from gemento_tui.wording.glossary import meaning

_WINDOW = 20
"""Steps drawn in one pane. The timeline reaches the others."""
_LONGEST = 20_000
_NARROWEST = 25


class Transcripts(Horizontal):
    def __init__(self, lab: Controller) -> None:
        super().__init__()
        self._lab, self._stages = lab, TurnStages(lab)
        self._active = ""
        self._tabbed = False
        self._history: dict[str, list[Line]] = {}
        self._told: LRUCache[tuple[object, ...], list[Line]] = LRUCache(20 * _WINDOW)
        self._drawn: object = None
        self.panes: dict[str, Lines] = {}
        self.shown = ""
        self._renew_panes()

    def compose(self) -> ComposeResult:
        yield from self.panes.values()

    def _renew_panes(self) -> None:
        """A flow finds its route as it goes, and another turn may have another recipe."""
        self._pane_of = self._stages.panes()
        names = [*dict.fromkeys(self._pane_of.values())] or ["steps"]
        if names == [*self.panes]:
            return
        old, self.panes = self.panes, {name: Lines(follow=True, classes="pane") for name in names}
        for name, pane in self.panes.items():
            pane.tooltip = meaning(name) or None
        self._first, self._active = names[0], ""
        self.shown = self.shown if self.shown in names else self._first
        if self.is_attached:
            self.remove_children(old.values())
            self.mount_all(self.panes.values())
            self._tabbed = self.size.width < _NARROWEST * len(names)

    def on_resize(self, event: events.Resize) -> None:
        self._tabbed = event.size.width < _NARROWEST * len(self.panes)
        self._arrange()

    async def on_click(self, event: events.Click) -> None:
        if tab := event.style.meta.get("tab"):
            self.select(tab)
        elif event.chain == 2 and isinstance(event.widget, Lines) and (number := event.widget.key_at(event)):
            await self.run_action(f"screen.go({number})")

    @property
    def focused_pane(self) -> str | None:
        return next((name for name, pane in self.panes.items() if pane.has_focus), None)

    def select(self, name: str) -> None:
        self._switch(name)
        self.panes[name].focus()

    def select_next(self) -> None:
        names = list(self.panes)
        current = self.focused_pane or self.shown
        self.select(names[(names.index(current) + 1) % len(names)])

    def follow(self) -> None:
        for pane in self.panes.values():
            pane.follow()

    def draw(self) -> None:
        lab = self._lab
        live, last = None if lab.in_past else lab.live, lab.state.last
        if (moment := (lab.state.last, live is None)) != self._drawn:
            self._drawn = moment
            self._renew_panes()
            self._history = {name: self._recall(name, dim_all=live is not None) for name in self.panes}
        active = self._place(live.role) if live else self._place(last.role) if last else self._first
        for name, pane in self.panes.items():
            history = self._history[name]
            if live and name == active:
                pane.show([*history, *[line()] * bool(history), *_streaming(live)])
            else:
                pane.show(history or self._empty(name))
        if active != self._active:
            self._active = active
            self._switch(self.shown if self.screen.maximized else active)

    def _place(self, role: str) -> str:
        """A person's edits are told in the first pane."""
        return self._pane_of.get(role, self._first)

    def _switch(self, name: str) -> None:
        had_focus, self.shown = self.panes[self.shown].has_focus, name
        self._arrange()
        if had_focus and self._tabbed:
            self.panes[name].focus()

    def _arrange(self) -> None:
        for name, pane in self.panes.items():
            pane.display = not self._tabbed or name == self.shown
            heading = self._tabs() if self._tabbed else self._label(name)
            pane.entitle(heading)
            keys = "v next role · W reword" if self._tabbed else "W reword" * (name != "checks")
            if keys != (pane.border_subtitle or ""):  # Setting it repaints the whole pane.
                pane.border_subtitle = keys

    def _label(self, name: str) -> Content:
        return styled(f"● {title(name)}", "$accent") if name == self._active else styled(title(name))

    def _tabs(self) -> Content:
        names = list(self.panes)
        while names[0] != self.shown and sum(len(name) + 2 for name in names) > self.size.width - 8:
            names.pop(0)
        looks = {name: "reverse $accent" if name == self.shown else f"not bold {MUTED}" for name in names}
        tabs = (
            styled(f" {title(name)} ", looks[name]).stylize(Style.from_meta({"tab": name})) for name in names
        )
        return Content("").join(tabs)

    def _recall(self, name: str, *, dim_all: bool) -> list[Line]:
        steps, at = self._lab.session.steps, self._lab.at
        mine = (
            steps[n]
            for n in reversed(range(max(0, self._stages.start - 1), at))
            if self._place(steps[n].role) == name
        )
        window = list(itertools.islice(mine, _WINDOW + 1))
        lines = [line("… press ← for earlier steps", f"italic {MUTED}")] if len(window) > _WINDOW else []
        for step in reversed(window[:_WINDOW]):
            lines += [line()] * bool(lines)
            current, old = step.number == at and not dim_all, step.loop != window[0].loop
            if (told := self._told.get(key := (step.number, step.summary, name, current, old))) is None:
                told = self._told[key] = list(_told(step, name, current=current, old=old))
            lines += told
        return lines

    def _empty(self, name: str) -> list[Line]:
        turn, about = self._lab.turn, meaning(name.removesuffix("s"))
        lines = [line(f"{about}.", f"italic {MUTED}"), line()] if about else []
        if turn and self._place(turn.name) == name and not (self._lab.live or self._lab.pending):
            return [*lines, Line((("Up next. Press ", MUTED), ("n", "bold $accent"), (" to step.", MUTED)))]
        return [*lines, line("Nothing yet." if turn else "Did not run.", MUTED)]


def _heading(number: int, loop: int) -> str:
    return f"loop {loop} · step {number}" if loop else f"step {number}"


def _told(step: Step, pane: str, *, current: bool, old: bool) -> Iterator[Line]:
    who = {"edit": "your edit", "follow-up": "your follow-up"}.get(step.kind, step.role)
    heading = _heading(step.number, step.loop) if who == pane else f"{who} · step {step.number}"
    style = "$accent" if current else MUTED if who == pane else "$secondary"
    yield Line(((heading, f"bold {style}"),), key=str(step.number))
    if problems := sum(bool(call.problem) for call in step.calls):
        yield line(f"! {counted(problems, 'unusable call')}; i shows why", "$warning")
    sign, colour = mark(step)
    for place, one in enumerate(paragraphs(_clipped(step.summary), MUTED if old else "")):
        signed = ((f"{sign} ", f"bold {colour}"), *one.parts) if sign and not place else one.parts
        yield Line(signed, key=str(step.number))


def _streaming(live: Live) -> Iterator[Line]:
    yield line(_heading(live.number, live.loop), "bold $accent")
    if live.thinking:
        yield from paragraphs(live.thinking.strip()[-_LONGEST:], f"italic {MUTED}")
    if prose := live.prose:
        yield from paragraphs(prose[-_LONGEST:])
    yield spinner(live.activity, live)


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}… (i shows it all)"
