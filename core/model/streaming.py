"""What both clients share: one streamed call, with its deadline, its watch for silence and its retries."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from contextlib import aclosing, suppress
from functools import partial

from core.basics import limits
from core.basics.errors import ServerError
from core.events.kinds import CallStarted, Emit, Waiting
from core.model import wire
from core.model.base import SLOWEST_READ, Embeddings, Message, ModelInfo, Reply, Request
from core.model.draft import Draft
from core.model.faults import (
    SEE_LOG,
    MalformedError,
    PassingError,
    RefusedError,
    ToolsRefusedError,
    overflow,
    with_retries,
)
from core.model.queueing import Place, Queue
from core.model.quirks import Quirks, refuses_tools
from core.model.tool_specs import plain_names, with_names, with_own_names
from core.model.transport import Transport
from core.text.strings import estimate_tokens

FIRST_TOKEN_SECONDS = 90.0
"""Patience for a short prompt. It allows for a turn behind another program's call."""
LOAD_SECONDS = 120.0
STALL_SECONDS = 45.0
SHARED_SECONDS = 2048 / SLOWEST_READ
"""More patience where calls share a server: it writes nothing while it reads a batch of their prompts."""
WATCH_SECONDS = 1.0
_SLOWEST_WRITE = 4  # tokens a second
_LONG_CALL = 2048  # tokens
_LAST_LINES_SECONDS = 2.0
_EMBED_BATCH = 64
_EMBED_SECONDS = 600.0


