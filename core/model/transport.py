"""HTTP to one server: its key, its connections, and its failures as our errors."""

import asyncio
import json
import ssl
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager, suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx

from core.basics import limits
from core.basics.errors import InputError, RunError, ServerError
from core.model import wire
from core.model.faults import (
    SEE_LOG,
    MalformedError,
    PassingError,
    RefusedError,
    diagnose,
    is_malformed,
    with_retries,
)
from core.model.hosts import is_loopback, is_openai
from core.model.keys import api_key, without_keys
from core.text.strings import printable, shorten

CONNECT_SECONDS = 4.0
ANSWER_SECONDS = 20.0
"""For a question that needs no model, such as the list of models."""
# JSON may spend twelve bytes on one character.
_LINE_BYTES = 16 * limits.REPLY_CHARS


def client_options(url: str, verify: ssl.SSLContext | None = None, *, named: bool = True) -> dict[str, Any]:
    """Arguments for an httpx client of this server."""
    verify = verify or _tls(url)
    key = api_key(url, named=named)
    return {
        "verify": verify,
        # With a transport of its own, httpx ignores the environment's proxies.
        "transport": httpx.AsyncHTTPTransport(verify=verify) if is_loopback(url) else None,
        "timeout": httpx.Timeout(None, connect=CONNECT_SECONDS),
        "headers": {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {}),
    }


def _tls(url: str) -> ssl.SSLContext:
    # Loading the TLS roots is slow, and plain HTTP needs none.
    return httpx.create_ssl_context() if url.startswith("https:") else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def quote(document: Any) -> str:
    """A server's words, made short and safe to show and store."""
    return printable(shorten(without_keys(wire.error_message(document)), 300))


def _retry_after(header: str) -> float:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return max(0, float(header))
    date = parsedate_tz(header)
    with suppress(ValueError, OverflowError):
        return max(0, mktime_tz(date) - time.time()) if date else 0
    return 0


class Transport:
    """Each request in flight has an httpx client to itself.

    One client's pool would make a request wait for a connection, which looks like a silent server, and its
    cost for each request grows with the square of its size.
    """

    def __init__(self, url: str, *, named: bool = True) -> None:
        self.url, self._named = url, named
        try:
            self._tls = _tls(url)
            self._clients: list[httpx.AsyncClient] = []
            self._idle = [self._new_client()]
        except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
            raise InputError(
                f"The proxy or certificate settings do not work for {url} ({type(error).__name__}).",
                "Check HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE, or add the host to NO_PROXY.",
            ) from None

    async def ask(self, url: str, body: wire.Json | None = None) -> wire.Json:
        """One JSON object, at one try. It is empty when the server lacks the endpoint."""
        return wire.mapping(await self.ask_for_any(url, body))

    async def ask_for_any(self, url: str, body: wire.Json | None = None) -> Any:
        try:
            async with asyncio.timeout(ANSWER_SECONDS), self._open(url, body) as response:
                return await _document(response)
        except RefusedError:
            return {}
        except TimeoutError:
            raise self.silent(ANSWER_SECONDS) from None

    async def ask_patiently(self, url: str, body: wire.Json | None = None) -> wire.Json:
        """`ask`, with passing faults retried."""
        return (await with_retries(lambda: self.ask(url, body)))[0]

    async def lines(self, url: str, body: wire.Json) -> AsyncGenerator[str, None]:
        """The lines of a streamed answer. httpx's own splitter would also break them at U+0085."""
        async with self._open(url, body) as response:
            pending = bytearray()
            async for block in response.aiter_bytes():
                *endings, rest = block.split(b"\n")
                for ending in endings:
                    yield (pending + ending).decode("utf-8", "replace")
                    pending.clear()
                pending += rest
                if len(pending) > _LINE_BYTES:
                    raise ServerError(f"The server at {self.url} sent a line without end.", SEE_LOG)
            yield pending.decode("utf-8", "replace")

    def failure(self, document: Any, status: int | None = None) -> RunError:
        if status in (401, 403):  # Servers quote parts of a rejected key, so their words are left out.
            fix = "" if self._named else f", and GEMENTO_API_KEY_HOST to {self.url}, which a recipe names"
            return ServerError(
                f"The server at {self.url} refused access (HTTP {status}).",
                f"Set GEMENTO_API_KEY to a valid key{fix}.",
            )
        if is_malformed(message := without_keys(wire.error_message(document)), status):
            return MalformedError(message, self.url)
        return diagnose(quote(document), status, self.url)

    def silent(self, seconds: float) -> ServerError:
        return ServerError(f"The server at {self.url} stalled: it sent nothing for {seconds:.0f} s.", SEE_LOG)

    async def aclose(self) -> None:
        for client in self._clients:
            await client.aclose()

    def _new_client(self) -> httpx.AsyncClient:
        self._clients.append(httpx.AsyncClient(**client_options(self.url, self._tls, named=self._named)))
        return self._clients[-1]

    @asynccontextmanager
    async def _open(self, url: str, body: wire.Json | None) -> AsyncIterator[httpx.Response]:
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
        client = self._idle.pop() if self._idle else self._new_client()
        try:
            async with client.stream(method, url, content=content) as response:
                if not response.is_success:
                    failure = self.failure(await _document(response), response.status_code)
                    if isinstance(failure, PassingError):
                        failure.wait = _retry_after(response.headers.get("Retry-After", ""))
                    raise failure
                yield response
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            reason = quote(error).replace("All connection attempts failed", "connection refused")
            start = "Start the server" if is_openai(self.url) else "Start it with `ollama serve`"
            raise PassingError(
                f"Cannot connect to the server at {self.url}: {reason or 'timed out'}.",
                f"{start}, or correct --host or OLLAMA_HOST.",
            ) from None
        except httpx.HTTPError:
            raise PassingError(f"The connection to the server at {self.url} was cut.", SEE_LOG) from None
        finally:
            self._idle.append(client)


async def _document(response: httpx.Response) -> Any:
    data = bytearray()
    async for block in response.aiter_bytes():
        data += block
        if len(data) > _LINE_BYTES:
            break
    return wire.decode(data.decode("utf-8", "replace"))
