"""The `bm25_search` tool."""

from collections.abc import Iterable

from pydantic import Field, JsonValue, field_validator

from core.basics.errors import ToolError
from core.protocols.tool import ToolContext, ToolResult
from core.text.passages import Passage
from tools.base import Arguments, FunctionTool
from tools.retrieval.index import index_for

INDEX_SECONDS = 300
"""The first call indexes the corpus, which may be as large as the limits allow."""


class Query(Arguments):
    query: str = Field(max_length=1_000)
    k: int = Field(default=3, ge=1, le=50, description="how many results")

    @field_validator("query")
    @classmethod
    def _has_words(cls, query: str) -> str:
        if not query.strip():
            raise ValueError("must not be blank")
        return query


def passage_json(passage: Passage) -> dict[str, JsonValue]:
    return {name: getattr(passage, name) for name in ("text", "source", "ref", "start", "end")}


def cited(passages: Iterable[Passage]) -> str:
    """A line for each passage, after the reference by which the model can cite it."""
    return "\n".join(f"[{passage.ref}] {' '.join(passage.text.split())}" for passage in passages)


def _search(arguments: Query, context: ToolContext) -> ToolResult:
    if not context.task.documents:
        raise ToolError("There are no documents to search.", "Answer without them, or add some with --doc.")
    hits = index_for(context.task.documents).search(arguments.query, arguments.k)
    return ToolResult(
        [passage_json(hit.passage) | {"score": hit.score} for hit in hits],
        cited(hit.passage for hit in hits) or "No passage has those words. Search with other words.",
        tuple(hit.passage.ref for hit in hits),
    )


BM25_SEARCH = FunctionTool(
    "bm25_search",
    "Find passages in the documents by keywords.",
    Query,
    _search,
    {"query": "bridge opening year"},
    seconds=INDEX_SECONDS,
)
