"""The lab screen's layout, and when it is drawn."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from core.session import Session
from gemento_tui.app.lab.panes.banner import Banner
from gemento_tui.app.lab.panes.status import StatusBar
from gemento_tui.app.lab.panes.tattoo import TattooPane
from gemento_tui.app.lab.panes.timeline import Timeline
from gemento_tui.app.lab.panes.tools import ToolsPane
from gemento_tui.app.lab.panes.transcripts import Transcripts
from gemento_tui.app.parts.approval import Approval
from gemento_tui.app.parts.controller import Stride
from gemento_tui.app.parts.driver import Driver
from gemento_tui.app.widgets import BaseScreen, Footer


class LabView(BaseScreen):
    CSS_PATH = "lab.tcss"
    AUTO_FOCUS = "TattooPane"
    ALLOW_IN_MAXIMIZED_VIEW = "StatusBar, Timeline, Footer"

    def __init__(self, lab: Driver) -> None:
        super().__init__()
        self.lab = lab
        self.status, self.timeline, self.banner = StatusBar(lab), Timeline(lab), Banner(lab)
        self.tattoo, self.transcripts, self.tools = TattooPane(lab.state), Transcripts(lab), ToolsPane(lab)
        self._drawn: object = None
        self._keys: object = None
        self._scored: object = None
        self.approval = Approval()
        lab.attach(self.draw)

    def compose(self) -> ComposeResult:
        yield self.status
        with Horizontal():
            yield self.tattoo
            with Vertical():
                yield self.transcripts
                yield self.tools
        yield self.approval
        yield self.banner
        yield self.timeline
        yield Footer()

    def on_unmount(self) -> None:
        self.lab.detach(self.draw)

    def on_screen_resume(self) -> None:
        self.lab.look()

    def follow(self) -> None:
        """Draw, with every transcript back at its end."""
        self.draw()
        self.transcripts.follow()
        self.tools.follow()

    def draw(self) -> None:
        lab, session = self.lab, self.lab.session
        if not (self.is_mounted and self.is_current):
            return
        self._score()
        moment = lab.at, session.info, lab.mode, lab.live and lab.live.number, lab.breakpoints, lab.score
        changed, self._drawn = moment != self._drawn, moment
        if changed:
            self.tattoo.view(lab.state)
            self.timeline.draw()
            self.banner.draw()
            self._renew_keys()
        self.approval.draw(lab)
        if changed or (lab.live and not lab.in_past):
            self.transcripts.draw()
            self.tools.draw()
            self.status.refresh()

    def _renew_keys(self) -> None:
        lab = self.lab
        keys = lab.stride is None, lab.turn is None, lab.mode == "failed" and not lab.in_past
        if keys != self._keys:
            self._keys = keys
            self.refresh_bindings()

    def _score(self) -> None:
        """A run that ended elsewhere is scored by rule only: opening it never calls a model."""
        lab = self.lab
        if lab.session.info.status != "finished":
            lab.score = None
        elif lab.score is None and not lab.stride and self._scored != len(lab.session.steps):
            self._scored = len(lab.session.steps)
            lab.score = self.bench.score_by_rule(lab.session)

    def open_fork(self, fork: Session, start: Stride | None = None) -> None:
        self.app.open_session(fork, start=start)
        self.app.tell(f"Forked at step {fork.info.forked_at}. The original is unchanged.")
