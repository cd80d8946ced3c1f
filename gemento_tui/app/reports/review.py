"""A batch's unclear replies, one at a time, for the user or a model to decide."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static

from gemento_tui.app.widgets import BaseModal, Dialog, job, styled
from gemento_tui.batches.reviewing import Review


class ReviewScreen(BaseModal[None]):
    """Each decision is stored at once, so leaving loses nothing."""

    BINDINGS = [
        Binding("y", "decide(True)", "right"),
        Binding("n", "decide(False)", "wrong"),
        Binding("s", "skip", "skip"),
        Binding("j", "judge", "judge", tooltip="Have a model decide the rest"),
    ]

    def __init__(self, review: Review) -> None:
        super().__init__()
        self._review, self._doubts = review, review.doubts()
        self._position, self._judge = 0, ""

    def compose(self) -> ComposeResult:
        keys = "y right · n wrong · s skip · j a model decides the rest · esc close"
        with Dialog("Is this reply right?", keys, large=True):
            yield Static(id="progress", classes="muted")
            with VerticalScroll():
                yield Static(id="doubt")

    def on_mount(self) -> None:
        self._go_to(0)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action == "cancel" or not (self._judge or self._position >= len(self._doubts))

    def _go_to(self, position: int) -> None:
        self._position = position
        if position >= len(self._doubts):
            self.dismiss(None)
            return
        judging = f" · {self._judge} is deciding" if self._judge else ""
        self.query_one("#progress", Static).update(styled(f"{position + 1} of {len(self._doubts)}{judging}"))
        text = styled("")
        for heading, body in self._doubts[position].sections():
            text += styled(f"\n{heading}\n", "bold") + styled(f"{body}\n")
        self.query_one("#doubt", Static).update(text)
        self.query_one(VerticalScroll).scroll_home(animate=False)

    def action_decide(self, right: bool) -> None:
        self._review.decide(self._doubts[self._position], right=right)
        self.action_skip()

    def action_skip(self) -> None:
        self._go_to(self._position + 1)

    def action_judge(self) -> None:
        model = self.bench.settings.model or ""
        self.app.ask("Judge with", str, model, hint="A model on your server", then=self._judge_the_rest)

    @job()
    async def _judge_the_rest(self, model: str) -> None:
        self._judge = model
        with self.app.reporting():
            while self._judge and self._position < len(self._doubts):
                self._go_to(self._position)
                await self._review.judge(self._doubts[self._position], self._judge)
                self._position += 1
        self._judge = ""
        self._go_to(self._position)
