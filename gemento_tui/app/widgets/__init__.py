"""What the screens share."""

from gemento_tui.app.widgets.base import BaseModal, BaseScreen, hidden, job
from gemento_tui.app.widgets.boxes import Dialog, Problem, buttons, pane
from gemento_tui.app.widgets.footer import Footer
from gemento_tui.app.widgets.text import MUTED, plain, styled

__all__ = [
    "MUTED",
    "BaseModal",
    "BaseScreen",
    "Dialog",
    "Footer",
    "Problem",
    "buttons",
    "hidden",
    "job",
    "pane",
    "plain",
    "styled",
]
