"""Two runs side by side, from where they part."""

from itertools import islice, zip_longest

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from core.engine.state import Step
from core.protocols.task import Score
from core.session import Session
from core.session.compare import Comparison, compare
from core.text.strings import shorten
from gemento_tui.app.parts.session_rows import session_row
from gemento_tui.app.parts.table import Cell
from gemento_tui.app.widgets import MUTED, BaseScreen, Footer, pane, styled
from gemento_tui.wording.session_text import tool_line

_PAGE = 40
_STEP_CHARS = 4_000


class CompareScreen(BaseScreen):
    CSS_PATH = "branches.tcss"
    AUTO_FOCUS = "#steps"
    BINDINGS = [
        Binding("1", "open(0)", "open left", tooltip="Open the session on the left"),
        Binding("2", "open(1)", "open right", tooltip="Open the session on the right"),
        Binding("m", "more", "more steps", tooltip="Show the next steps of a long run"),
    ]

    def __init__(self, left: Session, right: Session) -> None:
        super().__init__()
        self._sides = (left, right)
        self._comparison = compare(left, right)
        self._shown = 0

    def compose(self) -> ComposeResult:
        with Horizontal(id="outcomes"):
            for number, session in enumerate(self._sides, 1):
                card = Static(_outcome(session, self.bench.score_by_rule(session)))
                yield pane(card, f"{number}  {session.id} · {session.info.recipe}")
        shared = self._comparison.shared
        title = f"They part after step {shared}" if shared else "They share no step"
        with pane(VerticalScroll(id="steps"), title if self._length else "Their steps are the same"):
            yield from _differences(self._comparison)
        yield Footer()

    def on_mount(self) -> None:
        self.action_more()

    @property
    def _length(self) -> int:
        return max(len(self._comparison.left), len(self._comparison.right))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self._shown < self._length if action == "more" else super().check_action(action, parameters)

    def action_more(self) -> None:
        pairs = islice(
            zip_longest(self._comparison.left, self._comparison.right), self._shown, self._shown + _PAGE
        )
        steps = self.query_one("#steps")
        steps.mount_all(_pair(_step(left), _step(right)) for left, right in pairs)
        self._shown += _PAGE
        steps.border_subtitle = (
            f"m for {self._length - self._shown} more" if self._shown < self._length else ""
        )
        self.refresh_bindings()

    def action_open(self, side: int) -> None:
        self.app.open_session(self._sides[side])


def verdict(session: Session, score: Score | None) -> Cell:
    """The score where there is one, and else the status."""
    if score is None:
        return session_row(session.info)["status"]
    text = f"score {score.value:.2g}"
    return (Cell(f"✗ {text}", "error"), Cell(f"~ {text}", "warning"), Cell(f"✓ {text}", "success"))[
        score.level
    ]


def _outcome(session: Session, score: Score | None) -> Content:
    row, result = session_row(session.info), verdict(session, score)
    lines = {
        "Answer": styled(row["answer"].text or "none", "bold"),
        "Result": styled(result.text, f"${result.tone}")
        + styled(f"  {score.reason}" if score else "", MUTED),
        "Cost": styled(f"{row['calls'].text} calls, {row['tokens'].text} tokens, {row['time'].text}"),
    }
    return Content("\n").join(styled(f"{name:<8}", MUTED) + line for name, line in lines.items())


def _differences(comparison: Comparison) -> list[Horizontal]:
    def side(name: str) -> Content:
        return Content("\n").join(
            styled(f"{one.name} ", MUTED) + styled(shorten(getattr(one, name), 300), "$accent")
            for one in comparison.differences
        )

    return [_pair(side("left"), side("right"))] if comparison.differences else []


def _step(step: Step | None) -> Content:
    if step is None:
        return Content()
    head = styled(f"{step.number}. {step.role}", "bold $accent" if step.kind == "edit" else "bold $primary")
    head += styled(f"  loop {step.loop}" if step.loop else "", MUTED)
    if step.verdict:
        head += styled("  ✓ pass", "$success") if step.verdict == "pass" else styled("  ✗ fail", "$error")
    tools = (styled(shorten(tool_line(call), 200), "$secondary") for call in step.tool_calls)
    text = step.summary[:_STEP_CHARS] + "…" * (len(step.summary) > _STEP_CHARS)
    return Content("\n").join((head, *tools, styled(text)))


def _pair(left: Content, right: Content) -> Horizontal:
    return Horizontal(Static(left, classes="left"), Static(right, classes="right"), classes="pair")
