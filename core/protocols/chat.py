"""OpenAI-style chat messages and function lists, as the parts of a task. Bad ones raise ValueError."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from core.basics import limits
from core.model.base import Message, ToolRequest, ToolSpec
from core.protocols.task import Task
from core.text.json_data import latest_draft, rewritten
from core.text.strings import storable, storable_json

_ROLES = {"developer": "system", "function": "tool"}
_TEXT_PARTS = ("text", "input_text", "output_text")
# Python's names for JSON Schema's types, as BFCL writes them. `any` is no type at all.
_TYPES = {"dict": "object", "float": "number", "tuple": "array", "list": "array", "int": "integer",
          "str": "string", "bool": "boolean"}  # fmt: skip


def read_messages(messages: Sequence[Any]) -> tuple[Message, ...]:
    read: list[Message] = []
    called: dict[str, str] = {}
    for number, given in enumerate(messages, start=1):
        try:
            read.append(_message(given, called))
        except ValueError as error:
            raise ValueError(f"message {number} {error}") from None
        called |= {call.id: call.name for call in read[-1].tool_calls}
    return tuple(read)


def read_chat(messages: Sequence[Any]) -> Task:
    """The task of answering the last user message. Only calls and their results may follow that one."""
    read = read_messages(messages)
    spoken = [place for place, message in enumerate(read) if message.role != "system"]
    # Many of OpenAI's evals put the whole question in a system message.
    asked = [place for place in spoken if read[place].role == "user"] if spoken else range(len(read))
    after = tuple(read[place] for place in spoken if asked and place > asked[-1])
    if not asked or not read[asked[-1]].content.strip() or (after and after[-1].role != "tool"):
        raise ValueError("the messages must end with a user message that holds text, or with a tool's result")
    last = asked[-1]
    if len(read[last].content) > limits.PROMPT_CHARS:
        raise ValueError(f"message {last + 1} is longer than the limit of {limits.PROMPT_CHARS:,} characters")
    history = (*read[:last], *(message for message in read[last + 1 :] if message.role == "system"))
    return Task(prompt=read[last].content, history=history, tool_turns=after)


def _message(given: Any, called: Mapping[str, str]) -> Message:
    if not isinstance(given, Mapping) or not isinstance(given.get("role"), str):
        raise ValueError("is not an object with a role and content")
    role = given["role"].strip().lower()
    role = _ROLES.get(role, role)
    if role not in ("system", "user", "assistant", "tool"):
        raise ValueError(f"has the role {role!r}, not system, developer, user, assistant or tool")
    calls, answers = given.get("tool_calls") or [], storable(str(given.get("tool_call_id") or ""))
    if not isinstance(calls, list):
        raise ValueError("has tool_calls that are not a list")
    return Message(
        role=role,
        content=_content(given.get("content")),
        tool_calls=tuple(map(read_call, calls)),
        tool_name=storable(str(given.get("name") or called.get(answers, ""))) if role == "tool" else "",
        tool_call_id=answers,
    )


def _content(content: Any) -> str:
    if content is None or isinstance(content, str):
        return storable(content or "")
    texts = []
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, Mapping):
            if part.get("type", "text") not in _TEXT_PARTS:
                raise ValueError(f"holds a part of the type {part['type']!r}, and only text can be sent")
            part = part.get("text")
        if not isinstance(part, str):
            raise ValueError("has content that is not text")
        texts.append(storable(part))
    return "\n".join(texts)


def _unwrapped(given: Any) -> Any:
    """OpenAI puts a function, or a call of one, under the key `function`."""
    inner = given.get("function") if isinstance(given, Mapping) else None
    return inner if isinstance(inner, Mapping) else given


def read_call(given: Any) -> ToolRequest:
    """A call with `name` and `arguments`, wrapped or not. The arguments may be JSON in a string."""
    call = _unwrapped(given)
    if not isinstance(call, Mapping) or not isinstance(call.get("name"), str):
        raise ValueError("has a call with no name")
    arguments = call.get("arguments") or call.get("parameters") or {}
    try:
        arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise ValueError(f"has a call of {call['name']} whose arguments are not a JSON object")
    key = storable(str(given.get("id") or ""))
    return ToolRequest(name=storable(call["name"]), arguments=storable_json(arguments), id=key)


def read_functions(functions: Sequence[Any]) -> tuple[ToolSpec, ...]:
    """Each function, wrapped or not, with its parameters as valid JSON Schema."""
    specs = tuple(_function(_unwrapped(given), number) for number, given in enumerate(functions, start=1))
    names = [spec.name for spec in specs]
    if len(set(names)) < len(names):
        raise ValueError(f"two functions are called {max(names, key=names.count)}")
    return specs


def _function(given: Any, number: int) -> ToolSpec:
    if not isinstance(given, Mapping) or not isinstance(given.get("name"), str) or not given["name"]:
        raise ValueError(f"function {number} is not an object with a name")
    given = storable_json(dict(given))
    schema = rewritten(given.get("parameters") or given.get("input_schema") or {}, _with_json_type)
    if not isinstance(schema, dict):
        raise ValueError(f"the parameters of {given['name']} are not an object")
    try:
        latest_draft(schema)
    except ValueError as error:
        raise ValueError(f"the parameters of {given['name']} are {error}") from None
    parameters = {"type": "object", "properties": {}} | schema
    return ToolSpec(
        name=given["name"], description=str(given.get("description") or ""), parameters=parameters
    )


def _with_json_type(schema: dict[str, Any]) -> dict[str, Any]:
    if (kind := schema.get("type")) == "any":
        del schema["type"]
    elif isinstance(kind, str):
        schema["type"] = _TYPES.get(kind, kind)
    return schema