class StreamingModel(ABC):
    chat_path: str

    def __init__(self, url: str, *, named: bool = True) -> None:
        self.url = url
        self._transport = Transport(url, named=named)
        self._described: dict[str, ModelInfo] = {}
        self._quirks: defaultdict[str, Quirks] = defaultdict(Quirks)
        self._queue = Queue()
        self._asking_shared = asyncio.Lock()
        self._was_shared, self._shared_at = False, 0.0

    async def installed(self) -> list[str]:
        return [name for name, embeds in (await self._listed()).items() if name and not embeds]

    async def embedders(self) -> list[str]:
        return [name for name, embeds in (await self._listed()).items() if name and embeds]

    async def describe(self, model: str) -> ModelInfo:
        if model not in self._described:
            self._described[model] = await self._describe(model)
        return self._described[model]

    async def chat(self, request: Request, emit: Emit) -> Reply:
        info, began, tries = await self.describe(request.model), time.monotonic(), 0

        async def attempt() -> Reply:
            nonlocal tries
            found: Reply | Quirks = self._quirks[request.model]
            while isinstance(found, Quirks):
                lost, tries = time.monotonic() - began if tries else 0, tries + 1
                found = await self._adapted(request, found, info, emit)
            return found.replace(queued_seconds=found.queued_seconds + lost)

        reply, faults = await with_retries(attempt, emit, lambda: self._queue.served_at)
        return reply.replace(faults=faults)

    async def embed(
        self, model: str, texts: Sequence[str], *, truncate: bool = True, dimensions: int | None = None
    ) -> Embeddings:
        body: wire.Json = {"model": model} | ({"dimensions": dimensions} if dimensions else {})
        vectors, tokens = list[list[float]](), 0
        for start in range(0, len(texts), _EMBED_BATCH):
            batch = body | {"input": list(texts[start : start + _EMBED_BATCH])}
            found, _ = await with_retries(partial(self._embed, batch, truncate=truncate))
            sizes = {len(vector) for vector in (*vectors[:1], *found.vectors)}
            numbers = all(type(number) in (int, float) for vector in found.vectors for number in vector)
            if len(found.vectors) != len(batch["input"]) or len(sizes) != 1 or 0 in sizes or not numbers:
                raise ServerError(f"The server at {self.url} did not send a vector for each text.", SEE_LOG)
            vectors += found.vectors
            tokens += found.tokens
        return Embeddings(vectors, tokens)

    async def aclose(self) -> None:
        await self._transport.aclose()

    @abstractmethod
    async def _listed(self) -> dict[str, bool]:
        """Each model that may be chosen unasked, and whether it is one for embeddings."""

    @abstractmethod
    async def _embed(self, body: wire.Json, *, truncate: bool) -> Embeddings: ...

    @abstractmethod
    async def _describe(self, model: str) -> ModelInfo: ...

    @abstractmethod
    def _body(self, request: Request, info: ModelInfo, quirks: Quirks) -> wire.Json: ...

    @abstractmethod
    def _take(self, line: str, draft: Draft) -> None:
        """Add one line of the stream to the draft."""

    @abstractmethod
    async def _was_cut(self, request: Request, info: ModelInfo, read: int) -> bool:
        """Whether a server that read this many tokens dropped some of the prompt without saying so."""

    async def _loading(self, request: Request) -> bool:
        """Whether the model has yet to load. Raises a `ServerError` if asking shows the server to be dead."""
        return False

    async def _busy_with_others(self, request: Request) -> bool:
        """Whether the server shows that it has no room, and has done some work since it was last asked."""
        return False

    async def _shared(self, request: Request) -> bool:
        """Whether the server shows that it has another call in hand beside this one."""
        return False

    def _ignored(self, request: Request) -> list[str]:
        """The options that were set, and that this server passes over in silence."""
        return []

    def _may_think(self, info: ModelInfo) -> bool:
        return info.thinking

    def _unfinished(self, request: Request, draft: Draft) -> Exception:
        return PassingError(f"The server at {self.url} ended the stream before the reply was done.", SEE_LOG)

    async def _post(self, path: str, body: wire.Json) -> wire.Json:
        """For an answer that comes whole, and may have to wait for a model to load."""
        try:
            async with asyncio.timeout(_EMBED_SECONDS):
                lines = [line async for line in self._transport.lines(self.url + path, body)]
        except TimeoutError:
            raise self._transport.silent(_EMBED_SECONDS) from None
        return self._chunk("".join(lines))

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

    async def _adapted(self, request: Request, quirks: Quirks, info: ModelInfo, emit: Emit) -> Reply | Quirks:
        """One try. If it teaches us to ask otherwise, the result is the quirks for the next."""
        model = request.model
        names = plain_names(request) if quirks.plain_names else {}
        sent = with_names(quirks.adapt(request, may_think=self._may_think(info)), names)
        if sent.prefill:
            sent = sent.replace(messages=(*sent.messages, Message(role="assistant", content=sent.prefill)))
        body = self._body(sent, info, quirks)
        try:
            reply = await self._try(sent, body, info, emit)
        except RefusedError as error:
            if learnt := self._quirks[model].after_refusal(error.said, sent, body):
                self._quirks[model] = learnt
                return learnt
            if request.tools and refuses_tools(error.said):
                self._described[model] = info.replace(tools=False)
                raise ToolsRefusedError(
                    error.cause, "Resume, and tools are offered in the prompt."
                ) from error
            raise
        self._quirks[model] = self._quirks[model].after_reply(reply, request)
        if quirks.spoilt(reply, request, info):
            return self._quirks[model].for_retry(reply)
        return with_own_names(reply, names).replace(
            left_out=(*quirks.left_out(request), *self._ignored(request))
        )

    async def _try(self, request: Request, body: wire.Json, info: ModelInfo, emit: Emit) -> Reply:
        emit(CallStarted(structured=request.format is not None or request.odds))
        draft, prompt_tokens = Draft(emit), estimate_tokens(prompt_text(request))
        emit(Waiting("reading the prompt"))
        with self._queue.join(draft) as place:
            tasks = (
                reading := asyncio.create_task(self._read(request, body, place)),
                watching := asyncio.create_task(self._watch(request, prompt_tokens, place)),
                asking := asyncio.create_task(self._tell_wait(request, place, emit)),
            )
            try:
                ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                # Closing the connection is what makes the server stop generating.
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
            next(task for task in (reading, watching, asking) if task in ended).result()
            if not draft.finish:
                self._settle(request, draft, timed_out=reading not in ended)
        reply = draft.reply(prompt_tokens, place.queued, asked_to_think=request.options.think)
        if await self._was_cut(request, info, draft.prompt_tokens):
            raise overflow(f"the server cut it to {draft.prompt_tokens:,} tokens", self.url)
        # Some servers send the prefill back, and some only what follows it.
        return reply.replace(text=request.prefill + reply.text.removeprefix(request.prefill))

    def _settle(self, request: Request, draft: Draft, *, timed_out: bool) -> None:
        """Decide whose failure a reply without an end is: the model's, or (raised) the server's."""
        if timed_out:
            if (quiet := time.monotonic() - draft.last_token) > min(STALL_SECONDS, request.deadline / 2):
                raise self._transport.silent(quiet)
            draft.finish = "deadline"
        elif draft.looping or draft.size >= limits.REPLY_CHARS:
            draft.finish = "length"
        else:
            raise self._unfinished(request, draft)

    async def _read(self, request: Request, body: wire.Json, place: Place) -> None:
        draft = place.draft
        async with aclosing(self._transport.lines(self.url + self.chat_path, body)) as lines:
            try:
                async for line in lines:
                    self._take(line.strip(), draft)
                    self._queue.heard(place)
                    if draft.size >= limits.REPLY_CHARS:
                        draft.finish = None
                        return
                    if draft.finish:
                        break
            except MalformedError as error:
                if not (error.certain or request.tools):
                    raise
                draft.reject(error.reason, error.raw)
                return
            # Token counts may follow the end, and only a connection read to its end can be used again.
            with suppress(TimeoutError, PassingError):
                async with asyncio.timeout(_LAST_LINES_SECONDS):
                    async for line in lines:
                        self._take(line.strip(), draft)

    async def _watch(self, request: Request, prompt_tokens: int, place: Place) -> None:
        """Return at the deadline, and raise once the server has been silent for too long."""
        draft = place.draft
        # Servers hold a tool call back until all of it is written.
        unseen = (request.options.num_predict or _LONG_CALL) / _SLOWEST_WRITE if request.tools else 0
        reading = FIRST_TOKEN_SECONDS + prompt_tokens / SLOWEST_READ + unseen
        while True:
            now, left = time.monotonic(), request.deadline
            if draft.first_token:
                place.patience = STALL_SECONDS + unseen
                # From the first token, since nothing tells how much of the wait for it was a queue.
                if (left := draft.first_token + place.paused + request.deadline - now) <= 0:
                    return
            else:
                place.patience = min(reading, request.deadline) + (LOAD_SECONDS if place.loaded else 0)
            if quiet := self._queue.overdue(place):
                excused = quiet < place.patience + SHARED_SECONDS and await self._lately_shared(request)
                if not excused and self._queue.overdue(place):  # A token may have come while we asked.
                    raise self._transport.silent(quiet)
            await asyncio.sleep(min(WATCH_SECONDS, left))
            if draft.first_token and draft.last_token < now and (quiet or now < self._queue.served_at):
                place.paused += time.monotonic() - now  # The server has put it aside for another call.

    async def _lately_shared(self, request: Request) -> bool:
        """Calls fall silent together, and a question from each would slow the server."""
        async with self._asking_shared:
            if time.monotonic() - self._shared_at >= WATCH_SECONDS:
                self._was_shared, self._shared_at = await self._shared(request), time.monotonic()
            return self._was_shared

    async def _tell_wait(self, request: Request, place: Place, emit: Emit) -> None:
        """Say what the call waits for. This never returns, but raises if it finds the server dead."""
        told = "reading the prompt"
        await asyncio.sleep(WATCH_SECONDS / 4)
        while not place.draft.first_token:
            reason = "waiting behind other calls" if self._queue.is_behind(place) else "reading the prompt"
            # One call asks for all, or the questions would crowd out the calls.
            if self._queue.is_first(place):
                asked_at = time.monotonic()
                try:
                    if await self._loading(request):
                        reason, place.loaded = "loading the model", True
                    elif await self._busy_with_others(request):
                        self._queue.served_at = time.monotonic()
                except ServerError:
                    if self._queue.served_at < asked_at:
                        raise
            if reason != told and not place.draft.first_token:
                emit(Waiting(told := reason))
            await asyncio.sleep(WATCH_SECONDS)
        await asyncio.Future()


def prompt_text(request: Request) -> str:
    tools = (tool.model_dump_json() for tool in request.tools)
    return "\n".join((*(message.content for message in request.messages), *tools))
