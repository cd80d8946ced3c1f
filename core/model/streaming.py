"""What both clients share: one streamed call, with its deadline, its watch for silence and its retries."""

import asyncio
import time
from abc import ABC, abstractmethod
from contextlib import aclosing, suppress

from core.basics import limits
from core.model import wire
from core.model.base import SLOWEST_READ, ModelInfo, Reply, Request
from core.model.draft import Draft
from core.model.faults import SEE_LOG, PassingError, overflow, with_retries
from core.model.transport import Transport
from core.protocols.events import CallStarted, Emit, Waiting
from core.text.strings import estimate_tokens

FIRST_TOKEN_SECONDS = 90.0
"""Patience for a short prompt. It allows for a turn in the queue behind another program's call."""
LOAD_SECONDS = 120.0
STALL_SECONDS = 45.0
WATCH_SECONDS = 1.0
_SLOWEST_WRITE = 4  # tokens a second
_LAST_LINES_SECONDS = 2.0


class StreamingModel(ABC):
    chat_path: str

    def __init__(self, url: str) -> None:
        self.url = url
        self._transport = Transport(url)
        self._described: dict[str, ModelInfo] = {}
        self._last_token = 0.0

    async def describe(self, model: str) -> ModelInfo:
        if model not in self._described:
            self._described[model] = await self._describe(model)
        return self._described[model]

    async def chat(self, request: Request, emit: Emit) -> Reply:
        info = await self.describe(request.model)
        reply, faults = await with_retries(lambda: self._try(request, info, emit), emit)
        return reply.replace(faults=faults)

    async def aclose(self) -> None:
        await self._transport.aclose()

    @abstractmethod
    async def _describe(self, model: str) -> ModelInfo: ...

    @abstractmethod
    def _body(self, request: Request, info: ModelInfo) -> wire.Json: ...

    @abstractmethod
    def _take(self, line: str, draft: Draft) -> None:
        """Add one line of the stream to the draft."""

    @abstractmethod
    async def _was_cut(self, request: Request, info: ModelInfo, read: int) -> bool:
        """Whether a server that read this many tokens dropped some of the prompt without saying so."""

    async def _loading(self, request: Request) -> bool:
        """Whether the model has yet to load. Raises a `ServerError` if asking shows the server to be dead."""
        return False

    def _unfinished(self, request: Request, draft: Draft) -> Exception:
        return PassingError(f"The server at {self.url} ended the stream before the reply was done.", SEE_LOG)

    def _chunk(self, line: str) -> wire.Json:
        chunk = wire.decode(line)
        if not isinstance(chunk, dict):
            raise PassingError(
                f"The server at {self.url} sent a broken line, or something other than a model's reply.",
                "Check --host and the server's log.",
            )
        if chunk.get("error") or chunk.get("object") == "error":
            raise self._transport.failure(chunk)
        return chunk

    async def _try(self, request: Request, info: ModelInfo, emit: Emit) -> Reply:
        # Each try has the whole deadline, or time lost to a server's fault would count against the model.
        emit(CallStarted(structured=request.format is not None or request.odds))
        draft = Draft(emit)
        emit(Waiting("reading the prompt"))
        reading = asyncio.create_task(self._read(self._body(request, info), draft))
        watching = asyncio.create_task(self._watch(request, draft, emit))
        try:
            ended, _ = await asyncio.wait(
                (reading, watching), timeout=request.deadline, return_when=asyncio.FIRST_COMPLETED
            )
        finally:
            # Closing the connection is what makes the server stop generating.
            reading.cancel()
            watching.cancel()
            await asyncio.gather(reading, watching, return_exceptions=True)
        if ended:
            (reading if reading in ended else watching).result()
        if not draft.finish:
            self._settle(request, draft, timed_out=not ended)
        if await self._was_cut(request, info, draft.prompt_tokens):
            raise overflow(f"the server cut it to {draft.prompt_tokens:,} tokens", self.url)
        return draft.reply(estimate_tokens(prompt_text(request)))

    def _settle(self, request: Request, draft: Draft, *, timed_out: bool) -> None:
        """Decide whose failure a reply without an end is: the model's, or (raised) the server's."""
        if timed_out:
            quiet = time.monotonic() - draft.last_token
            if not draft.first_token or quiet > min(STALL_SECONDS, request.deadline / 2):
                raise self._transport.silent(quiet)
            draft.finish = "deadline"
        elif draft.looping or draft.size >= limits.REPLY_CHARS:
            draft.finish = "length"
        else:
            raise self._unfinished(request, draft)

    async def _read(self, body: wire.Json, draft: Draft) -> None:
        async with aclosing(self._transport.lines(self.url + self.chat_path, body)) as lines:
            async for line in lines:
                self._last_token = max(self._last_token, draft.last_token if draft.first_token else 0)
                self._take(line.strip(), draft)
                if draft.size >= limits.REPLY_CHARS:
                    draft.finish = None
                    return
                if draft.finish:
                    break
            # Token counts may follow the end, and only a connection read to its end can be used again.
            with suppress(TimeoutError, PassingError):
                async with asyncio.timeout(_LAST_LINES_SECONDS):
                    async for line in lines:
                        self._take(line.strip(), draft)

    async def _watch(self, request: Request, draft: Draft, emit: Emit) -> None:
        """Say what the call waits for, and raise once the server has been silent for too long."""
        # Servers hold a tool call back until all of it is written.
        unseen = request.options.num_predict / _SLOWEST_WRITE if request.tools else 0
        patience = FIRST_TOKEN_SECONDS + estimate_tokens(prompt_text(request)) / SLOWEST_READ + unseen
        loading, load_time = False, 0.0
        await asyncio.sleep(WATCH_SECONDS / 4)
        while not draft.first_token:
            if await self._loading(request) != loading and not draft.first_token:
                loading, load_time = not loading, LOAD_SECONDS
                emit(Waiting("loading the model" if loading else "reading the prompt"))
            # While another of our calls gets tokens, this one is only queued.
            self._check_silence(max(draft.last_token, self._last_token), patience + load_time)
            await asyncio.sleep(WATCH_SECONDS)
        while True:
            self._check_silence(draft.last_token, STALL_SECONDS + unseen)
            await asyncio.sleep(WATCH_SECONDS)

    def _check_silence(self, since: float, patience: float) -> None:
        if (quiet := time.monotonic() - since) > patience:
            raise self._transport.silent(quiet)


def prompt_text(request: Request) -> str:
    tools = (tool.model_dump_json() for tool in request.tools)
    return "\n".join((*(message.content for message in request.messages), *tools))


def tool_specs(request: Request) -> list[wire.Json]:
    return [{"type": "function", "function": tool.model_dump()} for tool in request.tools]
