"""The record of a tool's call, which events and stored steps both carry."""

import json
from typing import Any, Literal

from core.basics.frozen import Frozen

Fate = Literal["", "made", "reused", "withheld", "refused", "unknown", "over_limit"]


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
    effect: Fate = ""
    """Empty for a call that only read. `reused`: an earlier call's result was given in place of a new one."""

    @property
    def was_cut(self) -> bool:
        """Whether `text` is only the start of the result."""
        return "[cut: " in self.text[-60:]

    @property
    def signature(self) -> str:
        given = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in self.arguments.items())
        return f"{self.name}({', '.join(given)})"
