"""The `web_search` tool."""

import functools
from collections.abc import Sequence

from core.protocols.task import SearchHit
from core.protocols.tool import ToolContext, ToolResult
from core.text.document import Document
from core.text.passages import Passage, split_passages
from core.text.strings import shorten
from tools.base import FunctionTool
from tools.retrieval.bm25_search import Query
from tools.retrieval.index import PASSAGE_WORDS, Index
from tools.web.searcher import Searcher

_EXCERPT_CHARS = 400


def web_search_tool(searcher: Searcher) -> FunctionTool:
    return FunctionTool(
        "web_search",
        "Search the web by keywords.",
        Query,
        functools.partial(_search, searcher),
        {"query": "bridge opening year"},
        seconds=searcher.seconds,
    )


def _search(searcher: Searcher, arguments: Query, context: ToolContext) -> ToolResult:
    if canned := context.task.search_results:
        hits = _rank(canned, arguments)
    else:
        hits = searcher.search(arguments.query, context)[: arguments.k]
    lines = (f"[{hit.url}] {shorten(hit.title, 80)}: {_excerpt(hit, arguments.query)}" for hit in hits)
    return ToolResult(
        [hit.model_dump() for hit in hits],
        "\n".join(lines) or "No results. Search with fewer or other words.",
        tuple(hit.url for hit in hits),
    )


def _rank(pages: Sequence[SearchHit], arguments: Query) -> list[SearchHit]:
    passages = [Passage(str(n), page.url, 0, 0, f"{page.title}\n{page.text}") for n, page in enumerate(pages)]
    return [pages[int(hit.passage.ref)] for hit in Index(passages).search(arguments.query, arguments.k)]


def _excerpt(page: SearchHit, query: str) -> str:
    """Of a long page, the passage that matches best."""
    if len(page.text) > _EXCERPT_CHARS:
        passages = split_passages([Document(name=page.url, text=page.text)], PASSAGE_WORDS)
        for hit in Index(passages).search(query, 1):
            return " ".join(hit.passage.text.split())
    return shorten(page.text, _EXCERPT_CHARS)
