import asyncio
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass

import httpx
import pytest
from openai import AsyncOpenAI

from core.model import faults
from gemento_tui.serve import endpoint
from gemento_tui.serve.guard import access_for
from gemento_tui.serve.recipes import Catalogue
from gemento_tui.serve.runs import Runs
from gemento_tui.serve.server import Server, listen
from gemento_tui.wiring.settings import load_settings
from gemento_tui.wiring.workbench import Workbench
from tests.support.model_server import MODEL, ModelServer


@dataclass
class Served:
    model: ModelServer
    bench: Workbench
    client: AsyncOpenAI
    http: httpx.AsyncClient

    async def ask(self, prompt="What is six times seven?", model="raw", **fields):
        messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
        return await self.client.chat.completions.create(model=model, messages=messages, **fields)

    async def post(self, headers=None, **fields):
        body = {"model": "raw", "messages": [{"role": "user", "content": "Hello"}]} | fields
        return await self.http.post("/chat/completions", json=body, headers=headers)

    async def send(self, path, **body):
        return await self.http.post(self.root + path, json={"model": "raw"} | body)

    async def pieces(self, *arguments, **fields):
        """The texts of a streamed chat completion, and why it ended."""
        chunks = [chunk.choices[0] async for chunk in await self.ask(*arguments, stream=True, **fields)]
        return [chunk.delta.content for chunk in chunks if chunk.delta.content], chunks[-1].finish_reason

    @property
    def root(self):
        return str(self.http.base_url).removesuffix("/v1/")

    async def until(self, holds):
        async with asyncio.timeout(20):
            while not holds():
                await asyncio.sleep(0.01)


@pytest.fixture(scope="session")
def built_in(tmp_path_factory):
    """Read once, as reading them takes longer than most of these tests."""
    with closing(Workbench(load_settings(db=tmp_path_factory.mktemp("serve") / "unused.db"))) as bench:
        return Catalogue(bench)


@pytest.fixture
async def serve(tmp_path, monkeypatch, built_in):
    """Start a real server on loopback, in front of a scripted model."""
    monkeypatch.setattr(faults, "RETRY_DELAYS", (0, 0, 0))
    monkeypatch.delenv("GEMENTO_SERVE_KEY", raising=False)

    async def start(
        script=("42",),
        *,
        recipes=(),
        plugins=(),
        origins=(),
        jobs=4,
        queue=4,
        store=True,
        keep_alive=20,
        api="",
        allow_writes=False,
        **model,
    ):
        monkeypatch.setattr(endpoint, "KEEP_ALIVE_SECONDS", keep_alive)
        model = stack.enter_context(ModelServer(script, **{"capabilities": ["tools"]} | model))
        settings = load_settings(host=model.url + api, db=tmp_path / "lab.db", plugins=plugins)
        bench = await stack.enter_async_context(Workbench(settings))
        catalogue = (
            Catalogue(bench, [str(one) for one in recipes], allow_writes=allow_writes)
            if recipes
            else built_in
        )
        runs = stack.enter_context(
            closing(Runs(bench, catalogue, MODEL, jobs=jobs, queue=queue, store=store))
        )
        server = Server(runs, access_for("127.0.0.1", origins), lambda *_: None)
        listener = listen("127.0.0.1", 0)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        stack.push_async_callback(asyncio.wait_for, asyncio.create_task(server.serve([listener])), 10)
        stack.callback(setattr, server, "should_exit", True)
        http = await stack.enter_async_context(
            httpx.AsyncClient(base_url=url, trust_env=False, verify=False, timeout=20)
        )
        client = await stack.enter_async_context(AsyncOpenAI(base_url=url, api_key="none", max_retries=0))
        return Served(model, bench, client, http)

    async with AsyncExitStack() as stack:
        yield start
