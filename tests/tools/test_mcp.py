"""Against a real server process."""

import asyncio
import json
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from pydantic import ValidationError

from core.basics.errors import InputError, ToolServerError
from core.memory.tattoo import Tattoo
from core.protocols.task import Task
from core.protocols.tool import call_tool
from tools.mcp.config import McpServer, with_servers
from tools.mcp.servers import McpTools

SCRIPT = str(Path(__file__).parents[1] / "support/mcp_server.py")
DEPOT = McpServer(command=sys.executable, args=(SCRIPT,), env={"KEY": "k1"})


def depot(server=DEPOT):
    return closing(McpTools({"depot": server}, taken={"calculator"}))


def call(tools, name, **arguments):
    return call_tool(tools, name, arguments, Task(prompt="?"), Tattoo())


async def check_the_depot(tools):
    assert set(tools) == {"stock", "depot_calculator", "fail_once", "order"}
    assert tools["stock"].parameters["required"] == ["item"]
    made = await asyncio.gather(*(call(tools, "stock", item=item) for item in ("nails", "tea", "", None)))
    assert (made[0].text, made[0].error) == ("7 nails", "")
    assert "has no tea" in made[1].error and "is empty" in made[2].error and "item" in made[3].error
    who = (await call(tools, "depot_calculator")).result
    assert who["key"] == "k1"
    return int(who["pid"])


async def test_a_program_serves_its_tools_and_is_stopped():
    with depot() as tools:
        pid = await check_the_depot(tools)
    assert not psutil.pid_exists(pid)


@pytest.mark.parametrize(("transport", "path"), [("streamable-http", "mcp"), ("sse", "sse")])
async def test_a_url_serves_its_tools_until_it_dies(tmp_path, transport, path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(
        [sys.executable, SCRIPT, str(port), transport], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            assert any("running on" in line for line in process.stderr)
            with depot(McpServer(url=f"http://127.0.0.1:{port}/{path}", headers={"X-Key": "k1"})) as tools:
                await check_the_depot(tools)
                with pytest.raises(ToolServerError, match="'depot' failed in fail_once"):
                    await call(tools, "fail_once", how="die", mark=str(tmp_path / "mark"))
                with pytest.raises(ToolServerError, match="did not answer"):
                    await call(tools, "stock", item="nails")
        finally:
            process.kill()


@pytest.mark.parametrize(("how", "seconds", "cause"), [("die", 60, "out of fuel"), ("hang", 2, "in time")])
async def test_a_fault_fails_the_session_and_resuming_restarts_the_server(
    scripted, tmp_path, how, seconds, cause
):
    action = {"tool": "fail_once", "arguments": {"how": how, "mark": str(tmp_path / "mark")}}
    with depot(DEPOT.replace(seconds=seconds)) as tools:
        scripted.resources.registry.add_tools(tools)
        session = await scripted.run("raw:tools=fail_once", [action, action, {"tool": "none"}, "Done."])
        assert (session.info.status, session.info.stop_reason) == ("failed", "tool_error")
        assert cause in session.info.error and not psutil.pid_exists(int((tmp_path / "mark").read_text()))
        await session.run()
        assert session.pending.unknown and not session.steps
        session.approve()
        await session.run()
        await scripted.run("raw:tools=stock", ["No."], native_tools=True)
        assert scripted.model.requests[0].tools[0].parameters["properties"]["shelves"]["default"] == 1
    assert (session.info.answer, session.steps[0].tool_calls[0].text) == ("Done.", "recovered")


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        (McpServer(command="no-such-program"), "no-such-program"),
        (McpServer(command=sys.executable, args=("-c", "exit('set KEY first')")), "set KEY first"),
    ],
)
def test_a_server_that_does_not_start_is_explained(server, cause):
    with depot(server) as tools, pytest.raises(ToolServerError, match=f"'depot' did not start.*{cause}"):
        list(tools)


def test_mcp_is_imported_only_when_needed_and_no_server_outlives_the_program():
    script = f"""
import sys, psutil
from tools.mcp.config import McpServer
from tools.mcp.servers import McpTools
tools = McpTools({{"depot": McpServer(command=sys.executable, args=[{SCRIPT!r}])}})
assert not McpTools({{}}) and "mcp" not in sys.modules
assert "stock" in tools
print(psutil.Process().children()[0].pid)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=Path(SCRIPT).parents[2])
    assert done.stderr == b"" and not psutil.pid_exists(int(done.stdout))


def test_a_flag_is_a_command_line_or_a_url():
    assert with_servers({"mcp1": DEPOT}, ['node "my server.js"', "https://example.org/mcp"]) == {
        "mcp1": DEPOT,
        "mcp2": McpServer(command="node", args=("my server.js",), offered=True),
        "mcp3": McpServer(url="https://example.org/mcp", offered=True),
    }
    for line in ("", 'node "open'):
        with pytest.raises(InputError, match="not an MCP server"):
            with_servers({}, [line])


def test_other_clients_json_is_read(tmp_path, monkeypatch):
    entries = {
        "my.files": {
            "type": "stdio",
            "command": "npx",
            "args": ["${DIR}"],
            "env": {"N": 1},
            "autoApprove": [],
        },
        "wiki": {"type": "sse", "url": "${URL:-http://localhost/s}", "headers": {"Key": "${env:DIR}"}},
        "web": {"type": "streamable-http", "url": "http://localhost/mcp"},
        "off": {"command": "x", "disabled": True},
    }
    (file := tmp_path / "my servers.json").write_text(json.dumps({"mcpServers": entries}), "utf-8-sig")
    servers = with_servers({}, [str(file)])
    assert servers == with_servers({}, [json.dumps(entries)]) and list(servers) == ["my_files", "wiki", "web"]
    with pytest.raises(InputError, match="DIR}, which is not set"):
        servers["my_files"].filled(tmp_path)
    monkeypatch.setenv("DIR", "/a b")
    files, wiki = servers["my_files"].filled(tmp_path), servers["wiki"].filled(tmp_path)
    assert (files.args, files.env, wiki.url, wiki.headers) == (
        ("/a b",),
        {"N": "1"},
        "http://localhost/s",
        {"Key": "/a b"},
    )
    assert with_servers({"depot": DEPOT}, ["depot"])["depot"].offered
    for text, cause in [
        ("{", "not valid JSON"),
        ('{"mcpServers": []}', "no servers"),
        ('{"a": {}}', "command"),
    ]:
        with pytest.raises(InputError, match=cause):
            with_servers({}, [text])


@pytest.mark.parametrize(
    "keys", [{}, {"command": "a", "url": "http://b"}, {"url": "b"}, {"command": "a", "headers": {"b": "c"}}]
)
def test_a_server_has_one_way_in(keys):
    with pytest.raises(ValidationError, match="url"):
        McpServer(**keys)
