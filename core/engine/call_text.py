"""Calls of a task's own functions as text: in an answer, and with the results that the asker sent back."""

import json

from core.model.base import ToolRequest
from core.protocols.task import Task


def calls_in(answer: str, task: Task) -> list[ToolRequest]:
    """The calls that an answer consists of. Empty if it is anything else."""
    try:
        found = json.loads(answer) if task.functions else None
    except (ValueError, RecursionError):
        return []
    if isinstance(found, list) and all(map(_is_call, found)):
        return [ToolRequest(**call) for call in found]
    return []


def _is_call(value: object) -> bool:
    match value:
        case {"name": str(), "arguments": dict(), **rest}:
            return not rest
    return False


def tool_turns_text(task: Task) -> str:
    """For a role that is offered no functions, and so cannot be sent tool messages."""
    asked: dict[str, str] = {}
    lines = []
    for message in task.tool_turns:
        for call in message.tool_calls:
            asked[call.id] = f"{call.name}({json.dumps(call.arguments, ensure_ascii=False)})"
        if message.role == "tool":
            lines.append(f"{asked.get(message.tool_call_id, message.tool_name)}: {message.content}")
    return "\n".join(("Results of the functions that were called:", *lines)) if lines else ""
