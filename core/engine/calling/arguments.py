"""A call's arguments against their JSON Schema, which may be anyone's, and need not be valid."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from core.engine.calling.schemas import alternatives
from core.text.json_data import Schema, parse_json, schema_problem
from core.text.strings import storable_json

_TYPES = {
    bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object",
    type(None): "null",
}  # fmt: skip
_PYTHON_WORDS = {"True": "true", "False": "false", "None": "null"}


def coerced(arguments: dict[str, Any], schema: Mapping[str, Any]) -> Any:
    """Each value in the type that the schema asks for, where that changes no meaning, as with "5" for 5."""
    return _coerced(arguments, schema, schema)


def argument_problem(arguments: dict[str, Any], schema: dict[str, Any]) -> str:
    """The first way in which the arguments break the schema, or nothing."""
    if "properties" in schema and not schema.keys() & {"allOf", "anyOf", "oneOf", "$ref"}:
        schema = {"additionalProperties": False} | schema  # It takes only what it lists.
    try:
        return schema_problem(TypeAdapter(Schema).validate_python(schema), arguments)
    except (ValueError, TimeoutError):  # A fault of the schema is not the model's.
        return ""


def _coerced(value: Any, schema: object, root: Mapping[str, Any]) -> Any:
    choices = alternatives(schema, root)
    for candidate in (value, *_other_readings(value)):
        for choice in choices:
            if _fits(candidate, choice):
                return _with_coerced_parts(candidate, choice, root)
    return value


def _other_readings(value: Any) -> list[Any]:
    if isinstance(value, str):
        try:
            value = storable_json(parse_json(_PYTHON_WORDS.get(value.strip(), value)))
        except ValueError:
            return []
        return [value, *(_other_readings(value) if isinstance(value, float) else ())]
    whole = [int(value)] if isinstance(value, float) and value.is_integer() else []
    return [*whole, json.dumps(value)] if type(value) in (int, float) else []


def _fits(value: Any, schema: Mapping[str, Any]) -> bool:
    kind = _TYPES.get(type(value))
    return schema.get("type", kind) in (kind, "number" if kind == "integer" else kind)


def _with_coerced_parts(value: Any, schema: Mapping[str, Any], root: Mapping[str, Any]) -> Any:
    if isinstance(value, list):
        return [_coerced(item, schema.get("items"), root) for item in value]
    if not isinstance(value, dict) or not isinstance(properties := schema.get("properties"), dict):
        return value
    required = schema["required"] if isinstance(schema.get("required"), list) else ()
    return {
        name: _coerced(item, properties.get(name), root)
        for name, item in value.items()
        # A null that the schema does not allow stands for the argument's default.
        if item is not None
        or name in required
        or any(_fits(None, choice) for choice in alternatives(properties.get(name), root))
    }
