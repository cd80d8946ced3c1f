"""The user's MCP servers, as a mapping from names to tools."""

import asyncio
import atexit
import json
import threading
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from core.basics import limits
from core.basics.errors import ToolError
from core.protocols.tool import ToolContext, ToolResult
from core.text.strings import shorten, storable, storable_json
from tools.mcp.config import McpServer

if TYPE_CHECKING:
    from anyio.from_thread import BlockingPortal
    from mcp import types

    from tools.mcp.connection import Connection

_DESCRIPTION_CHARS = 1_200
"""Many servers explain a tool's arguments there, and not in its schema."""


@dataclass(frozen=True)
class McpTool:
    name: str
    description: str
    parameters: Mapping[str, Any]
    read_only: bool
    server: str
    send: Callable[[dict[str, Any]], Awaitable["types.CallToolResult"]]

    async def call(self, arguments: dict[str, Any], context: ToolContext) -> ToolResult:
        result = await self.send(arguments)
        text = storable("\n".join(map(_text_of, result.content)))
        if result.is_error:
            raise ToolError(f"{self.name} refused: {text}", "Correct the arguments and call it again.")
        try:
            data = text if result.structured_content is None else storable_json(result.structured_content)
        except ValueError as error:
            raise ToolError(f"The result is {error}.", "Ask for less.") from error
        encoded = json.dumps(data, ensure_ascii=False)
        if len(encoded) > limits.REPLY_CHARS:
            raise ToolError(f"The result is longer than {limits.REPLY_CHARS:,} characters.", "Ask for less.")
        return ToolResult(data, text or (encoded if data else "It gave no result."))


class McpTools(Mapping[str, McpTool]):
    """The servers start at the first look into this mapping, which waits for their lists of tools.

    They are served by an event loop on a thread of its own, so that plain code can list the tools and any
    loop can call them. A tool whose name is `taken`, or an earlier server's, gets its server's name in front.
    """

    def __init__(
        self, servers: Mapping[str, McpServer], taken: Collection[str] = (), scratch: Path | None = None
    ) -> None:
        self._servers, self._taken, self._scratch = servers, taken, scratch
        self._tools: dict[str, McpTool] | None = None if servers else {}
        self._running, self._starting = ExitStack(), threading.Lock()

    def __getitem__(self, name: str) -> McpTool:
        return self._listed()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed())

    def __len__(self) -> int:
        return len(self._listed())

    @property
    def started(self) -> bool:
        return bool(self._tools)

    def offered(self) -> list[str]:
        """The tools of the servers that are on offer. With none of those, no server is started."""
        servers = {name for name, server in self._servers.items() if server.offered}
        return [name for name, tool in self.items() if tool.server in servers] if servers else []

    def close(self) -> None:
        """Stop the servers that were started. It also happens at exit."""
        atexit.unregister(self.close)
        self._running.close()

    def _listed(self) -> dict[str, McpTool]:
        with self._starting:
            if self._tools is None:
                try:
                    self._tools = self._start()
                except BaseException:
                    self.close()
                    raise
            return self._tools

    def _start(self) -> dict[str, McpTool]:
        from anyio.from_thread import start_blocking_portal

        from tools.mcp.connection import Connection

        atexit.register(self.close)
        scratch = self._scratch or Path(self._running.enter_context(TemporaryDirectory()), "scratch")
        portal = self._running.enter_context(start_blocking_portal())
        connections = [Connection(name, server.filled(scratch)) for name, server in self._servers.items()]
        for connection in connections:
            self._running.callback(portal.call, connection.close)
        listings = [portal.start_task_soon(connection.list_tools) for connection in connections]
        tools: dict[str, McpTool] = {}
        for connection, listing in zip(connections, listings, strict=True):
            for listed in listing.result():
                name = storable(listed.name)
                while name in tools or name in self._taken:
                    name = f"{connection.name}_{name}"
                tools[name] = _tool(name, listed, connection, portal)
        return tools


def _tool(name: str, listed: "types.Tool", connection: "Connection", portal: "BlockingPortal") -> McpTool:
    def send(arguments: dict[str, Any]) -> Awaitable["types.CallToolResult"]:
        sent = portal.start_task_soon(connection.call, listed.name, storable_json(arguments))
        return asyncio.wrap_future(sent)

    description = shorten(storable(listed.description or listed.title or name), _DESCRIPTION_CHARS)
    read_only = bool(listed.annotations and listed.annotations.read_only_hint)
    return McpTool(name, description, listed.input_schema, read_only, connection.name, send)


def _text_of(block: "types.ContentBlock") -> str:
    """A model here reads text alone, so other content is only named."""
    part = getattr(block, "resource", block)
    return str(part.text if hasattr(part, "text") else f"[{getattr(part, 'uri', block.type)}]")
