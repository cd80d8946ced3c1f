"""What a screen may ask of the app. Screens know this class, and neither the app's own nor each other."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from textual.app import App
from textual.screen import Screen

from core.basics.errors import GementoError
from core.session import Session
from core.text.strings import printable, storable
from gemento_tui.app.widgets.feeds import Feeds
from gemento_tui.wiring.workbench import Workbench

Place = Literal["fork", "what-if", "tree", "compare", "report", "failures", "recipe"]


class Shell(App[None]):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench = bench
        self.feeds = Feeds()
        self.home: Screen[Any] | None = None

    def open_session(
        self, session: Session, *, start: Literal["step", "loop", "run"] | None = None, at: int | None = None
    ) -> None:
        """Show a session, `at` a step, above the screen that asked. An open modal is closed first."""
        raise NotImplementedError

    def go_to(self, place: Place, *arguments: Any) -> None:
        """Open a screen of another area, with the arguments of its class."""
        raise NotImplementedError

    def action_home(self) -> None:
        raise NotImplementedError

    async def on_unmount(self) -> None:
        # A cancelled run releases its claim and leaves its session paused; only then may the store close.
        workers = list(self.workers)
        self.workers.cancel_all()
        await asyncio.gather(*(worker.wait() for worker in workers), return_exceptions=True)
        await self.bench.aclose()

    def report(self, error: GementoError) -> None:
        self.notify(printable(f"{error.cause}\n{error.hint}".strip()), severity="error", markup=False)

    def tell(self, message: str) -> None:
        """A notification that may hold untrusted text."""
        self.notify(printable(message), markup=False)

    def copy(self, text: str, what: str) -> None:
        self.copy_to_clipboard(storable(text))
        self.tell(f"Copied {what}.")

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn an expected failure into a notification. Every key's action already runs inside this."""
        try:
            yield
        except GementoError as error:
            self.report(error)

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        with self.reporting():
            return await super().run_action(*arguments, **options)
        return True
