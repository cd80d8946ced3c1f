from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, field

import pytest

from core.model import faults, streaming
from core.model.base import Message, Model, Options, Request
from core.model.connect import connect
from tests.support.model_server import MODEL, ModelServer


@dataclass
class Link:
    """A client joined to a scripted server."""

    server: ModelServer
    client: Model
    events: list = field(default_factory=list)

    async def ask(self, prompt="Hello", **changes):
        request = Request(model=MODEL, messages=(Message(role="user", content=prompt),), options=Options())
        return await self.client.chat(request.replace(**changes), self.events.append)


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(faults, "RETRY_DELAYS", (0, 0, 0))
    monkeypatch.setattr(streaming, "WATCH_SECONDS", 0.02)
    for name in ("GEMENTO_API_KEY_HOST", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(params=["", "/v1"], ids=["ollama", "openai"])
def api(request):
    return request.param


@pytest.fixture
async def link():
    async with AsyncExitStack() as stack:

        def make(api, *entries, script=None, **options):
            server = stack.enter_context(ModelServer(script or entries or ["OK"], **options))
            client = connect(server.url + api)
            stack.push_async_exit(aclosing(client))
            return Link(server, client)

        yield make
