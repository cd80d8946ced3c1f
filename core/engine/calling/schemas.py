"""The parameters of tools and functions, in the subset of JSON Schema that servers honour."""

from collections.abc import Iterable, Mapping
from typing import Any

from core.model import wire
from core.model.base import ToolSpec
from core.protocols.tool import Tool
from core.text.json_data import record_of

NO_TOOL = "none"
_LONGEST_ARGUMENT = 300
_LARGEST_BOUND = 1_900
_MOST_ITEMS = 12
_MOST_CALLS = 16
_DEEPEST = 4
_KEPT = ("type", "enum", "description", "minItems", "maxLength", "required")
_TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")


def action_schema(tools: Iterable[Tool], *, optional: bool) -> dict[str, Any]:
    """A reply that names one tool with its arguments, for a model that has no native tool calls."""
    # A bound would cut the text of a mail, and the rest would be sent.
    choices = [
        _call("tool", tool.name, simplified(tool.parameters, bounded=tool.read_only)) for tool in tools
    ]
    if optional:
        choices.append(record_of({"tool": {"type": "string", "enum": [NO_TOOL]}}))
    return _any_of(choices)


def calls_schema(functions: Iterable[ToolSpec], *, must_call: bool = False) -> dict[str, Any]:
    """A reply that lists several calls, or none. Values are unbounded: a cut one would be the answer."""
    choices = [_call("name", function.name, simplified(function.parameters)) for function in functions]
    calls = {"type": "array", "items": _any_of(choices), "maxItems": _MOST_CALLS}
    return record_of({"calls": calls | {"minItems": 1} if must_call else calls})


def simplified(parameters: Mapping[str, Any], *, bounded: bool = False) -> dict[str, Any]:
    """With no references or unions. `bounded` limits strings and arrays, in which a model can loop."""
    plain = {"type": "object"} | _simplify(parameters, parameters, bounded, 0)
    return plain | {"properties": plain.get("properties", {}), "required": plain.get("required", [])}


def alternatives(schema: object, root: Mapping[str, Any], depth: int = 0) -> list[dict[str, Any]]:
    """The schemas, each of at most one type, that a schema's references and unions allow."""
    if not isinstance(schema, dict) or depth > _DEEPEST:
        return [{}]
    for key in ("$ref", "anyOf", "oneOf", "allOf", "type"):
        given = schema.get(key)
        if key == "$ref" and isinstance(given, str):
            parts = [wire.referred(given, root)]
        elif given and isinstance(given, list):
            parts = [{"type": kind} for kind in given] if key == "type" else given
        else:
            continue
        rest = {name: value for name, value in schema.items() if name != key}
        return [rest | one for part in parts for one in alternatives(part, root, depth + 1)]
    return [schema]


def _call(key: str, name: str, parameters: dict[str, Any]) -> dict[str, Any]:
    return record_of({key: {"type": "string", "enum": [name]}, "arguments": parameters})


def _any_of(choices: list[dict[str, Any]]) -> dict[str, Any]:
    return choices[0] if len(choices) == 1 else {"anyOf": choices}


def _simplify(given: object, root: Mapping[str, Any], bounded: bool, depth: int) -> dict[str, Any]:
    if depth > _DEEPEST:  # A type may contain itself.
        return {}
    schema = next((one for one in alternatives(given, root) if one.get("type") != "null"), {})
    plain: dict[str, Any] = {key: schema[key] for key in _KEPT if key in schema}
    if plain.get("type") not in _TYPES:
        plain.pop("type", None)
    if not isinstance(plain.get("required"), list):
        plain.pop("required", None)
    if "const" in schema:
        plain["enum"] = [schema["const"]]
    if isinstance(schema.get("properties"), dict):
        plain["properties"] = {
            name: _simplify(one, root, bounded, depth + 1) for name, one in schema["properties"].items()
        }
    if "items" in schema:
        plain["items"] = _simplify(schema["items"], root, bounded, depth + 1)
    if bounded and plain.get("type") == "string" and "enum" not in plain:
        room = _LARGEST_BOUND if "contentMediaType" in schema else _LONGEST_ARGUMENT  # Code, say.
        plain["maxLength"] = min(wire.count(plain.get("maxLength")) or room, room)
    if bounded and plain.get("type") == "array":
        plain["maxItems"] = max(_MOST_ITEMS, wire.count(plain.get("minItems")))
    return plain
