"""The turns so far, and the answer as it streams."""

from bisect import bisect_right
from collections.abc import Iterator
from pathlib import PurePath

from textual import events
from textual.binding import Binding

from core.session import Session
from core.session.standing import standing
from core.text.strings import counted, shorten
from gemento_tui.app.chat.exchanges import Exchange, exchanges, starts_of
from gemento_tui.app.parts.controller import Controller
from gemento_tui.app.parts.rows import table_of
from gemento_tui.app.parts.wording import duration, spinner, title
from gemento_tui.app.widgets import MUTED
from gemento_tui.app.widgets.lines import Line, Lines, Part, line, paragraphs
from gemento_tui.app.widgets.markdown import Draft, markdown
from gemento_tui.wording.session_text import share_read, tool_line

_WINDOW = 20
"""Turns drawn at first. As many more come each time the top is reached."""
_PROMPT_LINES, _PROMPT_CHARS, _CALLS = 12, 2_000, 6
_STANDING = {"settled": ("✓ settled", "$success"), "rules hold": ("rules hold", "$warning")}
_WELCOME = (
    "Ask anything. **ctrl+o** attaches a file or a folder, and **ctrl+l** shows how an answer came about.\n\n"
    "**ctrl+j** breaks the line, **↑** recalls a prompt, and **ctrl+f** finds an earlier conversation."
)


class Turns(Lines):
    FOCUS_ON_CLICK = False  # A click that only wakes the window must not turn typing into commands.
    BINDINGS = [
        Binding("up", "move(-1)", "turn above", show=False, tooltip="Pick the turn above"),
        Binding("down", "move(1)", "turn below", show=False, tooltip="Pick the turn below"),
        Binding("enter", "screen.panes", "panes"),
        Binding("e", "screen.edit", "edit", tooltip="Change the picked prompt, and ask it in a fork"),
        Binding("r", "screen.again", show=False),
        Binding("y", "screen.copy", show=False),
        Binding("s", "screen.save", show=False),
        Binding("o", "screen.rows", "rows", tooltip="Browse all the rows of the picked turn's query"),
    ]

    def __init__(self) -> None:
        super().__init__(follow=True)
        self._lab: Controller | None = None
        self.exchanges: list[Exchange] = []
        self._most, self._earlier, self._picked = _WINDOW, 0, -1
        self._told: dict[int, list[Line]] = {}
        self._past: list[Line] = []
        self._drawn: tuple[object, ...] = ()
        self._draft, self._streamed = Draft(), ""

    @property
    def picked(self) -> Exchange | None:
        """The user's choice, or else the latest."""
        chosen = (one for one in self.exchanges if one.start == self._picked)
        return next(chosen, self.exchanges[-1] if self.exchanges else None)

    def view(self, lab: Controller | None) -> None:
        """Read the session anew."""
        self._lab, self.exchanges, self._told, self._drawn = lab, [], {}, ()
        self.draw()

    def draw(self) -> None:
        lab, width = self._lab, self.scrollable_content_region.width - 2
        if width <= 0:
            return
        if lab is None:
            self.show([line(), *_indented(markdown(_WELCOME, width), "")])
            return
        moment = (width, lab.session.setup.model), len(lab.session.steps), lab.mode, self._picked
        if moment != self._drawn:
            self._told = self._told if moment[:1] == self._drawn[:1] else {}
            self._streamed = self._streamed if moment[1:2] == self._drawn[1:2] else ""
            self._drawn = moment
            self._recall(lab, width)
        self.show([*self._past, *_indented(self._ending(lab, width), str(self.exchanges[-1].start))])

    def on_resize(self, event: events.Resize) -> None:
        self.call_next(self.draw)

    def on_focus(self) -> None:
        self._picked = self.exchanges[-1].start if self.exchanges and self._picked < 0 else self._picked
        self.call_next(self.draw)

    def turn_to(self, step: int) -> None:
        """Scroll to the turn of a step, however long ago."""
        starts = starts_of(self._lab.session) if self._lab else [0]
        place = bisect_right(starts, step) - 1
        self._most = max(self._most, len(starts) - place)
        self.view(self._lab)
        self.call_after_refresh(self.reveal, str(starts[place]))

    def unpick(self) -> None:
        self._picked = -1
        self.draw()

    async def on_click(self, event: events.Click) -> None:
        if (key := self.key_at(event)) and event.chain == 2:
            self._picked = int(key)
            self.focus()
            await self.app.run_action("panes", self.screen)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if new_value == 0 < old_value:
            self.call_next(self._widen)

    def action_move(self, by: int) -> None:
        if (picked := self.picked) and picked is self.exchanges[0] and by < 0:
            self._widen()
        starts = [one.start for one in self.exchanges]
        if picked and 0 <= (place := starts.index(picked.start) + by) < len(starts):
            self._picked = starts[place]
            self.draw()
            self.reveal(str(self._picked))
        else:
            self.scroll_relative(y=2 * by, animate=False)

    def _widen(self) -> None:
        if self._earlier:
            self._most, below = self._most + _WINDOW, self.virtual_size.height - self.scroll_y
            self.view(self._lab)
            self.scroll_to(y=self.virtual_size.height - below, animate=False, immediate=True, force=True)

    def _recall(self, lab: Controller, width: int) -> None:
        session, starts = lab.session, starts_of(lab.session)
        self._earlier = max(0, len(starts) - self._most)
        if self.exchanges and not lab.holds(self.exchanges[0].state):
            self.exchanges, self._told = [], {}
        ended = [one for one in self.exchanges[:-1] if one.start >= starts[self._earlier]]
        rest = starts[self._earlier + len(ended) :]
        self.exchanges = [*ended, *exchanges(session, rest, ended[-1].state if ended else None)]
        self._past = [line(f"  … {counted(self._earlier, 'earlier turn')}", MUTED)] * bool(self._earlier)
        for one in self.exchanges:
            key, latest = str(one.start), one is self.exchanges[-1]
            self._past += [line(), *_asked(one, picked=one.start == self._picked), Line(key=key)]
            if not latest and one.start not in self._told:
                over = session.turn_after(one.state) is None
                self._told[one.start] = _indented(
                    [*_answered(session, one, width), *_facts(session, one, over)], key
                )
            self._past += (
                _indented([*_answered(session, one, width)], key) if latest else self._told[one.start]
            )

    def _ending(self, lab: Controller, width: int) -> list[Line]:
        """What is under way, or how the latest turn stands."""
        latest, live, info = self.exchanges[-1], lab.live, lab.session.info
        if live and not live.structured and latest.state.answer is None:
            self._streamed = live.prose
        draft = self._draft.lines(self._streamed, width)
        if lab.stride or live:
            doing = f"{title(live.role)}: {live.activity}" if live else "starting"
            note = "checking this answer · " * (latest.state.answer is not None)
            return [*draft, spinner(f"{note}{doing}", live, " · esc stops" * bool(lab.stride))]
        if lab.mode == "failed":
            return [
                *draft,
                line(f"✗ {shorten(info.error or '', 600)}", "$error"),
                line("ctrl+r tries again", MUTED),
            ]
        if lab.mode != "finished":
            state = "running elsewhere" if lab.mode == "following" else "stopped · ctrl+r goes on"
            return draft if lab.pending else [*draft, line(state, "$warning")]
        read = share_read(lab.session)
        return [
            *_facts(lab.session, latest, True),
            *([line(read.note, "$warning")] if read and read.note else []),
        ]


