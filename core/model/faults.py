"""What a server's failure means, and trying again after those that pass."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from typing import TypeVar

from core.basics.errors import ContextOverflowError, RunError, ServerError
from core.model.hosts import is_openai
from core.protocols.events import Emit, Waiting, ignore

T = TypeVar("T")

RETRY_DELAYS: tuple[float, ...] = (1, 2, 4)
"""Seconds to wait before each further try."""

SEE_LOG = "See the server's log, restart it if need be, then try again."
# "context" alone would not do: Go servers also say "context deadline exceeded".
_OVERFLOW = re.compile(
    r"(exceed|longer than|larger than|greater than|overflow).{0,60}(context|n_ctx|model.len)"
    r"|context.(length|size|window|limit).{0,30}(exceed|is full|reached)|context overflow"
    r"|maximum context|(prompt|input) (is )?too long|too many (input|prompt) tokens",
    re.IGNORECASE,
)
_MEMORY = re.compile(
    r"out of memory|more (system |gpu )?memory|(not enough|insufficient) memory|(failed|unable) to allocate",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(r"\bmodel\b.{0,200}(not found|not exist)|model_not_found|invalid model", re.IGNORECASE)


class PassingError(ServerError):
    """A fault that may be gone at the next try."""


class RefusedError(ServerError):
    """The server does not know this endpoint, or does not accept the request."""


class MissingModelError(ServerError):
    """The server does not have the model."""


def overflow(detail: str, url: str) -> ContextOverflowError:
    larger = "Give the model a larger context on the server (and the same --context N)"
    fix = larger if is_openai(url) else "Raise it with --context N, up to the model's trained length"
    return ContextOverflowError(
        f"The prompt does not fit the model's context: {detail}.",
        f"{fix}, or use a recipe that reads in parts, such as rag.",
    )


def diagnose(message: str, status: int | None, url: str) -> RunError:
    """The error for what a server said, with an HTTP status or (None) in the middle of a stream."""
    message = message.rstrip(".") or "no reason given"
    if status in (401, 403):
        # Servers quote parts of a rejected key, so their words are left out.
        return ServerError(
            f"The server at {url} refused access (HTTP {status}).", "Set GEMENTO_API_KEY to a valid key."
        )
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
    if status is None:
        return PassingError(f"The server at {url} failed midway: {message}.", SEE_LOG)
    cause = f"The server at {url} answered HTTP {status}: {message}."
    if status in (429, 503):
        return PassingError(cause, "It is busy: wait, or lower --jobs, then try again.")
    if status == 408 or (status >= 500 and status != 501):
        return PassingError(cause, SEE_LOG)
    return RefusedError(cause, "Check --model and --host; an OpenAI-compatible host ends in /v1.")


async def with_retries(attempt: Callable[[], Awaitable[T]], emit: Emit = ignore) -> tuple[T, tuple[str, ...]]:
    """The first result, with the passing faults that came before it."""
    faults: list[str] = []
    while True:
        try:
            return await attempt(), tuple(faults)
        except PassingError as error:
            if len(faults) >= len(RETRY_DELAYS):
                raise ServerError(f"{error.cause} Tries: {len(faults) + 1}.", error.hint) from error
            delay = RETRY_DELAYS[len(faults)]
            faults.append(error.cause)
        emit(Waiting(f"retrying in {delay:g} s: {faults[-1]}"))
        await asyncio.sleep(delay)
