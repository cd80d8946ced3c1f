"""One chat completion, from the first byte of its request to the last of its reply."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from core.basics.limits import MB
from gemento_tui.serve import wire
from gemento_tui.serve.errors import ApiError, as_api_error
from gemento_tui.serve.reply import Answer, answer_of
from gemento_tui.serve.request import read_request
from gemento_tui.serve.runs import Runs, ServedRun

BODY_BYTES = 4 * MB
KEEP_ALIVE_SECONDS = 1.0
_STREAM_HEADERS = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}

Log = Callable[[ServedRun, str], None]
"""Told of each run as it ends, with a word on how."""


class Completions:
    """An ASGI endpoint, since a run must last exactly as long as its client is there."""

    def __init__(self, runs: Runs, log: Log) -> None:
        self._runs, self._log = runs, log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(ClientDisconnect):
            async with self._runs.start(read_request(await _body(Request(scope, receive)))) as run:
                tasks = (
                    replying := asyncio.create_task(self._reply(run, scope, receive, send)),
                    asyncio.create_task(_until_gone(receive)),
                )
                try:
                    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                finally:
                    for task in tasks:
                        task.cancel()
                if not run.work.done():
                    self._log(run, "the client left")
                if replying.done():
                    replying.result()

    async def _reply(self, run: ServedRun, scope: Scope, receive: Receive, send: Send) -> None:
        # A stream starts after a moment, so that a quick failure still gets its own status code.
        await asyncio.wait([run.work], timeout=KEEP_ALIVE_SECONDS if run.request.stream else None)
        ending, headers = self._ending(run) if run.work.done() else None, wire.headers(run)
        response: Response
        if isinstance(ending, ApiError):
            response = JSONResponse(ending.body() | wire.facts(run), ending.status, ending.headers | headers)
        elif ending and not run.request.stream:
            response = JSONResponse(wire.completion(run, ending), headers=headers)
        else:
            events = self._events(run, ending)
            stream = StreamingResponse(events, 200, headers | _STREAM_HEADERS, "text/event-stream")
            return await stream.stream_response(send)
        return await response(scope, receive, send)

    async def _events(self, run: ServedRun, known: Answer | None) -> AsyncIterator[bytes]:
        """No text goes out before the run has ended, since any step may yet replace the answer."""
        yield wire.event(wire.first_chunk(run))
        while not run.work.done():
            yield wire.KEEP_ALIVE
            await asyncio.wait([run.work], timeout=KEEP_ALIVE_SECONDS)
        ending = known or self._ending(run)
        if isinstance(ending, ApiError):
            yield wire.event(ending.body() | wire.facts(run))
        else:
            yield b"".join((*map(wire.event, wire.last_chunks(run, ending)), wire.DONE))

    def _ending(self, run: ServedRun) -> Answer | ApiError:
        try:
            answer = answer_of(run)
        except Exception as error:
            failure = as_api_error(error)
            self._log(run, f"{failure.status} {failure}")
            return failure
        self._log(run, answer.finish_reason)
        return answer


async def _body(request: Request) -> bytes:
    too_large = ApiError(413, f"The body is over the limit of {BODY_BYTES // MB} MB.", "request_too_large")
    if int(request.headers.get("content-length", 0)) > BODY_BYTES:
        raise too_large
    body = bytearray()
    async for block in request.stream():
        body += block
        if len(body) > BODY_BYTES:
            raise too_large
    return bytes(body)


async def _until_gone(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
