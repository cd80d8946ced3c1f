"""The `sql` tool."""

import json
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from pydantic import Field

from core.basics.errors import InputError, ToolError
from core.engine.state import Step
from core.events.tool_call import ToolCall
from core.protocols.tool import ToolContext, ToolResult
from core.text.document import Document
from core.text.strings import counted, shorten
from tools.base import Arguments, FunctionTool

if TYPE_CHECKING:
    from tools.tables.engine import Database, Result

SQL_CHARS = 20_000
_SHOWN_ROWS = 40
_SHOWN_CHARS = 3_000


class Statement(Arguments):
    query: str = Field(min_length=1, max_length=SQL_CHARS, description="one SELECT; SHOW TABLES lists them")


def cell_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def rendered(columns: Sequence[str], rows: Sequence[Sequence[Any]], *, whole: bool = False) -> str:
    """The first rows as a table in Markdown, and how many there are."""
    from tools.documents.cells import pipe_table

    shown: list[list[str]] = []
    for row in rows if whole else rows[:_SHOWN_ROWS]:
        cells = ["NULL" if cell is None else cell_text(cell).strip() or "''" for cell in row]
        cells = cells if whole else [shorten(cell, 500) for cell in cells]
        if shown and not whole and len(str([shown, cells])) > _SHOWN_CHARS:
            break
        shown.append(cells)
    part = "" if len(shown) == len(rows) else f"The first {len(shown)} of "
    return f"{pipe_table([columns, *shown])}\n\n{part}{counted(len(rows), 'row')}."


def tool_result(result: "Result", database: "Database", documents: Sequence[Document]) -> ToolResult:
    data: dict[str, Any] = {"columns": result.columns, "rows": result.rows}
    text = "\n".join((rendered(result.columns, result.rows), *result.notes))
    read = (f"d{n}:0-{len(one.text)}" for n, one in enumerate(documents, 1) if one.name in database.read)
    if result.notes:
        data["notes"] = result.notes
    return ToolResult(data, text, tuple(read))


def _run(arguments: Statement, context: ToolContext) -> ToolResult:
    from tools.tables.engine import database_for

    try:
        database = database_for(context.task.documents)
    except InputError as error:
        raise ToolError(error.cause, error.hint) from None
    return tool_result(database.run(arguments.query), database, context.task.documents)


SQL = FunctionTool(
    "sql",
    "Run one SQL query on the tables and logs in the documents. Each is named after its file.",
    Statement,
    _run,
    {"query": "SELECT count(*) FROM orders"},
    seconds=3_600,  # Loading takes as long as the files need. A query has a limit of its own.
)


def rows_behind(steps: Sequence[Step]) -> ToolCall | None:
    """The latest query of the present turn, unless it failed."""
    turn = takewhile(lambda step: step.kind != "follow-up", reversed(steps))
    last = next((call for step in turn for call in reversed(step.tool_calls) if call.name == SQL.name), None)
    return last if last and isinstance(last.result, dict) and "rows" in last.result else None
