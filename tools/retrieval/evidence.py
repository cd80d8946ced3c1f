"""The `evidence` tool: from an assertion or a reference to the source text, and the check of a quote."""

import functools
import re
from collections.abc import Callable, Sequence

from pydantic import Field, JsonValue

from core.basics.errors import ToolError
from core.protocols.task import SearchHit
from core.protocols.tool import ToolContext, ToolResult
from core.text.document import Document
from core.text.passages import Passage, passage_at, resolve
from core.text.strings import shorten
from tools.base import Arguments, FunctionTool
from tools.retrieval.bm25_search import cited, passage_json

Pages = Callable[[str, str], Sequence[SearchHit]]
"""The stored excerpts of a URL."""

_MOST_PASSAGES = 5
_LOOK_ALIKES = ("'‘’", '"“”„', "-‐‑–—")
_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# "40" is not quoted from "140" or "40.5", nor "safe" from "unsafe".
EDGE = rf"(?:(?<![^\W{_UNSPACED}])|(?![^\W{_UNSPACED}]))(?!(?<=\d)[.,]\d)(?!(?<=\d[.,])\d)"


class Lookup(Arguments):
    ref: str = Field(max_length=2_000, description="an assertion id such as a1, or a passage reference")
    quote: str = Field(default="", max_length=2_000, description="words to check against the source")


def evidence_tool(pages: Pages) -> FunctionTool:
    return FunctionTool(
        "evidence",
        "Show the source text of an assertion id such as a1, and check a quote against it.",
        Lookup,
        functools.partial(_look_up, pages),
        {"ref": "a1", "quote": "opened in 1932"},
    )


def _look_up(pages: Pages, arguments: Lookup, context: ToolContext) -> ToolResult:
    ref = arguments.ref.strip().strip("[]")
    assertion = context.tattoo.find(ref) or context.tattoo.find(ref.lower())
    refs = assertion.evidence if assertion else (ref,)
    passages = [passage for each in refs for passage in _sources(each, context, pages)]
    if not passages and not assertion:
        ids = ", ".join(assertion.id for assertion in context.tattoo.active[-8:])
        raise ToolError(
            f"'{shorten(ref, 60)}' names no assertion or passage.",
            f"Use one of: {ids}" if ids else "Use a reference that a search gave, such as d1:0-120.",
        )
    lines = [cited(passages[:_MOST_PASSAGES]) or f"{ref} cites no source text."]
    data: dict[str, JsonValue] = {"passages": [passage_json(passage) for passage in passages]}
    if quote := arguments.quote.strip(" \n\"'“”‘’.…"):
        pattern = _quote_pattern(quote)
        found = any(pattern.search(passage.text) for passage in passages)
        elsewhere = None if found else _locate(pattern, context.task.documents)
        data |= {"quote_found": found, "found_elsewhere": elsewhere}
        verdict = "The quote is in the source." if found else "The quote is NOT in the source."
        lines.insert(0, f"{verdict} It is at {elsewhere}." if elsewhere else verdict)
    return ToolResult(data, "\n".join(lines), tuple(dict.fromkeys(passage.ref for passage in passages)))


def _sources(ref: str, context: ToolContext, pages: Pages) -> list[Passage]:
    if passage := resolve(ref, context.task.documents):
        return [passage]
    hits: Sequence[SearchHit] = [hit for hit in context.task.search_results if hit.url == ref]
    if not context.task.search_results and ref.startswith(("http://", "https://")):
        hits = pages(ref, context.session)
    return [Passage(ref, hit.title, 0, len(hit.text), hit.text) for hit in hits]


def _quote_pattern(quote: str) -> re.Pattern[str]:
    """Matches the same whole words, whatever their case, line breaks and style of quotation marks."""

    def character(sign: str) -> str:
        return next((f"[{group}]" for group in _LOOK_ALIKES if sign in group), re.escape(sign))

    words = ("".join(map(character, word)) for word in quote.split())
    return re.compile(EDGE + r"\s+".join(words) + EDGE, re.IGNORECASE)


def _locate(pattern: re.Pattern[str], documents: Sequence[Document]) -> str | None:
    for number, document in enumerate(documents, 1):
        if match := pattern.search(document.text):
            return passage_at(number, document, *match.span()).ref
    return None
