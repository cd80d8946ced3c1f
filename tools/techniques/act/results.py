"""Whole results, which stay in the stored steps and are searched from there."""

import json
import textwrap
from typing import Any

from core.engine.context import StepContext, room_for
from core.engine.state import latest_turn
from core.events.tool_call import ToolCall
from core.memory.relevance import Relevance, best_first
from core.model.base import ToolSpec
from core.protocols.tool import Tool
from core.text.strings import shorten
from tools.tables import holds_tables
from tools.tables.tool import SQL

SEARCH = ToolSpec(
    name="search_earlier_results",
    description="Search the whole of all earlier results. With no query, read on in the one that was cut.",
    parameters={"type": "object", "properties": {"query": {"type": "string"}, "page": {"type": "integer"}}},
)
_PIECE_CHARS = 600


def tools_for(ctx: StepContext) -> list[Tool]:
    """The recipe's tools. The one for tables is left out where there are none."""
    tables = holds_tables(ctx.task.documents)
    return [tool for tool in ctx.tools.values() if tables or tool is not SQL]


def calls_of_turn(ctx: StepContext) -> list[tuple[int, ToolCall]]:
    """The calls in the steps since the task was given, each with its step's number."""
    turn = latest_turn(ctx.resources.record.steps, ctx.state.steps) if ctx.resources.record else ()
    return [(step.number, call) for step in turn for call in step.tool_calls]


def unwrapped(call: ToolCall) -> Any:
    data = call.result
    while isinstance(data, dict) and len(data) == 1:  # Servers wrap a text or list so.
        (data,) = data.values()
    return data


def whole_text(call: ToolCall) -> str:
    """A list comes with one item to a line."""
    if not call.was_cut:
        return call.text
    data = unwrapped(call)
    items = data if isinstance(data, list) else [data]
    return "\n".join(one if isinstance(one, str) else json.dumps(one, ensure_ascii=False) for one in items)


def search(query: str, page: object, ctx: StepContext) -> str:
    """One page of the pieces that bear on the query, or with none, of the latest long result."""
    calls = [call for _, call in calls_of_turn(ctx) if call.name != SEARCH.name and not call.error]
    texts = [(shorten(call.signature, 80), whole_text(call)) for call in calls]
    documents = [(one.name, one.text) for one in ctx.task.documents if ctx.state.setup.hides_documents]
    first = 1
    if query.strip():
        pieces = [
            f"{source}: {piece}"
            for source, text in (*texts, *documents)
            for line in text.splitlines()
            for piece in textwrap.wrap(line, _PIECE_CHARS)
        ]
        text = (
            "\n".join(pieces[place] for place in best_first(Relevance(pieces).scores(query)))
            if pieces
            else ""
        )
    else:
        cut = next((whole_text(call) for call in reversed(calls) if call.was_cut), "")
        text, first = cut or "\n\n".join(text for _, text in documents), 2 if cut else 1
    room = room_for(ctx.state)
    number = int(str(page)) if str(page).isdecimal() and len(str(page)) < 9 else first
    start = (max(number, 1) - 1) * room
    more = f"\n(Page {number} of {-(-len(text) // room)}.)" if len(text) > room else ""
    return (text[start : start + room] or "Nothing more was found.") + more
