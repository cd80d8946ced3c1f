"""Reading a server's JSON, in which any field may be missing or of the wrong type."""

import json
import math
from typing import Any

from core.text.strings import storable

Json = dict[str, Any]
_WRAPPINGS = 12


def _finite(text: str) -> float | str:
    return number if math.isfinite(number := float(text)) else text


_DECODER = json.JSONDecoder(parse_constant=str, parse_float=_finite, strict=False)


def decode(text: str) -> Any:
    """The value that the text holds, or the text itself when it is not JSON."""
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return text


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def mappings(value: Any) -> list[Json]:
    return list(map(mapping, items(value)))


def at(value: Any, *keys: str) -> Any:
    """What these keys lead to, or None."""
    for key in keys:
        value = mapping(value).get(key)
    return value


def referred(reference: str, root: Any) -> Any:
    """The part of a JSON Schema that a `$ref` names."""
    return at(root, *reference.split("/")[1:])


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def count(value: Any) -> int:
    """A positive whole number that the database can sum, or 0."""
    return int(value) if isinstance(value, int | float) and 0 < value < 2**48 else 0


def tool_arguments(value: Any) -> Any:
    """Arguments as the model gave them, decoded if they came as a JSON string, and fit to store."""
    if isinstance(value, str):
        value = decode(value)
    return decode(storable(json.dumps(value, ensure_ascii=False)))


def error_message(document: Any) -> str:
    """The words of an error, in any of the shapes that servers give it."""
    for _ in range(_WRAPPINGS):
        outer = mapping(document[0] if isinstance(document, list) and document else document)
        # OpenRouter says only "Provider returned error", and passes on the provider's answer as `raw`.
        raw = at(outer, "metadata", "raw")
        if not (inner := raw or outer.get("error") or outer.get("message") or outer.get("detail")):
            break
        document = decode(inner) if isinstance(inner, str) else inner
    return str(document)
