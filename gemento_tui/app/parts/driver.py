"""A session's run in the app. It goes on for as long as any screen shows the session."""

from collections.abc import Callable
from contextlib import ExitStack

from textual.worker import Worker

from core.basics.errors import GementoError
from core.events.kinds import Event, StepStarted
from core.session import Session
from gemento_tui.app.parts.controller import Controller, Stride
from gemento_tui.app.widgets.shell import Shell

_FRAME_SECONDS = 0.1
"""Events only change the controller. A stream is painted at this pace, however fast it comes."""
_POLL_SECONDS = 0.5


class Driver(Controller):
    def __init__(self, app: Shell, session: Session) -> None:
        super().__init__(session)
        self._app, self._views = app, list[Callable[[], None]]()
        self._run: Worker[None] | None = None
        self._unreadable = False
        self._frames = app.set_interval(_FRAME_SECONDS, self.draw, pause=True)
        self._closing = ExitStack()
        self._closing.callback(self.cancel)
        self._closing.callback(self._frames.stop)
        self._closing.callback(app.set_interval(_POLL_SECONDS, self.look).stop)
        app.feeds[session.id] = self._overhear

    def attach(self, draw: Callable[[], None]) -> None:
        self._views.append(draw)

    def detach(self, draw: Callable[[], None]) -> None:
        self._views.remove(draw)
        if not self._views:
            self._closing.close()
            if self._app.feeds.get(self.session.id) == self._overhear:
                del self._app.feeds[self.session.id]

    def start(self, stride: Stride) -> None:
        self.prepare(stride)
        self._run = self._app.run_worker(self._drive, group="sessions")
        self.draw()

    def cancel(self) -> None:
        if self._run:
            self._run.cancel()

    def draw(self) -> None:
        if self._run and self._run.is_finished:
            self._run = None
            self.rest()
        if self.stride or self.live:
            self._frames.resume()
        else:
            self._frames.pause()
        for draw in self._views:
            draw()

    def look(self) -> None:
        """Take in what was done elsewhere, and draw."""
        try:
            self.poll()
            self._unreadable = False
            self.draw()
        except GementoError as error:  # It was deleted, say. Once is enough to tell.
            if not self._unreadable:
                self._app.report(error)
            self._unreadable = True

    async def _drive(self) -> None:
        try:
            with self._app.reporting():
                await self.drive(self._app.bench.host)
                if score := await self._app.bench.score(self.session):
                    self.score = score
        finally:
            self._app.call_later(self.draw)

    def _overhear(self, event: Event) -> None:
        self.hear(event)
        if isinstance(event, StepStarted):
            self.look()
