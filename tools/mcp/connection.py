"""The connection to one MCP server, which is made again after a fault. It lives on one event loop."""

import asyncio
import logging
import os
import tempfile
from contextlib import AsyncExitStack
from typing import IO, Any, TextIO, cast

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from core.basics.errors import ToolError, ToolServerError
from core.text.strings import printable, shorten
from tools.mcp.config import McpServer

_START_SECONDS = 60
"""At least, since a launcher such as npx may first fetch the server."""
_IDLE_SECONDS = 7 * 24 * 3600
"""An event stream is silent for as long as a person takes to approve a call."""
_LOG_BYTES = 2_000

# With no handler, the package's tracebacks would be printed over the app.
for _logger in ("mcp", "client"):
    logging.getLogger(_logger).addHandler(logging.NullHandler())


class Connection:
    def __init__(self, name: str, server: McpServer) -> None:
        self.name, self._server = name, server
        self._link: _Link | None = None
        self._links: list[_Link] = []

    async def list_tools(self) -> list[types.Tool]:
        link, tools, cursor = await self._open(), [], None
        try:
            async with asyncio.timeout(max(self._server.seconds, _START_SECONDS)):
                while True:
                    page = await link.client.result().list_tools(cursor=cursor)
                    tools += page.tools
                    if not (cursor := page.next_cursor):
                        return tools
        except Exception as error:
            raise await self._fault(link, "did not list its tools", error) from error

    async def call(self, tool: str, arguments: dict[str, Any]) -> types.CallToolResult:
        link = await self._open()
        try:
            async with asyncio.timeout(self._server.seconds):
                return await link.client.result().call_tool(tool, arguments)
        except Exception as error:
            # Subclasses tell of the connection. Over HTTP, so do most codes: they stand in for a bad status.
            if type(error) is MCPError and (error.code == types.INVALID_PARAMS or not self._server.url):
                raise ToolError(f"{tool} refused: {error.message}", "Try other arguments.") from error
            raise await self._fault(link, f"failed in {tool}", error) from error

    async def close(self) -> None:
        await asyncio.gather(*(link.close() for link in self._links))

    async def _open(self) -> "_Link":
        """Parallel calls share one start, and cancelling one of them does not end it."""
        if self._link is None:
            self._link = _Link(self._server)
            self._links = [*(link for link in self._links if not link.ended), self._link]
        link = self._link
        try:
            await asyncio.wait_for(asyncio.shield(link.client), max(self._server.seconds, _START_SECONDS))
        except Exception as error:
            what = "did not answer" if self._server.url else "did not start"
            raise await self._fault(link, what, error) from error
        return link

    async def _fault(self, link: "_Link", what: str, error: BaseException) -> ToolServerError:
        """Stop the server, so that the next call starts it afresh."""
        if self._link is link:
            self._link = None
        await link.close()
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, TimeoutError):
            reason, hint = "no reply in time", "If it is only slow, raise its `seconds` in the config file."
        else:
            reason = shorten(printable(str(error)), 200).rstrip(".") or type(error).__name__
            hint = f"Check its {'url' if self._server.url else 'command'}, and try again."
        said = f" Its last output was: {link.last_output}" if link.last_output else ""
        return ToolServerError(f"The MCP server '{self.name}' {what}: {reason}.{said}", hint)


class _Link:
    """One life of a connection. The package needs it opened and closed by the same task."""

    def __init__(self, server: McpServer) -> None:
        self.client: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self.last_output = ""
        # The package's shutdown of a process is proof against this scope, but not against Task.cancel.
        self._scope = anyio.CancelScope()
        self._task = asyncio.create_task(self._hold(server))

    @property
    def ended(self) -> bool:
        return self._task.done()

    async def close(self) -> None:
        self._scope.cancel()
        await asyncio.shield(self._task)

    async def _hold(self, server: McpServer) -> None:
        failure: Exception = ConnectionError("it was stopped")
        with tempfile.TemporaryFile() as log, self._scope:
            try:
                async with AsyncExitStack() as stack:
                    self.client.set_result(await _connect(server, stack, log))
                    await anyio.sleep_forever()
            except Exception as error:
                failure = error
            finally:
                log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_BYTES))
                last_line = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                self.last_output = shorten(printable(last_line), 200)
        if not self.client.done():
            self.client.set_exception(failure)
            self.client.exception()  # Or asyncio reports it, if nobody waits any more.


async def _connect(server: McpServer, stack: AsyncExitStack, log: IO[bytes]) -> Client:
    transport: Any
    if server.speaks_sse:
        transport = sse_client(server.url, server.headers, server.seconds, sse_read_timeout=_IDLE_SECONDS)
    elif server.url:
        http = await stack.enter_async_context(httpx2.AsyncClient(headers=server.headers, timeout=None))
        transport = streamable_http_client(server.url, http_client=http, keep_open_on_network_error=True)
    else:
        program = StdioServerParameters(
            command=server.command, args=list(server.args), env=server.env, cwd=server.cwd
        )
        transport = stdio_client(program, errlog=cast(TextIO, log))  # Only its descriptor is used.
    return await stack.enter_async_context(Client(transport))
