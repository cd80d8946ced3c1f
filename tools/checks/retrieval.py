"""Checks that search the documents."""

import asyncio
import time

from core.engine.work import Outcome, Work
from core.tool import ToolCall
from tools.retrieval.index import index_for


async def retrieve(work: Work) -> Outcome:
    """Put the sentences that best match the task into the Tattoo, in the documents' order."""
    task, count = work.state.setup.task, work.state.setup.recipe.switches.passages
    started = time.perf_counter()
    hits = await asyncio.to_thread(lambda: index_for(task.documents, words=1).search(task.prompt, count))
    passages = [hit.passage for hit in hits]
    work.record(
        ToolCall(
            name="bm25_search",
            arguments={"query": task.prompt},
            text="\n".join(passage.text for passage in passages),
            evidence=tuple(passage.ref for passage in passages),
            seconds=time.perf_counter() - started,
        )
    )
    tattoo = work.tattoo
    for passage in sorted(passages, key=lambda passage: (passage.source, passage.start)):
        tattoo = tattoo.propose(passage.text, work.turn.name, evidence=[passage.ref], status="supported")
    return Outcome(
        tattoo, f"Retrieved {len(passages)} sentences." if passages else "No sentence matches the task."
    )
