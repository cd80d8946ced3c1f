"""The bases of every screen, modal and worker.

A binding's description is its word in the footer, and its tooltip is its line in the help and the palette.
"""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, Literal, ParamSpec, TypeVar

from textual.binding import Binding
from textual.screen import ModalScreen, Screen

from gemento_tui.app.widgets.painter import Painter

if TYPE_CHECKING:
    from gemento_tui.app.widgets.shell import Shell
    from gemento_tui.wiring.workbench import Workbench

Result = TypeVar("Result")
P = ParamSpec("P")


def hidden(keys: str, action: str, name: str, tooltip: str) -> Binding:
    """For the help and the palette, with no place in the footer."""
    return Binding(keys, action, name, show=False, tooltip=tooltip)


def job(
    again: Literal["add", "replace", "ignore"] = "replace",
) -> Callable[[Callable[P, Awaitable[None]]], Callable[P, None]]:
    """Run a widget's method as a worker, which reports our errors. `again`: a call while one is at work."""

    def decorate(method: Callable[P, Awaitable[None]]) -> Callable[P, None]:
        @wraps(method)
        def start(*arguments: P.args, **options: P.kwargs) -> None:
            node: Any = arguments[0]

            async def work() -> None:
                with node.app.reporting(node):
                    await method(*arguments, **options)

            if again != "ignore" or not at_work(node, method.__name__):
                node.run_worker(work, group=method.__name__, exclusive=again == "replace")

        return start

    return decorate


def at_work(node: Screen[Any], method: str) -> bool:
    return any(one.node is node and one.group == method and not one.is_finished for one in node.workers)


class BaseScreen(Screen[None]):
    """A full screen. Escape goes back, except from the first one."""

    BINDINGS = [Binding("escape", "back", "back", tooltip="Go back to the screen before")]
    app: "Shell"

    def __init__(self) -> None:
        super().__init__()
        self._compositor = Painter()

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

    BINDINGS = [Binding("escape", "cancel", "cancel")]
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
