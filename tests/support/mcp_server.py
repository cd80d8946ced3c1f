"""A real MCP server, on stdio or, given a port, on loopback HTTP."""

import os
import sys
import time
from pathlib import Path

from mcp import MCPError, types
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("depot")


@server.tool(annotations=types.ToolAnnotations(read_only_hint=True))
def stock(item: str, shelves: int = 1) -> str:
    """Count an item in the depot."""
    if item == "tea":
        raise ToolError("the depot has no tea")
    if item == "":
        raise MCPError(types.INVALID_PARAMS, "the item is empty")
    return f"{7 * shelves} {item}"


@server.tool()
def calculator(context: Context) -> dict[str, str]:
    """Say who is serving. Its name is that of a built-in tool."""
    request = context.request_context.request
    return {"pid": str(os.getpid()), "key": request.headers["x-key"] if request else os.getenv("KEY", "")}


@server.tool()
def fail_once(how: str, mark: str) -> str:
    """Die or hang, unless the file `mark` shows that it has already."""
    if not Path(mark).exists():
        Path(mark).write_text(str(os.getpid()))
        print("out of fuel", file=sys.stderr, flush=True)
        os._exit(1) if how == "die" else time.sleep(60)
    return "recovered"


@server.tool()
def order(item: str) -> str:
    """Order an item."""
    with Path(os.getenv("FOLDER", "."), "orders").open("a") as file:
        print(item, file=file)
    return "Ordered."


if __name__ == "__main__":
    server.run(sys.argv[2], host="127.0.0.1", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
