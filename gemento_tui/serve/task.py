"""A request's messages and tools as a task."""

from collections.abc import Collection
from typing import Any

from pydantic import TypeAdapter, ValidationError

from core.basics.frozen import explain
from core.engine.call_text import tool_turns_text
from core.engine.calling.functions import without_tool_messages
from core.model.base import ToolSpec
from core.protocols.chat import read_chat, read_functions
from core.protocols.task import Task
from core.text.json_data import Schema
from core.text.strings import shorten
from gemento_tui.serve.errors import invalid, unsupported
from gemento_tui.serve.request import ChatRequest

_SCHEMA: TypeAdapter[dict[str, Any]] = TypeAdapter(Schema)
_MESSAGE_KEYS = ("role", "content", "name", "tool_call_id")
# Clients send a reply back whole, with what they or another server put beside its text.
_REPLY_KEYS = (
    "role", "content", "name", "tool_calls", "refusal",
    "annotations", "parsed", "reasoning", "reasoning_content", "provider_specific_fields",
)  # fmt: skip
_FUNCTION_KEYS = ("name", "description", "parameters", "strict")


def task_of(request: ChatRequest) -> Task:
    try:
        task = read_chat([_message(place, message) for place, message in enumerate(request.messages)])
    except ValueError as error:
        raise invalid("messages", shorten(str(error), 300)) from None
    _check_results(task)
    functions, must_call = _chosen(_functions(request.tools), request.tool_choice)
    if functions:
        return task.replace(functions=functions, must_call=must_call)
    # With no tools on offer, chat templates drop or refuse calls and results.
    return task.replace(
        prompt="\n\n".join(filter(None, (task.prompt, tool_turns_text(task)))),
        history=tuple(without_tool_messages(task.history)),
        tool_turns=(),
    )


def checked_schema(schema: dict[str, Any], param: str) -> dict[str, Any]:
    """Only a schema that can be checked here. One that refers to a file or a host cannot."""
    try:
        return _SCHEMA.validate_python(schema)
    except ValidationError as error:
        raise invalid(param, shorten(explain(error), 300)) from None


def _only(known: Collection[str], given: object, param: str) -> None:
    for key, value in given.items() if isinstance(given, dict) else ():
        if key not in known and value not in (None, "", [], {}):
            raise unsupported(f"{param}.{shorten(key, 60)}")


def _message(place: int, message: dict[str, Any]) -> dict[str, Any]:
    role, param = message.get("role"), f"messages.{place}"
    if role == "function":
        raise unsupported(f"{param}.role", "Send a function's result with the role tool.")
    _only(_REPLY_KEYS if role == "assistant" else _MESSAGE_KEYS, message, param)
    content = message.get("content")
    parts = content if isinstance(content, list) else [content] * bool(content)
    parts = [_part(part, f"{param}.content.{number}") for number, part in enumerate(parts)]
    if refusal := message.get("refusal"):
        parts.append(refusal)
    if parts and role not in ("assistant", "tool") and (name := message.get("name")):
        parts.insert(0, f"{name}:")  # Model servers have no field for a speaker's name.
    return message | {"content": parts}


def _part(part: object, param: str) -> object:
    match part:
        case {"type": "refusal", "refusal": text}:
            return text
        case {"type": "text"}:
            _only(("type", "text"), part, param)
    return part


def _check_results(task: Task) -> None:
    called: set[str] = set()
    for message in (*task.history, *task.tool_turns):
        called |= {call.id for call in message.tool_calls}
        if message.role == "tool" and message.tool_call_id not in called:
            key = shorten(message.tool_call_id, 80)
            raise invalid("messages", f"the tool_call_id {key!r} belongs to no earlier call")


def _functions(tools: list[dict[str, Any]]) -> tuple[ToolSpec, ...]:
    for place, tool in enumerate(tools):
        if (kind := tool.get("type", "function")) != "function":
            advice = f"A tool must be a function, not {shorten(str(kind), 40)!r}."
            raise unsupported(f"tools.{place}.type", advice)
        _only(("type", "function"), tool, f"tools.{place}")
        _only(_FUNCTION_KEYS, tool.get("function"), f"tools.{place}.function")
    try:
        functions = read_functions(tools)
    except ValueError as error:
        raise invalid("tools", shorten(str(error), 300)) from None
    for place, function in enumerate(functions):
        checked_schema(function.parameters, f"tools.{place}.function.parameters")
    return functions


def _chosen(functions: tuple[ToolSpec, ...], choice: object) -> tuple[tuple[ToolSpec, ...], bool]:
    """The functions to offer, and whether one must be called."""
    match choice:
        case "none":
            return (), False
        case "auto":
            return functions, False
        case "required" if functions:
            return functions, True
        case "required":
            raise invalid("tool_choice", "a call is required, and there are no tools")
        case {"type": "function"}:
            return (_named(functions, choice),), True
        case {
            "type": "allowed_tools",
            "allowed_tools": {"mode": "auto" | "required" as mode, "tools": [*tools]},
        }:
            allowed = [_named(functions, tool) for tool in tools]
            return _chosen(tuple(function for function in functions if function in allowed), mode)
    raise invalid("tool_choice", "it must be none, auto, required, a function or allowed_tools")


def _named(functions: tuple[ToolSpec, ...], choice: object) -> ToolSpec:
    match choice:
        case {"function": {"name": str(name)}}:
            if found := [function for function in functions if function.name == name]:
                return found[0]
            raise invalid("tool_choice", f"{shorten(name, 80)!r} is not among the tools")
    raise invalid("tool_choice", "it names no function")
