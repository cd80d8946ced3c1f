"""Tools in the form that a server takes, so that all of each reaches the model."""

import json
import re
from itertools import chain, count
from typing import Any

from core.model import wire
from core.model.base import Reply, Request, ToolRequest

_LONGEST_NAME = 64
_DEEPEST = 12
# Ollama decodes a parameter into a struct with these fields, and drops every other keyword.
_OLLAMA_KEEPS = ("type", "description", "enum", "required", "properties", "items", "anyOf")
_SAYS_NOTHING = ("title", "$schema", "$defs", "definitions")


def tool_specs(request: Request, *, ollama: bool) -> list[wire.Json]:
    tools = request.tools
    if ollama:
        tools = tuple(one.replace(parameters=_for_ollama(one.parameters, one.parameters)) for one in tools)
    return [{"type": "function", "function": tool.model_dump()} for tool in tools]


def plain_names(request: Request) -> dict[str, str]:
    """A stand-in for each tool's name that OpenAI's rule forbids, such as `math.factorial`."""
    taken, names = {tool.name for tool in request.tools}, {}
    for tool in request.tools:
        plain = re.sub(r"[^\w-]", "_", tool.name, flags=re.ASCII)[:_LONGEST_NAME]
        if plain != tool.name:
            numbered = (f"{plain[: _LONGEST_NAME - 6]}_{number}" for number in count(2))
            names[tool.name] = next(name for name in chain([plain], numbered) if name not in taken)
            taken.add(names[tool.name])
    return names


def with_names(request: Request, names: dict[str, str]) -> Request:
    messages = (
        one.replace(
            tool_calls=_renamed(one.tool_calls, names), tool_name=names.get(one.tool_name, one.tool_name)
        )
        for one in request.messages
    )
    tools = (tool.replace(name=names.get(tool.name, tool.name)) for tool in request.tools)
    return request.replace(messages=tuple(messages), tools=tuple(tools))


def with_own_names(reply: Reply, names: dict[str, str]) -> Reply:
    """Undo `with_names`."""
    return reply.replace(tool_calls=_renamed(reply.tool_calls, {plain: own for own, plain in names.items()}))


def _renamed(calls: tuple[ToolRequest, ...], names: dict[str, str]) -> tuple[ToolRequest, ...]:
    return tuple(call.replace(name=names.get(call.name, call.name)) for call in calls)


def _for_ollama(part: Any, root: wire.Json, within: tuple[str, ...] = ()) -> wire.Json:
    """References are written out, and a keyword that would be dropped is told in the description."""
    schema = dict(wire.mapping(part))
    if len(merged := wire.items(schema.get("allOf"))) == 1:
        schema = wire.mapping(merged[0]) | {key: value for key, value in schema.items() if key != "allOf"}
    if reference := wire.string(schema.pop("$ref", "")):
        endless = reference in within or len(within) >= _DEEPEST
        target = {"type": "object"} if endless else wire.mapping(wire.referred(reference, root))
        return _for_ollama(target | schema, root, (*within, reference))
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    if choices := wire.items(schema.pop("anyOf", None) or schema.pop("oneOf", None)):
        schema["anyOf"] = [_for_ollama(one, root, within) for one in choices]
    if "properties" in schema:
        properties = wire.mapping(schema["properties"])
        schema["properties"] = {name: _for_ollama(one, root, within) for name, one in properties.items()}
    if isinstance(schema.get("items"), dict):
        schema["items"] = _for_ollama(schema["items"], root, within)
    kept = {key: value for key, value in schema.items() if key in _OLLAMA_KEEPS}
    if rest := {key: value for key, value in schema.items() if key not in _OLLAMA_KEEPS + _SAYS_NOTHING}:
        told = json.dumps(rest, ensure_ascii=False)
        kept["description"] = f"{wire.string(kept.get('description'))} {told}".lstrip()
    return kept
