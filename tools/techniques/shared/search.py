"""Checks that search the documents or the web."""

import asyncio
import time
from collections.abc import Sequence

from core.engine.context import Outcome, StepContext
from core.events.tool_call import ToolCall
from core.memory.tattoo import Status, Tattoo
from core.plugins.declare import check, switch
from core.text.passages import Passage
from core.text.sentences import sentences
from tools.retrieval.index import index_for

PASSAGES = switch("passages", 8, ge=1, le=100)


@check
async def retrieve(ctx: StepContext) -> Outcome:
    """Put the sentences that best match the task into the Tattoo."""
    tattoo = await search(ctx, ctx.task.prompt)
    found = len(tattoo.assertions) - len(ctx.tattoo.assertions)
    return Outcome(tattoo, f"Retrieved {found} sentences." if found else "No new sentence matches the task.")


@check
async def search_web(ctx: StepContext) -> Outcome:
    """Search the web for the task's own words, leaving out the rules for the reply."""
    task = ctx.task
    rules = " ".join(rule.describe() for rule in task.constraints)
    query = " ".join([sentence for sentence in sentences(task.prompt) if sentence not in rules][:2])[:300]
    call = await ctx.call_tool("web_search", {"query": query or task.prompt[:300]})
    tattoo = ctx.tattoo
    for line, url in zip(call.text.splitlines(), call.evidence, strict=False):
        tattoo = tattoo.propose(line, ctx.name, evidence=[url], status="supported")
    return Outcome(tattoo, call.error or f"Found {len(call.evidence)} pages.")


async def search(ctx: StepContext, query: str) -> Tattoo:
    started = time.perf_counter()
    index = await asyncio.to_thread(index_for, ctx.task.documents, 1, ctx.registry.embedder)
    passages = [hit.passage for hit in await asyncio.to_thread(index.search, query, ctx.switch("passages"))]
    record_search(ctx, "bm25_search", {"query": query}, passages, started)
    return quote(ctx, passages, "supported")


def quote(ctx: StepContext, passages: Sequence[Passage], status: Status) -> Tattoo:
    """The Tattoo with these sentences in it, in the documents' order."""
    tattoo = ctx.tattoo
    for passage in sorted(passages, key=lambda passage: (passage.source, passage.start)):
        tattoo = tattoo.propose(passage.text, ctx.name, evidence=[passage.ref], status=status)
    return tattoo


def record_search(
    ctx: StepContext, tool: str, arguments: dict[str, str], passages: Sequence[Passage], started: float
) -> None:
    text = "\n".join(passage.text for passage in passages)
    references = tuple(passage.ref for passage in passages)
    seconds = time.perf_counter() - started
    ctx.record(ToolCall(name=tool, arguments=arguments, text=text, evidence=references, seconds=seconds))
