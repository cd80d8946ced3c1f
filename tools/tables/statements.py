"""Which SQL may run. DuckDB's own parser reads it."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

import duckdb

from core.basics.errors import ToolError

Node = dict[str, Any]

_ONE_SELECT = "Send one SELECT statement."
_TABLE_FUNCTIONS = {"unnest", "range", "generate_series", "json_each", "json_tree"}
_UNBOUNDED = re.compile(
    r"repeat|range|generate_series|(list|array)_(resize|reduce)|reduce|bitstring\w*|bar|equi_width_bins"
    r"|sleep\w*|write_log|getenv|current_setting|json_(de)?serialize\w*"
)
"""They look outside the tables, or can build one value past the limits, which hold only between values."""
_SIZE_AT = {"lpad": 1, "rpad": 1, "printf": 0, "format": 0}


def nodes(tree: Any) -> Iterator[Node]:
    stack = [tree]
    while stack:
        if isinstance(node := stack.pop(), dict):
            yield node
            stack += reversed(node.values())
        elif isinstance(node, list):
            stack += reversed(node)


def operands(node: Node) -> list[Node]:
    if "left" in node:
        return [node["left"], node["right"]]
    return node.get("children") or [argument["expression"] for argument in node.get("arguments", ())]


def constant(node: Node) -> str | None:
    return str(node["literal"].get("text", "")) if node.get("class") == "CONSTANT" else None


def checked(db: duckdb.DuckDBPyConnection, sql: str, names: Collection[str]) -> tuple[str, Node]:
    """The statement as it will run, and its tree. `names` are those of the tables and columns."""
    tree = _parsed(db, sql)
    if tree.get("error_type") == "parser":
        mended = _with_quotes(sql, names)
        if not (other := _parsed(db, mended))["error"]:
            sql, tree = mended, other
    if tree.get("error_type") == "parser":
        raise ToolError(
            f"The SQL has a {tree['error_message']}.", "Put names that have spaces in double quotes."
        )
    if tree["error"] or len(tree["statements"]) != 1:
        raise ToolError("Only one statement can run, and it can only read.", _ONE_SELECT)
    sources = [node["function"] for node in nodes(tree) if node.get("type") == "TABLE_FUNCTION"]
    for node in nodes(tree):
        name = str(node.get("function_name", "")).lower()
        if str(node.get("type")).endswith("_QUERY_NODE"):  # WITH x AS (DELETE ...)
            raise ToolError("The SQL can only read.", _ONE_SELECT)
        if any(node is source for source in sources):
            allowed = name in _TABLE_FUNCTIONS
        elif name in _SIZE_AT:
            sizes = [constant(one) for one in operands(node)[_SIZE_AT[name] :][:1]]
            allowed = all(
                size is not None and not re.search(r"\d{4}|[*e_]\d*$|\*|\{[^}]*\{", size) for size in sizes
            )
        else:
            allowed = not _UNBOUNDED.fullmatch(name)
        if not allowed:
            raise ToolError(f"The function {name} cannot be used like this here.", "Select from the tables.")
    return sql, tree


def _parsed(db: duckdb.DuckDBPyConnection, sql: str) -> Node:
    try:
        return dict(json.loads(db.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()[0][0]))
    except RecursionError:
        raise ToolError("The SQL is nested too deeply.", "Write a simpler query.") from None


def _with_quotes(sql: str, names: Collection[str]) -> str:
    """A table or column may be called `order` or `2024`, which SQL reads only in quotes."""
    known = {name.lower() for name in names}

    def mend(found: re.Match[str]) -> str:
        word, before = found["word"], sql[: found.start()].lower().split()[-1:]
        if found["ticks"]:
            return f'"{found["ticks"]}"'
        if not word or word.lower() not in known or re.match(r"(?i)\s+by\b|\(", sql[found.end() :]):
            return found[0]
        # Such a word is a name only where a name is due.
        due = re.search(r"(^|\W)(select|from|join|where|by|on|and|or|distinct)$|[(,.=<>]$", "".join(before))
        return f'"{word}"' if due and (not word.isdigit() or before in (["from"], ["join"])) else word

    return re.sub(r"""'[^']*'|"[^"]*"|`(?P<ticks>[^`"]+)`|(?P<word>\w+)""", mend, sql)
