"""The bases of every screen and modal.

A binding's description is its word in the footer, and its tooltip is its line in the help and the palette.
"""

from typing import TYPE_CHECKING, ClassVar, TypeVar

from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen, Screen

from gemento_tui.app.widgets.text import styled

if TYPE_CHECKING:
    from gemento_tui.app.widgets.shell import Shell
    from gemento_tui.wiring.workbench import Workbench

Result = TypeVar("Result")


def hidden(keys: str, action: str, name: str, tooltip: str) -> Binding:
    """For the help and the palette, with no place in the footer."""
    return Binding(keys, action, name, show=False, tooltip=tooltip)


class BaseScreen(Screen[None]):
    """A full screen. Escape goes back, except from the first one."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "back", tooltip="Go back to the screen before")
    ]
    app: "Shell"

    @property
    def bench(self) -> "Workbench":
        return self.app.bench

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "back" or self is not self.app.home

    def action_back(self) -> None:
        if self is self.app.screen_stack[1]:
            self.app.action_home()
        else:
            self.dismiss()


class BaseModal(ModalScreen[Result | None]):
    """A dialog over a screen. Escape dismisses it with None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel", "cancel")]
    app: "Shell"

    @property
    def bench(self) -> "Workbench":
        return self.app.bench

    @property
    def unsaved(self) -> bool:
        """Whether leaving would lose work."""
        return False

    def action_cancel(self) -> None:
        if self.unsaved:
            self.app.confirm("Discard this edit?", "Discard", self.dismiss)
        else:
            self.dismiss(None)


class Dialog(Vertical):
    """A modal's box, with its keys named on the lower edge."""

    def __init__(self, title: str, keys: str = "esc close", *, large: bool = False) -> None:
        super().__init__(classes="dialog large" if large else "dialog")
        self.border_title = styled(title)
        self.border_subtitle = styled(keys)
