"""The lab screen."""

from typing import Literal

from core.session import Session
from gemento_tui.app.widgets import BaseScreen


class LabScreen(BaseScreen):
    def __init__(self, session: Session, start: Literal["step", "run"] | None = None) -> None:
        super().__init__()
        self.session = session

    def start(self, how: Literal["step", "run"] | None) -> None:
        if how:
            self.run_worker(self.session.run(steps=1 if how == "step" else None))
