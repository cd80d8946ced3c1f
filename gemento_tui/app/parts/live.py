"""The step in flight, pieced together from its events."""

import re
import time
from dataclasses import dataclass, field

from core.events.kinds import CallStarted, Event, Token, ToolFinished, ToolStarted, Waiting
from core.events.tool_call import ToolCall

_REASON = re.compile(r'"(?:analysis|reason)"\s{0,9}:\s{0,9}"((?:[^"\\]|\\.)*+)')
_ESCAPED = re.compile(r'\\(["\\/])')


@dataclass
class Live:
    number: int
    role: str
    loop: int
    structured: bool = False
    waiting: str = ""
    text: str = ""
    thinking: str = ""
    tool: ToolStarted | None = None
    """The tool that is running."""
    tool_calls: list[ToolCall] = field(default_factory=list)
    started: float = field(default_factory=time.monotonic)
    heard: float = field(default_factory=time.monotonic)
    """When the latest event came."""
    _tokens: int = 0
    _first_token: float = 0

    def take(self, event: Event) -> None:
        self.heard, self.waiting = time.monotonic(), ""
        match event:
            case CallStarted(structured):
                self.structured, self.text, self.thinking, self._tokens = structured, "", "", 0
            case Waiting(reason):
                self.waiting = reason
            case Token(text, thinking):
                self._first_token = self._first_token if self._tokens else self.heard
                self._tokens += 1
                if thinking:
                    self.thinking += text
                else:
                    self.text += text
            case ToolStarted():
                self.tool = event
            case ToolFinished(call):
                self.tool = None
                self.tool_calls.append(call)

    @property
    def prose(self) -> str:
        """What can be read so far. Of a JSON reply, that is its reason."""
        if not self.structured:
            return self.text.strip()
        found = _REASON.search(self.text)
        return _ESCAPED.sub(r"\1", found[1]) if found else ""

    @property
    def activity(self) -> str:
        if self.waiting or self.tool:
            return f"calling {self.tool.name}" if self.tool else self.waiting
        if self.text:
            return "deciding" if self.structured else "writing"
        return "thinking" if self.thinking else "starting"

    @property
    def speed(self) -> float | None:
        """Tokens a second, once there are enough to tell."""
        seconds = self.heard - self._first_token
        return (self._tokens - 1) / seconds if self._tokens > 3 and seconds > 0.2 else None
