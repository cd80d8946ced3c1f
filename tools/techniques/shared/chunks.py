"""The documents in parts that a prompt can hold."""

import functools

from core.engine.scope import Scope
from core.plugins.declare import item_source, switch
from core.text.passages import Passage, split_passages

CHUNK_WORDS = switch("chunk_words", 400, ge=10, le=100_000)
split = functools.lru_cache(maxsize=16)(split_passages)


@item_source(name="chunk")
def chunks(ctx: Scope) -> list[Passage]:
    return split(ctx.task.documents, ctx.switch("chunk_words"))
