"""The embedding model that the settings choose."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from pathlib import Path

from core.model.connect import connect
from gemento_tui.runtime import Runtime
from gemento_tui.wiring.settings import data_folder
from tools.retrieval.embeddings import Embeddings


def embedder_of(runtime: Runtime) -> Embeddings:
    async def ask(model: str, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        async with aclosing(connect(await runtime.host())) as client:
            return (await client.embed(model, texts)).vectors

    def on_server(model: str, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        with ThreadPoolExecutor(1) as apart:  # The caller's own thread may be running an event loop.
            return apart.submit(asyncio.run, ask(model, texts)).result()

    settings = runtime.settings
    cache = Path(f"{settings.db.resolve()}.vectors")
    return Embeddings(settings.embeddings, data_folder() / "embeddings", cache, on_server)
