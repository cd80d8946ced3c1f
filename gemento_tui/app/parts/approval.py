"""A tool call that waits for a person's word, with its exact arguments."""

from collections.abc import Callable
from typing import Any

from textual import events
from textual.binding import Binding, BindingType

from gemento_tui.app.parts.controller import Stride
from gemento_tui.app.parts.driver import Driver
from gemento_tui.app.widgets import styled
from gemento_tui.app.widgets.lines import Lines, paragraphs
from gemento_tui.app.widgets.shell import Shell
from gemento_tui.wording.session_text import pending_text

# No plain letter, so that nobody who is typing or stepping decides by accident.
APPROVAL_KEYS: list[BindingType] = [
    Binding(key, f"decide('{word}')", word, show=False, priority=True, tooltip=tooltip)
    for key, word, tooltip in (
        ("ctrl+g", "approve", "Make the tool call that waits"),
        ("ctrl+e", "amend", "Change the arguments of the call that waits, and make it"),
        ("ctrl+x", "refuse", "Do not make the call that waits, and tell the model why"),
        ("ctrl+d", "done", "Say that a call whose outcome is unknown did happen"),
    )
]


class Approval(Lines):
    DEFAULT_CSS = "Approval { display: none; }"
    app: Shell

    def __init__(self) -> None:
        super().__init__(classes="pane")
        self._lab: Driver | None = None

    def draw(self, lab: Driver | None) -> None:
        pending = lab and lab.pending
        self._lab, self.display = lab, bool(pending)
        if pending:
            self.show(paragraphs(pending_text(pending)))
            self._entitle(pending.call.name, pending.unknown)

    def on_resize(self, event: events.Resize) -> None:
        self.call_next(self.draw, self._lab)

    def _entitle(self, name: str, unknown: bool) -> None:
        self.styles.height = min(max(self.virtual_size.height, 1) + 2, self.app.size.height // 2)
        hidden = f" · {self.max_scroll_y:,} more lines: tab here, and scroll" * bool(self.max_scroll_y)
        self.border_title = styled(f"{name} waits for you{hidden}")
        keys = "^d it happened · ^g make it again" if unknown else "^g go ahead"
        self.border_subtitle = styled(f"{keys} · ^e edit · ^x refuse")

    def decide(self, word: str, stride: Stride) -> None:
        if not (lab := self._lab) or not (pending := lab.pending):
            return
        session = lab.session

        def go_on(decide: Callable[..., None], *arguments: object) -> None:
            if session.pending == pending:  # Another process may have answered while a dialog was open.
                decide(*arguments)
                lab.start(stride)

        if word == "approve":
            go_on(session.approve)
        elif word == "refuse":
            hint = "Why not? The model reads this. It may be left empty."
            self.app.ask(
                f"Refuse {pending.call.name}", lambda why: go_on(session.refuse, why), hint=hint, lines=True
            )
        elif word == "amend":
            from gemento_tui.app.parts.call_editor import CallEditor  # Slow to load.

            async def approve(arguments: dict[str, Any]) -> None:
                go_on(session.approve, arguments)

            self.app.push_screen(CallEditor(f"Edit the call of {pending.call.name}", pending.call, approve))
        elif pending.unknown:
            self.app.confirm(f"Did {pending.call.name} happen?", "It did", lambda: go_on(session.confirm))
