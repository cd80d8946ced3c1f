"""Signs that a query which ran is not the one that was meant. They are told, and change nothing."""

import json
from collections.abc import Iterator
from contextlib import suppress

import duckdb

from core.basics.errors import ToolError
from core.tables.binary import literal, quoted
from core.text.strings import shorten
from tools.tables.describing import Place, joins_of, resembling
from tools.tables.engine import Database, Result
from tools.tables.loading import Relation
from tools.tables.statements import Node, constant, nodes, operands

_TESTS = {"COMPARE_EQUAL": "=", "COMPARE_NOTEQUAL": "=", "COMPARE_IN": "=", "~~": "LIKE", "~~*": "ILIKE"}


def _filters(tree: Node) -> Iterator[tuple[str, str, str]]:
    """Each comparison of a column with a text."""
    for node in nodes(tree):
        if test := _TESTS.get(str(node.get("function_name") or node.get("type"))):
            column, *values = operands(node)
            for value in values if "column_names" in column else ():
                if (text := constant(value)) and value["literal"]["kind"] == "STRING":
                    yield column["column_names"][-1], test, text


def unmet_filter(database: Database, result: Result) -> str:
    """The first condition that no row meets, and what the tables have that is like it."""
    for column, test, text in _filters(result.tree):
        owners = [one for one in database.used(result.tree) if column.lower() in map(str.lower, one.columns)]
        with suppress(duckdb.Error):
            where = f"WHERE {quoted(column)} {test} {literal(text)} LIMIT 1"
            rows = (database.ask(f"SELECT 1 FROM {quoted(one.name)} {where}") for one in owners)
            if owners and not any(rows):
                like = resembling(database, text.replace("%", " "))
                cause = f"No row has {column} {test} {literal(shorten(text, 100))}."
                return f"{cause} There is {' and '.join(like[:2])}." if like else cause
    return ""


def empty_group(result: Result) -> str:
    """Rows that lack a field form a group of their own, and it is often the largest."""
    node = result.tree["statements"][0]["node"]
    if node.get("group_expressions") and len(result.rows) == 1 and result.rows[0][0] is None:
        return f"That row stands for those that have no {result.columns[0]}. Filter them out."
    return ""


def unnamed_groups(result: Result) -> str:
    """A figure for each group tells nothing unless the group stands beside it."""
    node = result.tree["statements"][0]["node"]
    selected = node.get("select_list", [])
    keys = [one.get("column_names", [""])[-1] for one in node.get("group_expressions", ())]
    shown = [*result.columns, *(one["column_names"][-1] for one in nodes(selected) if "column_names" in one)]
    computed = all(one.get("class") == "FUNCTION" for one in selected)
    hidden = all(key and key.lower() not in map(str.lower, shown) for key in keys)
    if keys and computed and hidden and len(result.rows) > 1:
        return f"The rows do not say which {keys[0]} each is for. Select {keys[0]} too."
    return ""


def wrong_key(database: Database, result: Result) -> str:
    """A key that is matched with a column which does not refer to it."""
    joins, used = joins_of(database), database.used(result.tree)
    aliases = {n["alias"].lower(): n["table_name"].lower() for n in nodes(result.tree) if "table_name" in n}

    def keys(node: Node, scope: list[Relation]) -> set[Place]:
        """The keys that a column may stand for."""
        *table, name = [part.lower() for part in node.get("column_names", [""])]
        owners = [r for r in used if aliases.get(table[-1], table[-1]) == r.name.lower()] if table else scope
        places = [(one.name, column) for one in owners for column in one.columns if column.lower() == name]
        found = {joins.get(place, place) for place in places}
        return {key for key in found if key in joins.values() or key[1].lower() == "id"}

    for node in nodes(result.tree):
        sides, inner = operands(node) if node.get("type") == "COMPARE_EQUAL" else [], used
        if node.get("type") == "SUBQUERY" and node.get("child"):
            select = node["subquery"]["node"]
            sides = [node["child"], *select.get("select_list", ())]
            inner = database.used(select.get("from_table"))
        if len(sides) != 2:
            continue
        left, right = keys(sides[0], [one for one in used if one not in inner] or used), keys(sides[1], inner)
        if left and right and not left & right and (left | right) & set(joins.values()):
            right_ones = [f"{'.'.join(a)} = {'.'.join(b)}" for a, b in joins.items() if b in left | right]
            names = " and ".join(".".join(side["column_names"]) for side in sides)
            return f"{names} are different keys. The tables join on {', '.join(right_ones[:4])}."
    return ""


def needless_join(result: Result) -> str:
    """A join repeats a row for each of its partners."""
    node = result.tree["statements"][0]["node"]
    joins = node.get("from_table", {}).get("type") == "JOIN" and not node.get("group_expressions")
    owners = {tuple(n["column_names"][:-1]) for n in nodes(node.get("select_list")) if "column_names" in n}
    repeats = len(set(map(repr, result.rows))) < len(result.rows)
    if joins and repeats and len(owners) == 1 and not node.get("where_clause"):
        return "The JOIN repeats rows. It may not be needed."
    return ""


def doubt_of(database: Database, result: Result) -> str:
    mismatch = unmet_filter(database, result) or wrong_key(database, result)
    return mismatch or empty_group(result) or unnamed_groups(result) or needless_join(result)


def tie(database: Database, result: Result) -> str:
    """Whether LIMIT cut between rows that rank alike. The query is run again, with its sort keys shown."""
    tree = json.loads(json.dumps(result.tree))
    node, count = tree["statements"][0]["node"], len(result.rows)
    found = {one["type"]: one for one in node["modifiers"]}
    limit = found.get("LIMIT_MODIFIER", {}).get("limit") or {}
    if found.keys() != {"ORDER_MODIFIER", "LIMIT_MODIFIER"} or constant(limit) != str(count) or not count:
        return ""
    limit["literal"]["text"], width, places = str(count + 5), len(result.columns), []
    names = [name.lower() for name in result.columns]
    for key in (order["expression"] for order in found["ORDER_MODIFIER"]["orders"]):
        name = ".".join(key.get("column_names", ())).lower()
        if name in names or (constant(key) or "").isdigit():
            places.append(names.index(name) if name in names else int(constant(key) or 0) - 1)
        elif "select_list" in node:
            places.append(width + sum(place >= width for place in places))
            node["select_list"].append(key)
    with suppress(duckdb.Error, ToolError):
        rows = database.run(database.ask("SELECT json_deserialize_sql(?)", json.dumps(tree))[0][0]).rows
        keys = [[row[place] for place in places] for row in rows]
        tied = [row[:width] for row, key in zip(rows, keys, strict=True) if key == keys[count - 1]]
        if places and (others := [row for row in tied if row not in result.rows]):
            return f"It ties with: {shorten('; '.join(', '.join(map(str, row)) for row in others), 200)}."
    return ""
