"""Tools' arguments as JSON Schema, in the subset that servers honour."""

from collections.abc import Iterable
from typing import Any

from core.constraints.json_data import record_of
from core.protocols.tool import Tool

NO_TOOL = "none"
_LONGEST_ARGUMENT = 300
_MOST_ITEMS = 12


def action_schema(tools: Iterable[Tool], *, optional: bool) -> dict[str, Any]:
    """A reply that names one tool with its arguments, for a model that has no native tool calls."""
    choices = [
        record_of(
            {"tool": {"type": "string", "enum": [tool.name]}, "arguments": parameters(tool, bounded=True)}
        )
        for tool in tools
    ]
    if optional:
        choices.append(record_of({"tool": {"type": "string", "enum": [NO_TOOL]}}))
    return choices[0] if len(choices) == 1 else {"anyOf": choices}


def parameters(tool: Tool, *, bounded: bool = False) -> dict[str, Any]:
    schema = tool.arguments.model_json_schema()
    plain: dict[str, Any] = _simplify(schema, schema.get("$defs", {}), bounded)
    return plain | {"required": schema.get("required", [])}


def _simplify(
    schema: dict[str, Any], definitions: dict[str, Any], bounded: bool, depth: int = 0
) -> dict[str, Any]:
    """Unbounded strings and arrays can make a model loop."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] if depth < 4 else {}
    if "anyOf" in schema:
        schema = schema | next((one for one in schema["anyOf"] if one.get("type") != "null"), {})
    plain: dict[str, Any] = {
        key: schema[key] for key in ("type", "enum", "description", "minItems", "required") if key in schema
    }
    if "properties" in schema:
        plain["properties"] = {
            name: _simplify(one, definitions, bounded, depth + 1)
            for name, one in schema["properties"].items()
        }
    if "items" in schema:
        plain["items"] = _simplify(schema["items"], definitions, bounded, depth + 1)
    if bounded and plain.get("type") == "string" and "enum" not in plain:
        plain["maxLength"] = _LONGEST_ARGUMENT
    if bounded and plain.get("type") == "array":
        plain["maxItems"] = _MOST_ITEMS
    return plain
