"""Requests as sessions: a bounded queue, and runs that can be cancelled."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from core.basics.limits import LARGEST_SEED
from core.basics.open_files import allow_open_files
from core.engine.state import Setup
from core.events.kinds import Emit, ignore
from core.model.base import Options
from core.model.hosts import is_openai
from core.session import Session
from core.store.database import IN_MEMORY, Database
from core.store.sessions import Sessions
from core.text.strings import estimate_tokens, shorten
from gemento_tui.serve.errors import ApiError, invalid, unsupported
from gemento_tui.serve.live import Live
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
    live: Live
    tight: bool
    """The chat is long enough that it may not fit the context."""


class Runs:
    def __init__(
        self, bench: Workbench, catalogue: Catalogue, model: str, *, jobs: int, queue: int, store: bool
    ) -> None:
        self.catalogue, self.model, self.connect = catalogue, model, bench.connect
        self._bench, self._stores = bench, store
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

    def open(self, key: str) -> Session:
        return Session.open(self._bench.store if self._stores else self._unstored, self._bench.resources, key)

    @asynccontextmanager
    async def start(self, request: ChatRequest) -> AsyncIterator[ServedRun]:
        """Leaving the block cancels a run that has not ended, which leaves its session paused."""
        setup = self._setup(request)
        tight = _needs_room(setup)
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
        live = Live(session, request.stop)
        work = asyncio.create_task(self._run(session, live.hear if request.stream else ignore))
        self._working.add(work)
        work.add_done_callback(self._working.discard)
        work.add_done_callback(lambda _: live.tokens.put_nowait(None))
        try:
            yield ServedRun(request, session, stored, work, live, tight)
        finally:
            if work.cancel():
                await asyncio.wait([work])
            if not stored:
                store.delete(session.id)

    async def _run(self, session: Session, emit: Emit) -> None:
        async with self._slots:
            await session.run(emit)

    def _setup(self, request: ChatRequest) -> Setup:
        bench, recipe, task = self._bench, self.catalogue.find(request.model), task_of(request)
        if "logit_bias" in request.passed_on and not is_openai(bench.host or ""):
            raise unsupported("logit_bias", "Ollama does not take it.")
        # With one seed for all, asking again would give the same reply.
        seed = secrets.randbits(31) if request.seed is None else request.seed
        return Setup(
            task=task.replace(locale=bench.settings.locale),
            recipe=fitted(recipe, request, bench.registry, has_functions=bool(task.functions)),
            model=self.model,
            host=bench.host,
            seed=seed % (LARGEST_SEED + 1),
        )


def _needs_room(setup: Setup) -> bool:
    """Whether the chat may not fit. If it surely does not, no server gets the chance to cut it in silence."""
    task, recipe, context = setup.task, setup.recipe, setup.recipe.options.num_ctx
    said = [
        one.content for one in (*(task.history if recipe.switches.whole_history else ()), *task.tool_turns)
    ]
    # A harness may read a long prompt in parts. No word is under a token.
    words = sum(len(text.split()) for text in (*said, *[task.prompt] * (len(recipe.used) == 1)))
    # A /v1 server is not told the context, and may well have more than our default.
    if words > context and not (is_openai(setup.host or "") and context == Options().num_ctx):
        raise ApiError(
            400,
            f"This model's maximum context length is {context:,} tokens, and this chat has over {words:,}. "
            "Send fewer, ask the recipe recall, or start the server with a larger --context.",
            "context_length_exceeded",
            param="messages",
        )
    return sum(map(estimate_tokens, (*said, task.prompt))) > context // 2
