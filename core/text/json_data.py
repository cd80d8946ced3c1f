"""JSON replies and JSON Schema, with no network access and no runaway patterns."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, NoReturn
from urllib.parse import unquote

from pydantic import AfterValidator

from core.text.measure import unfenced
from core.text.patterns import found, valid_pattern

_MESSAGE_CHARS = 120
_VALUES = {"const", "enum", "default", "examples", "dependentRequired"}
_BY_NAME = {"properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"}


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def parse_json(text: str) -> Any:
    """Strict JSON, bare or as the only thing in a code fence. Raises ValueError."""
    try:
        return json.loads(unfenced(text), parse_constant=_refuse)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def record_of(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The schema of an object that must have all these fields, in this order."""
    return {"type": "object", "properties": dict(fields), "required": list(fields)}


def rewritten(schema: Any, change: Callable[[dict[str, Any]], dict[str, Any]]) -> Any:
    """A copy with `change` applied to each schema within it, and to no property's name and no value."""
    if isinstance(schema, list):
        return [rewritten(one, change) for one in schema]
    if not isinstance(schema, dict):
        return schema
    copy = dict(schema)
    for key in schema.keys() - _VALUES:
        if key in _BY_NAME and isinstance(schema[key], dict):
            copy[key] = {name: rewritten(one, change) for name, one in schema[key].items()}
        else:
            copy[key] = rewritten(schema[key], change)
    return change(copy)


def _in_latest_draft(node: dict[str, Any]) -> dict[str, Any]:
    node.pop("$schema", None)  # It would switch to a validator that has no time limit.
    if isinstance(node.get("items"), list):
        node["prefixItems"] = node.pop("items")
        node |= {"items": node.pop("additionalItems")} if "additionalItems" in node else {}
    for bound, strict in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if isinstance(node.get(strict), bool) and node.pop(strict) and bound in node:
            node[strict] = node.pop(bound)
    if isinstance(node.get("dependencies"), dict):
        for name, needed in node.pop("dependencies").items():
            keyword = "dependentRequired" if isinstance(needed, list) else "dependentSchemas"
            node.setdefault(keyword, {})[name] = needed
    return node


def latest_draft(schema: dict[str, Any]) -> dict[str, Any]:
    """A schema of any draft since the fourth, in the words of 2020-12. Raises ValueError."""
    from jsonschema import Draft202012Validator, FormatChecker, SchemaError

    latest: dict[str, Any] = rewritten(schema, _in_latest_draft)
    try:  # Patterns are left to `regex`, which knows \p{L}, as JavaScript does.
        Draft202012Validator.check_schema(latest, format_checker=FormatChecker(()))
    except SchemaError as error:
        raise ValueError(f"not a JSON Schema: {error.message[:_MESSAGE_CHARS]}") from None
    return latest


def _leads_to_a_schema(reference: str) -> bool:
    """A file or a host is never read, and a value, such as a default, has not been vetted."""
    steps = iter(unquote(reference).split("/"))
    for step in steps:
        if step in _VALUES or (step in _BY_NAME and next(steps, None) is None):
            return False
    return reference.startswith("#")


def _valid_schema(schema: dict[str, Any]) -> dict[str, Any]:
    keywords: set[str] = set()

    def vet(node: dict[str, Any]) -> dict[str, Any]:
        keywords.update(node)
        for key in ("$ref", "$dynamicRef"):
            if isinstance(value := node.get(key), str) and not _leads_to_a_schema(value):
                raise ValueError(f"{key} {value!r} points outside the schema; put that part under $defs")
        named = node.get("patternProperties")
        for pattern in (node.get("pattern"), *(named if isinstance(named, dict) else ())):
            if isinstance(pattern, str):
                valid_pattern(pattern)
        return node

    vetted: dict[str, Any] = rewritten(latest_draft(schema), vet)
    if keywords >= {"patternProperties", "unevaluatedProperties"}:  # It would match with no time limit.
        raise ValueError("beside patternProperties, use additionalProperties and not unevaluatedProperties")
    return vetted


Schema = Annotated[dict[str, Any], AfterValidator(_valid_schema)]


def _timed_pattern(_validator: Any, pattern: str, value: Any, _schema: Any) -> Iterator[Any]:
    from jsonschema import ValidationError

    if isinstance(value, str) and not found(pattern, value):
        yield ValidationError(f"must match {pattern}")


def _timed_properties(validator: Any, patterns: dict[str, Any], value: Any, _schema: Any) -> Iterator[Any]:
    for name in value if isinstance(value, dict) else ():
        for pattern, schema in patterns.items():
            if found(pattern, name):
                yield from validator.descend(value[name], schema, path=name)


def _timed_additional(validator: Any, allowed: Any, value: Any, schema: Any) -> Iterator[Any]:
    from jsonschema import Draft202012Validator

    patterns, names = schema.get("patternProperties", ()), value if isinstance(value, dict) else ()
    matched = {name: True for name in names if any(found(pattern, name) for pattern in patterns)}
    known = {"properties": matched | schema.get("properties", {})}
    yield from Draft202012Validator.VALIDATORS["additionalProperties"](validator, allowed, value, known)


_TIMED = {
    "pattern": _timed_pattern,
    "patternProperties": _timed_properties,
    "additionalProperties": _timed_additional,
}


def schema_problem(schema: dict[str, Any], data: Any) -> str:
    """The first way in which the data breaks the schema, or nothing."""
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    extend: Any = validators.extend
    validator = extend(Draft202012Validator, _TIMED)(schema, registry=Registry())
    try:
        error = next(validator.iter_errors(data), None)
    except (Unresolvable, RecursionError):
        return "a $ref in the schema leads nowhere"
    except OverflowError:
        return "a number is too large"
    if error is None:
        return ""
    message: str = error.message.replace(repr(error.instance), "the value")[:_MESSAGE_CHARS]
    where = ".".join(map(str, error.absolute_path))[:_MESSAGE_CHARS]
    return f"at {where}, {message}" if where else message
