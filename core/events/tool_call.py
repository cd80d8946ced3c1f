"""The record of a tool's call, which events and stored steps both carry."""

from typing import Any

from pydantic import Field

from core.basics.frozen import Frozen


class ToolCall(Frozen):
    """One call of a tool, as stored with its step."""

    name: str
    arguments: dict[str, Any]
    result: Any = None
    text: str = ""
    evidence: tuple[str, ...] = ()
    error: str = ""
    hint: str = ""
    seconds: float = 0
    effect: str = Field(default="", exclude=True)
