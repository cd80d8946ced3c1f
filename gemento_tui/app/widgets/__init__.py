"""What the screens share. app.tcss has the classes `pane`, `dialog`, `large`, `buttons` and `problem`."""

from gemento_tui.app.widgets.base import BaseModal, BaseScreen, Dialog, hidden
from gemento_tui.app.widgets.dialogs import AskScreen, ConfirmScreen
from gemento_tui.app.widgets.text import plain, styled

__all__ = ["AskScreen", "BaseModal", "BaseScreen", "ConfirmScreen", "Dialog", "hidden", "plain", "styled"]
