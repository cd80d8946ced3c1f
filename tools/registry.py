"""Filling the registry: our techniques and tools, installed plug-ins, and the files that the user named."""

import importlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import ModuleType

from core.basics.errors import InputError
from core.basics.files import at_home
from core.plugins.declare import parts_of
from core.plugins.parts import Part
from core.plugins.registry import Registry, parts_in
from core.protocols.tool import Tool
from tools.loading import installed, load_file
from tools.maths.calculator import CALCULATOR
from tools.maths.linprog import LINPROG
from tools.maths.solve_linear import SOLVE_LINEAR
from tools.retrieval.bm25_search import BM25_SEARCH
from tools.retrieval.evidence import evidence_tool
from tools.retrieval.graph import GRAPH
from tools.sandbox.python import PYTHON
from tools.tables.tool import SQL
from tools.user import tool_from_function, typed_functions
from tools.web.searcher import Searcher
from tools.web.web_search import web_search_tool

_OUR_PLUGINS = ("core.engine.vocabulary", "tools.techniques")


def build_registry(
    db: Path,
    *,
    plugins: Sequence[Path] = (),
    tool_files: Sequence[Path] = (),
    search_interval: float = 3,
    search_url: str | None = None,
) -> Registry:
    """No heavy library or database is opened until a part needs it."""
    registry, searcher = Registry(), Searcher(db, search_interval, search_url)
    for name in _OUR_PLUGINS:
        register(registry, parts_in(importlib.import_module(name)))
    tools: list[Tool] = [CALCULATOR, SOLVE_LINEAR, LINPROG, BM25_SEARCH, web_search_tool(searcher), GRAPH]
    for tool in (*tools, evidence_tool(searcher.pages)):
        registry.add(Part("tool", tool.name, tool))
    for origin, loaded in installed("gemento.plugins"):
        register(registry, parts_in(loaded) if isinstance(loaded, ModuleType) else parts_of(loaded), origin)
    for origin, function in installed("gemento.tools"):
        register(registry, [Part("tool", getattr(function, "__name__", ""), function)], origin)
    # The config and a flag may name the same file.
    for path in dict.fromkeys(at_home(path).resolve() for path in plugins):
        register(registry, plugin_parts(path), str(path))
    for path in dict.fromkeys(at_home(path).resolve() for path in tool_files):
        functions = typed_functions(load_file(path, "tool file"))
        register(registry, [Part("tool", one.__name__, one) for one in functions], str(path))
    for tool in (PYTHON, SQL):
        if tool.name not in registry.tools:  # A tool file may have had this name before we did.
            registry.add(Part("tool", tool.name, tool))
    return registry


def plugin_parts(path: Path) -> list[Part]:
    if not (parts := parts_in(load_file(path, "plug-in"))):
        raise InputError(f"The plug-in {path} declares nothing.", "Mark a function with @check or @tool.")
    return parts


def register(registry: Registry, parts: Iterable[Part], origin: str = "", *, replace: bool = False) -> None:
    """A plug-in that is loaded again replaces its own parts, and no other's."""
    for part in parts:
        if part.kind == "tool" and callable(part.target):
            part = Part("tool", part.name, tool_from_function(part.target, part.name))
        again = bool(origin) and registry.origin(part.kind, part.name) == origin
        registry.add(part, origin, replace=replace or again)
