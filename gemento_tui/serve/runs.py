"""Requests as sessions: a bounded queue, and runs that can be cancelled."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from core.basics.limits import LARGEST_SEED
from core.basics.open_files import allow_open_files
from core.engine.state import Setup
from core.session import Session
from core.store.database import IN_MEMORY, Database
from core.store.sessions import Sessions
from core.text.strings import shorten
from gemento_tui.serve.errors import ApiError, invalid
from gemento_tui.serve.recipes import Catalogue, fitted
from gemento_tui.serve.request import ChatRequest
from gemento_tui.serve.task import task_of
from gemento_tui.wiring.workbench import Workbench

_RETRY_SECONDS = 5
_SPARE_FILES = 1024
"""For idle connections, and for clients that are being turned away."""


@dataclass(frozen=True)
class ServedRun:
    request: ChatRequest
    session: Session
    stored: bool
    work: asyncio.Task[None]


class Runs:
    def __init__(
        self, bench: Workbench, catalogue: Catalogue, model: str, *, jobs: int, queue: int, store: bool
    ) -> None:
        self.catalogue = catalogue
        self._bench, self._model, self._stores = bench, model, store
        self._slots, self._room = asyncio.Semaphore(jobs), jobs + queue
        self._working: set[asyncio.Task[None]] = set()
        self._stopping = False
        allow_open_files(3 * jobs + queue + _SPARE_FILES)
        self._unstored = Sessions(Database(IN_MEMORY))

    def stop(self) -> None:
        """Pause every run, waiting or working, and take no more."""
        self._stopping = True
        for work in self._working:
            work.cancel()

    def close(self) -> None:
        self._unstored.db.close()

    @asynccontextmanager
    async def start(self, request: ChatRequest) -> AsyncIterator[ServedRun]:
        """Leaving the block cancels a run that has not ended, which leaves its session paused."""
        setup = self._setup(request)
        if request.store and not self._stores:
            raise invalid("store", "this server was started with --no-store")
        if self._stopping:
            raise ApiError(503, "The server is stopping.", "server_stopping")
        if len(self._working) >= self._room:
            message = f"The queue is full, with {self._room} requests. Try again shortly."
            raise ApiError(429, message, "queue_full", headers={"Retry-After": str(_RETRY_SECONDS)})
        stored = self._stores and request.store is not False
        store = self._bench.store if stored else self._unstored
        tags = f"[{shorten(' '.join(request.tags), 120)}] " if request.tags else ""
        title = tags + shorten(setup.task.prompt, 80)
        session = Session.create(store, self._bench.resources, setup, title=title)
        self._working.add(work := asyncio.create_task(self._run(session)))
        work.add_done_callback(self._working.discard)
        try:
            yield ServedRun(request, session, stored, work)
        finally:
            if work.cancel():
                await asyncio.wait([work])
            if not stored:
                store.delete(session.id)

    async def _run(self, session: Session) -> None:
        async with self._slots:
            await session.run()

    def _setup(self, request: ChatRequest) -> Setup:
        bench, recipe, task = self._bench, self.catalogue.find(request.model), task_of(request)
        # With one seed for all, asking again would give the same reply.
        seed = secrets.randbits(31) if request.seed is None else request.seed
        return Setup(
            task=task.replace(locale=bench.settings.locale),
            recipe=fitted(recipe, request, bench.registry, has_functions=bool(task.functions)),
            model=self._model,
            host=bench.host,
            seed=seed % (LARGEST_SEED + 1),
        )