def _indented(lines: list[Line], key: str) -> list[Line]:
    return [one._replace(lead=(f"  {one.lead[0]}", one.lead[1]), key=key) for one in lines]


def _asked(exchange: Exchange, *, picked: bool) -> list[Line]:
    prompt, lead = exchange.prompt.strip(), ("█ ", "$accent") if picked else ("▌ ", "$primary")
    shown = "\n".join(prompt[:_PROMPT_CHARS].split("\n")[:_PROMPT_LINES])
    lines = paragraphs(shown, "bold $accent" if picked else "bold $primary", lead)
    if len(shown) < len(prompt):
        lines += paragraphs(f"… and {counted(len(prompt) - len(shown), 'more character')}", MUTED, lead)
    if exchange.attached:
        lines += paragraphs(f"+ {names([one.name for one in exchange.attached])}", "$secondary", lead)
    return [one._replace(key=str(exchange.start)) for one in lines]


def _answered(session: Session, exchange: Exchange, width: int) -> Iterator[Line]:
    calls, answer, turn = exchange.calls, exchange.state.answer, exchange.state.turn_number
    calls = [call for call in calls if not (table_of(call) and call.text in (answer or ""))]
    # A call that changed something is never left out, even where its step was dropped.
    made = (one for one in session.effects if one.turn == turn and one.state == "made")
    calls += [one.call for one in made if one.step > exchange.state.steps]
    shown = [call for place, call in enumerate(calls) if call.effect or place >= len(calls) - _CALLS]
    if len(shown) < len(calls):
        yield line(f"… {counted(len(calls) - len(shown), 'more tool call')}", MUTED)
    for call in shown:
        asked, _, result = tool_line(call).partition(" → ")
        room, result = 400 if call.effect else width - 5, shorten(result, 200 if call.effect else width // 2)
        text = f"{shorten(asked, max(room - len(result), 9))} → {result}"
        yield Line(((text, "$secondary" if call.effect else MUTED),), ("→ ", MUTED))
    if answer is not None:
        yield from [line()] * bool(shown) + markdown(answer, width)


def _facts(session: Session, exchange: Exchange, over: bool) -> Iterator[Line]:
    state, usage, setup = exchange.state, exchange.state.progress.usage, exchange.state.setup
    stands: Part = _STANDING.get(standing(setup.recipe, exchange.steps), ("unsettled", MUTED))
    if not over:
        stands = "stopped", "$warning"
    elif state.answer is None:
        reasons = (step.summary for step in reversed(exchange.steps) if step.failure)
        replies = (call.reply.text for step in reversed(exchange.steps) for call in reversed(step.calls))
        yield from paragraphs(next(replies, "")[-_PROMPT_CHARS:], MUTED)
        yield line(f"No answer. {shorten(next(reasons, ''), 600)}", "$error")
    elif state.progress.refused_by:
        stands = f"✗ fails the check {state.progress.refused_by}", "$error"
    models = [*dict.fromkeys(call.request.model for step in exchange.steps for call in step.calls)]
    facts = [
        f"{setup.recipe.name}: {' › '.join(exchange.route) or 'no step'}",
        *(shorten(model, 30) for model in models if models != [session.setup.model]),
        f"{counted(usage.calls, 'call')}, {usage.tokens:,} tok, {duration(usage.seconds)}",
    ]
    yield Line((stands, (f" · {' · '.join(facts)}", MUTED)))
    if sources := exchange.sources:
        rows = " · tab, o shows the rows" * any(map(table_of, exchange.calls))
        yield line(f"from {names(sources)}{rows}", MUTED)


def names(sources: list[str]) -> str:
    """The first few, and files without their folders."""
    shown = [one if "://" in one else PurePath(one).name for one in sources[:4]]
    return ", ".join(shorten(one, 60) for one in shown) + f" and {len(sources) - 4:,} more" * (
        len(sources) > 4
    )
