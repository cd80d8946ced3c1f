"""JSON replies and JSON Schema, with no network access and no runaway patterns."""

import json
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NoReturn

from pydantic import AfterValidator

from core.text.measure import unfenced
from core.text.patterns import found, valid_pattern

_MESSAGE_CHARS = 120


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


def _vetted(node: Any) -> Any:
    """A copy without `$schema`, which would switch to a validator that has no time limit."""
    if isinstance(node, list):
        return [_vetted(item) for item in node]
    if not isinstance(node, dict):
        return node
    for key, value in node.items():
        if key in ("$ref", "$dynamicRef") and isinstance(value, str) and not value.startswith("#"):
            raise ValueError(f"{key} {value!r} points outside the schema; put that part under $defs")
        if key == "patternProperties":
            raise ValueError("patternProperties is not supported; use propertyNames with a pattern")
        if key == "pattern" and isinstance(value, str):
            valid_pattern(value)
    return {key: _vetted(value) for key, value in node.items() if key != "$schema"}


def _valid_schema(schema: dict[str, Any]) -> dict[str, Any]:
    from jsonschema import Draft202012Validator, SchemaError

    vetted: dict[str, Any] = _vetted(schema)
    try:
        Draft202012Validator.check_schema(vetted)
    except SchemaError as error:
        raise ValueError(f"not a JSON Schema: {error.message[:_MESSAGE_CHARS]}") from None
    return vetted


Schema = Annotated[dict[str, Any], AfterValidator(_valid_schema)]


def _timed_pattern(_validator: Any, pattern: str, value: Any, _schema: Any) -> Iterator[Any]:
    from jsonschema import ValidationError

    if isinstance(value, str) and not found(pattern, value):
        yield ValidationError(f"must match {pattern}")


def schema_problem(schema: dict[str, Any], data: Any) -> str:
    """The first way in which the data breaks the schema, or nothing."""
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    extend: Any = validators.extend
    validator = extend(Draft202012Validator, {"pattern": _timed_pattern})(schema, registry=Registry())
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
