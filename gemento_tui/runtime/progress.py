"""How set-up tells what it is doing, and that it failed."""

from collections.abc import Callable
from dataclasses import dataclass

from core.basics.errors import GementoError
from core.text.strings import shorten


@dataclass(frozen=True)
class SetupProgress:
    """`done` and `total` are bytes. Without a `total` the length of the stage is unknown."""

    stage: str
    done: int = 0
    total: int | None = None


Report = Callable[[SetupProgress], None]
"""Always called on the event loop's thread."""


class SetupError(GementoError):
    def __init__(self, action: str, reason: object, hint: str = "") -> None:
        words = shorten(str(reason), 300).rstrip(".") or type(reason).__name__
        again = "Check the network and the free disk space, then run `gemento setup` again."
        super().__init__(f"Could not {action}: {words}.", hint or again)
