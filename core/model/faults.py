"""What a server's failure means, and trying again after those that pass."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from core.basics.errors import ContextOverflowError, RunError, ServerError
from core.events.kinds import Emit, Waiting, ignore
from core.model.hosts import is_openai
from core.text.strings import printable, shorten

T = TypeVar("T")

RETRY_DELAYS: tuple[float, ...] = (1, 2, 4)
"""Seconds to wait before each further try."""

LONGEST_WAIT = 300
"""Seconds. A server that asks for more has a quota used up, which is the user's to deal with."""

SEE_LOG = "See the server's log, restart it if need be, then try again."
# "context" alone would not do: Go servers also say "context deadline exceeded".
_OVERFLOW = re.compile(
    r"(exceed|longer than|larger than|greater than|overflow).{0,60}(context|n_ctx|model.len)"
    r"|context.(length|size|window|limit).{0,30}(exceed|is full|reached)|context overflow"
    r"|n_keep.{0,20}>=.{0,5}n_ctx|when (the )?context (the )?overflows|input token count.{0,20}exceeds"
    r"|maximum context|(prompt|input) (is )?too long|too many (input|prompt) tokens",
    re.IGNORECASE,
)
_MEMORY = re.compile(
    r"out of memory|more (system |gpu )?memory|(not enough|insufficient) memory|(failed|unable) to allocate",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(r"\bmodel\b.{0,200}(not found|not exist)|model_not_found|invalid model", re.IGNORECASE)
# llama.cpp and Ollama give these as HTTP 500, though they are the request's fault and will not pass.
_REFUSAL = re.compile(r"requires --jinja|json.?schema|(parse|compile) grammar", re.IGNORECASE)
# In the words of Ollama's parsers, of llama.cpp and of Groq.
_BAD_CALL = re.compile(
    r"error parsing tool call|failed to parse XML|XML syntax error|expected element type <"
    r"|The model produced output that does not match|Failed to parse input at pos|Invalid diff:"
    r"|Failed to call a function|returned invalid tool call arguments",
    re.IGNORECASE,
)
# Some of Ollama's parsers pass on Go's words alone, which other faults share.
_BAD_JSON = re.compile(r"failed to parse JSON|invalid character '|unexpected end of JSON input")
_RAW_CALL = re.compile(r": raw='(.*)'(?=, err=)|(?<=at pos )\d+: (.*)", re.DOTALL)


class PassingError(ServerError):
    """A fault that may be gone at the next try."""

    wait: float = 0
    """Seconds that the server asked for."""


class OverloadedError(PassingError):
    """The server's queue is full, or its rate limit is reached."""


class MalformedError(PassingError):
    """The server could not read what the model wrote."""

    def __init__(self, message: str, url: str) -> None:
        found = _RAW_CALL.search(message)
        self.raw = (found[1] or found[2] or "") if found else ""
        self.reason = printable(shorten(_RAW_CALL.sub("", message, 1).removesuffix(" at pos "), 300))
        self.certain = not _BAD_JSON.match(message)
        """Otherwise it is the model's failure only if tools were offered."""
        super().__init__(f"The server at {url} failed: {self.reason}.", SEE_LOG)


class RefusedError(ServerError):
    """The server does not know this endpoint, or does not accept the request."""

    said: str = ""
    """The server's own words."""


class ToolsRefusedError(RefusedError):
    """The server takes no native tool calls after all, and `describe` now says so."""


class MissingModelError(ServerError):
    """The server does not have the model."""


def overflow(detail: str, url: str) -> ContextOverflowError:
    larger = "Give the model a larger context on the server (and the same --context N)"
    fix = larger if is_openai(url) else "Raise it with --context N, up to the model's trained length"
    return ContextOverflowError(
        f"The prompt does not fit the model's context: {detail}.",
        f"{fix}, or use a recipe that reads in parts, such as rag.",
    )


def is_malformed(message: str, status: int | None) -> bool:
    return bool(_BAD_CALL.search(message[:100]) or (status in (None, 500) and _BAD_JSON.match(message)))


def diagnose(message: str, status: int | None, url: str) -> RunError:
    """The error for what a server said, with an HTTP status or (None) in the middle of a stream."""
    message = message.rstrip(".") or "no reason given"
    if status != 429 and _OVERFLOW.search(message):
        return overflow(message, url)
    if _MEMORY.search(message):
        return ServerError(
            f"The server at {url} is out of memory: {message}.",
            "Close other programs, lower --context or choose a smaller --model.",
        )
    if _NO_MODEL.search(message):
        fix = "Load it on the server" if is_openai(url) else "Get it with `gemento setup --model NAME`"
        return MissingModelError(
            f"The server at {url} does not have the model: {message}.",
            f"{fix}, or choose one that `gemento doctor` lists.",
        )
    what = "failed midway" if status is None else f"answered HTTP {status}"
    cause = f"The server at {url} {what}: {message}."
    if status in (429, 503):
        return OverloadedError(cause, "It is busy: wait, or lower --jobs, then try again.")
    if (status in (None, 408) or (status or 0) >= 500) and status != 501 and not _REFUSAL.search(message):
        return PassingError(cause, SEE_LOG)
    refusal = RefusedError(cause, "Check --model and --host; an OpenAI-compatible host mostly ends in /v1.")
    refusal.said = message
    return refusal


async def with_retries(
    attempt: Callable[[], Awaitable[T]], emit: Emit = ignore, served_at: Callable[[], float] = lambda: 0
) -> tuple[T, tuple[str, ...]]:
    """The first result, with the passing faults that came before it.

    `served_at` tells when the server last did work for us. Busy with our own calls, it is only a queue.
    """
    faults: list[str] = []
    tries, failed_at = 0, time.monotonic()
    while True:
        try:
            return await attempt(), tuple(faults)
        except PassingError as error:
            queued = isinstance(error, OverloadedError) and served_at() > failed_at
            tries, failed_at = 1 if queued else tries + 1, time.monotonic()
            if error.wait > LONGEST_WAIT:
                raise ServerError(
                    f"{error.cause} It asks for {error.wait:,.0f} s of rest.", error.hint
                ) from error
            if tries > len(RETRY_DELAYS):
                raise ServerError(f"{error.cause} Tries: {tries}.", error.hint) from error
            delay = max(RETRY_DELAYS[tries - 1], error.wait)
            if not (queued and error.cause in faults):
                faults.append(error.cause)
            emit(Waiting(f"retrying in {delay:.3g} s: {error.cause}"))
        await asyncio.sleep(delay)
