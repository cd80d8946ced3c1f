import asyncio

import pytest

from core.memory.tattoo import Tattoo
from core.protocols.task import Task
from core.protocols.tool import call_tool
from core.text.document import Document
from tests.support.search_server import SearchServer
from tools.registry import build_registry


@pytest.fixture
def server():
    with SearchServer() as running:
        yield running


@pytest.fixture
def call(tmp_path, server):
    """Call a tool as the engine does. Search goes to the loopback server."""
    tools = build_registry(tmp_path / "lab.db", search_interval=0, search_url=server.url).tools

    def call(name, *, texts=(), tattoo=None, pages=(), **arguments):
        documents = tuple(Document(name=f"{n}.txt", text=text) for n, text in enumerate(texts, 1))
        task = Task(prompt="?", documents=documents, search_results=pages)
        return asyncio.run(call_tool(tools, name, arguments, task, tattoo or Tattoo()))

    return call
