"""All the tools that a run may name."""

from collections.abc import Sequence
from pathlib import Path

from core.basics.errors import InputError
from core.basics.files import at_home
from core.protocols.tool import Tool
from tools.maths.calculator import CALCULATOR
from tools.maths.linprog import LINPROG
from tools.maths.solve_linear import SOLVE_LINEAR
from tools.retrieval.bm25_search import BM25_SEARCH
from tools.retrieval.evidence import evidence_tool
from tools.retrieval.graph import GRAPH
from tools.user import installed_tools, tools_from_file
from tools.web.searcher import Searcher
from tools.web.web_search import web_search_tool


def build_tools(
    db: Path, *, tool_files: Sequence[Path] = (), search_interval: float = 3, search_url: str | None = None
) -> dict[str, Tool]:
    """The built-in tools and the user's. No heavy library or database is opened until a tool needs it."""
    searcher = Searcher(db, search_interval, search_url)
    found: list[Tool] = [
        CALCULATOR,
        SOLVE_LINEAR,
        LINPROG,
        BM25_SEARCH,
        web_search_tool(searcher),
        GRAPH,
        evidence_tool(searcher.pages),
        *installed_tools(),
    ]
    # The config and a flag may name the same file.
    for path in {at_home(path).resolve(): path for path in tool_files}.values():
        found += tools_from_file(path)
    tools: dict[str, Tool] = {}
    for tool in found:
        if tools.setdefault(tool.name, tool) is not tool:
            raise InputError(f"Two tools are named '{tool.name}'.", "Rename your function.")
    return tools
