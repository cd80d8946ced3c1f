"""How the run ended, why it failed, or which breakpoint paused it."""

from textual.content import Content
from textual.widgets import Static

from core.basics.errors import ContextOverflowError
from core.text.strings import shorten
from gemento_tui.app.parts.controller import Controller
from gemento_tui.app.widgets import MUTED, styled
from gemento_tui.wording.glossary import meaning
from gemento_tui.wording.session_text import STOP_REASONS, outcome, score_line, share_read

_LEVELS = ("-bad", "✗", "$error"), ("-unsure", "~", "$warning"), ("-good", "✓", "$success")


class Banner(Static):
    def __init__(self, lab: Controller) -> None:
        super().__init__(classes="pane")
        self._lab = lab
        self.display = False

    def draw(self) -> None:
        lab, info = self._lab, self._lab.session.info
        if lab.in_past:
            self.display = False
        elif lab.mode == "failed":
            overflow = info.stop_reason == ContextOverflowError.stop_reason
            keys = "r to retry with a larger context" if overflow else "r to retry"
            error = styled(shorten(info.error or "", 400))
            self._show("-bad", "✗ Failed; no step is lost", error + styled(f"\nPress {keys}.", "bold"), "")
        elif lab.mode == "finished":
            self._finished()
        elif lab.paused_by and lab.mode == "paused":
            self._show("-unsure", "Breakpoint", styled(f"Paused {lab.paused_by}."), "space goes on")
        else:
            self.display = False

    def _finished(self) -> None:
        session, score = self._lab.session, self._lab.score
        answer, how = session.info.answer, outcome(session)
        text, lines = styled("No answer.", MUTED), (answer or "").strip().splitlines()
        if answer is not None:
            label, gist = (
                ("Answer: ", answer) if len(lines) < 4 else (f"The last of {len(lines):,} lines: ", lines[-1])
            )
            text = styled(label, MUTED) + styled(shorten(gist, 220), "bold")
        look = "-bad" if answer is None else "-unsure" if how.startswith(("unsettled", "rules")) else "-good"
        if (read := share_read(session)) and read.note:
            text += styled(f"\n{read.note}", "$warning")
        if score:
            look, sign, colour = _LEVELS[score.level]
            text += styled(f"\n{sign} {shorten(score_line(score), 200)}", colour)
        if how == STOP_REASONS["settled"]:
            how = f"settled: {meaning('settled').lower()}"
        self._show(
            look, f"Finished · {how}", text, "^l read it all, and ask more · Y copy · an edit reopens the run"
        )

    def _show(self, look: str, heading: str, text: Content, keys: str) -> None:
        self.set_classes(f"pane {look}")
        self.border_title, self.border_subtitle = styled(heading), keys
        self.update(text)
        self.display = True
