"""A request's messages and tools as a task."""

import json

from pydantic import TypeAdapter, ValidationError

from core.basics.frozen import explain
from core.engine.call_text import tool_turns_text
from core.engine.calling.functions import without_tool_messages
from core.model.base import ToolSpec
from core.model.wire import Json, items, mapping
from core.protocols.chat import read_chat, read_functions, read_messages
from core.protocols.task import Task
from core.text.json_data import Schema
from core.text.strings import shorten
from gemento_tui.serve.errors import invalid, unsupported
from gemento_tui.serve.request import ChatRequest, refuse

_SCHEMA: TypeAdapter[Json] = TypeAdapter(Schema)
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning")


def task_of(request: ChatRequest) -> Task:
    chat = [_message(place, message) for place, message in enumerate(request.messages)]
    try:
        last = read_messages(chat)[-1]
        prefill = last.content if (begun := last.role == "assistant" and not last.tool_calls) else ""
        task = read_chat(chat[:-1] if begun else chat).replace(prefill=prefill)
    except ValueError as error:
        raise invalid("messages", shorten(str(error), 300)) from None
    _check_results(task)
    functions, must_call = _chosen(_functions(request.tools), request.tool_choice)
    if prefill and (must_call or request.response_format.type != "text"):
        raise invalid("messages", "a reply that is held to a schema cannot go on from an assistant's words")
    if functions:
        return task.replace(functions=functions, must_call=must_call)
    # With no tools on offer, chat templates drop or refuse calls and results.
    system = [message for message in task.history if message.role == "system"]
    turns = without_tool_messages([message for message in task.history if message.role != "system"])
    beside = (message.content for message in task.tool_turns if message.role == "assistant")
    prompt = "\n\n".join(filter(None, (task.prompt, *beside, tool_turns_text(task))))
    return task.replace(prompt=prompt, history=(*system, *turns), tool_turns=())


def checked_schema(schema: object, param: str) -> Json:
    """Only a schema that can be checked here. One that refers to a file or a host cannot."""
    try:
        return _SCHEMA.validate_python(schema)
    except ValidationError as error:
        raise invalid(param, shorten(explain(error), 300)) from None


def _message(place: int, message: Json) -> Json:
    role, content = message.get("role"), message.get("content")
    refuse(message, "images", "audio", "function_call", within=f"messages.{place}.")
    if role == "function":
        raise unsupported(f"messages.{place}.role", "Send a function's result with the role tool.")
    if role == "tool" and not isinstance(content, str | list | None):
        content = json.dumps(content, ensure_ascii=False)
    given = content if isinstance(content, list) else [content] * bool(content)
    parts = [
        mapping(part).get("refusal") or part for part in given if mapping(part).get("type") not in _THOUGHTS
    ]
    if refusal := message.get("refusal"):
        parts.append(refusal)
    if parts and role not in ("assistant", "tool") and (name := message.get("name")):
        parts.insert(0, f"{name}:")  # Model servers have no field for a speaker's name.
    return message | {"content": parts}


def _check_results(task: Task) -> None:
    called: set[str] = set()
    for message in (*task.history, *task.tool_turns):
        called |= {call.id for call in message.tool_calls}
        if message.role == "tool" and message.tool_call_id not in called:
            key = shorten(message.tool_call_id, 80)
            raise invalid("messages", f"the tool_call_id {key!r} belongs to no earlier call")


def _functions(tools: list[Json]) -> tuple[ToolSpec, ...]:
    for place, tool in enumerate(tools):
        if (kind := tool.get("type", "function")) != "function":
            advice = f"A tool must be a function, not {shorten(str(kind), 40)!r}."
            raise unsupported(f"tools.{place}.type", advice)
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
        case "required" | "any" if functions:
            return functions, True
        case "required" | "any":
            raise invalid("tool_choice", "a call is required, and there are no tools")
        case {"type": "function"}:
            return (_named(functions, choice),), True
        case {"type": "allowed_tools", "allowed_tools": {**given}} | {"type": "allowed_tools", **given}:
            allowed = [_named(functions, tool) for tool in items(given.get("tools"))]
            return _chosen(
                tuple(function for function in functions if function in allowed), given.get("mode")
            )
    raise invalid("tool_choice", "it must be none, auto, required, a function or allowed_tools")


def _named(functions: tuple[ToolSpec, ...], choice: object) -> ToolSpec:
    match choice:
        case {"function": {"name": str(name)}} | {"name": str(name)}:
            if found := [function for function in functions if function.name == name]:
                return found[0]
            raise invalid("tool_choice", f"{shorten(name, 80)!r} is not among the tools")
    raise invalid("tool_choice", "it names no function")
