"""How much of each `abc` prompt the previous call already had, and the seconds that this saves.

It needs a real Ollama: set `OLLAMA_HOST` and `GEMENTO_MODEL` as for the command. The saving is measured by
sending each run's prompts again, once as they were and once with the role's instruction moved to the front.
"""

import asyncio
import os
import tempfile
from itertools import pairwise
from pathlib import Path

from core.protocols.events import ignore
from gemento_tui.settings import load_settings
from gemento_tui.workbench import Workbench
from tasksets.catalog import load_set

TASKS, LOOPS = 1, 4


def role_first(text):
    context, _, instruction = text.rpartition("\n\n")
    return f"{instruction}\n\n{context}"


async def reading_seconds(model, requests, arrange):
    seconds = 0
    for request in requests:
        (message,) = request.messages
        again = request.replace(
            messages=(message.replace(content=arrange(message.content)),),
            options=request.options.replace(num_predict=1),
            format=None,
        )
        seconds += (await model.chat(again, ignore)).read_seconds
    return seconds


async def main(database):
    async with Workbench(load_settings(db=database)) as bench:
        recipe = bench.recipe("abc", [f"loops={LOOPS}", "early_stop=false"])
        for case in load_set("arithmetic", split="dev", count=TASKS).cases:
            session = await bench.start(case, recipe)
            await session.run()
            requests = [call.request for step in session.steps for call in step.calls]
            texts = [request.messages[-1].content for request in requests]
            shared = sum(len(os.path.commonprefix(pair)) for pair in pairwise(texts))  # noqa: RUF071
            share = shared / sum(map(len, texts[1:]))
            print(f"{len(texts)} calls: {share:.0%} of the text after the first was reused")
            model = await bench.connect()
            ours, other = [await reading_seconds(model, requests, arrange) for arrange in (str, role_first)]
            print(f"reading them took {ours:.1f} s, and {other:.1f} s with the role first")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder) / "lab.db"))
