"""One request for a reply, from its first byte to the last of the answer, in whichever dialect."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, StreamingResponse
from starlette.types import Receive, Scope, Send

from core.events.kinds import Token
from gemento_tui.serve.dialects.base import Dialect
from gemento_tui.serve.errors import ApiError, as_api_error
from gemento_tui.serve.reply import Answer, answer_of
from gemento_tui.serve.request import chat_request, json_body
from gemento_tui.serve.runs import Runs, ServedRun

KEEP_ALIVE_SECONDS = 1.0
_TIGHT_FIT_SECONDS = 30.0
_STREAM_HEADERS = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}

Log = Callable[[ServedRun, str], None]
"""Told of each run as it ends, with a word on how."""


class Endpoint:
    """Plain ASGI, since a run must last exactly as long as its client is there."""

    def __init__(self, dialect: type[Dialect], runs: Runs, log: Log) -> None:
        self._dialect, self._runs, self._log = dialect, runs, log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(ClientDisconnect):
            body = await json_body(Request(scope, receive))
            if ready := self._dialect.without_run(body, self._runs):
                return await JSONResponse(ready)(scope, receive, send)
            async with self._runs.start(chat_request(self._dialect.translate(body, self._runs))) as run:
                replying = asyncio.create_task(self._reply(self._dialect(run, body), scope, receive, send))
                tasks = replying, asyncio.create_task(_until_gone(receive))
                try:
                    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                finally:
                    for task in tasks:
                        task.cancel()
                if not run.work.done():
                    self._log(run, "the client left")
                if replying.done():
                    replying.result()
        return None

    async def _reply(self, dialect: Dialect, scope: Scope, receive: Receive, send: Send) -> None:
        run = dialect.run
        headers = {"X-Gemento-Session": run.session.id} if run.stored else {}
        # A stream starts at its first token or after a moment, so that a quick failure gets its own status.
        # Clients shorten their chat on a 400, so one that may not fit is given longer.
        moment = _TIGHT_FIT_SECONDS if run.tight else KEEP_ALIVE_SECONDS
        first = await _next_token(run, moment if run.request.stream else None)
        ending = None if first else self._ending(run)
        if isinstance(ending, ApiError):
            body = ending.body(scope["path"]) | dialect.facts()
            return await JSONResponse(body, ending.status, ending.headers | headers)(scope, receive, send)
        if ending and not run.request.stream:
            return await JSONResponse(dialect.whole(ending), headers=headers)(scope, receive, send)
        events = self._events(dialect, first, ending)
        stream = StreamingResponse(events, 200, headers | _STREAM_HEADERS, dialect.media_type)
        return await stream.stream_response(send)

    async def _events(
        self, dialect: Dialect, token: Token | None, known: Answer | None
    ) -> AsyncIterator[str]:
        run = dialect.run
        yield dialect.opening()
        while token:
            yield dialect.token(token) if token.text else dialect.keep_alive()
            token = await _next_token(run, KEEP_ALIVE_SECONDS)
        if isinstance(ending := known or self._ending(run), ApiError):
            yield dialect.failure(ending)
            return
        thinking = Token("" if run.live.thought else ending.thinking, thinking=True)
        rest = (thinking, Token(ending.content.removeprefix(run.live.sent)))
        yield "".join(dialect.token(token) for token in rest if token.text) + dialect.closing(ending)

    def _ending(self, run: ServedRun) -> Answer | ApiError:
        try:
            answer = answer_of(run)
        except Exception as error:
            failure = as_api_error(error)
            self._log(run, f"{failure.status} {failure}")
            return failure
        self._log(run, answer.finish_reason)
        return answer


async def _next_token(run: ServedRun, seconds: float | None) -> Token | None:
    """An empty one if none comes in that time, and None once the run has ended."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            return await run.live.tokens.get()
    return Token("")


async def _until_gone(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
