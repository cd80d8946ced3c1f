"""A reply while it streams in."""

import math
import re
import time
from dataclasses import dataclass, field
from typing import Any, Literal

from core.basics import limits
from core.model import wire
from core.model.base import Reply, ToolRequest
from core.protocols.events import Emit, Token
from core.text.strings import estimate_tokens, storable

ODDS = 10
"""How many first words a server is asked to give the chances of."""
# Ollama hangs up, with no error, after some 30 identical tokens.
_LOOP_TOKENS = 20
_OPEN, _CLOSE = "<think>", "</think>"
# Some chat templates write the opening tag themselves, so only the closing one arrives.
_LONE_CLOSE = re.compile(f"^{_CLOSE}", re.MULTILINE)


@dataclass
class _Call:
    name: str
    id: str
    pieces: list[Any] = field(default_factory=list)

    def request(self) -> ToolRequest:
        texts = [piece for piece in self.pieces if isinstance(piece, str)]
        whole = next((piece for piece in self.pieces if not isinstance(piece, str)), "".join(texts) or None)
        return ToolRequest(
            name=storable(self.name), arguments=wire.tool_arguments(whole), id=storable(self.id)
        )


class Draft:
    def __init__(self, emit: Emit) -> None:
        self.finish: Literal["stop", "length", "deadline"] | None = None
        self.prompt_tokens = self.output_tokens = 0
        self.timings: dict[str, float] = {}
        """The server's own figures, under the names of `Reply`'s fields."""
        self.began = self.last_token = time.monotonic()
        self.first_token: float | None = None
        self.size = 0
        self.calls: dict[int, _Call] = {}
        self._emit = emit
        self._odds: dict[str, float] = {}
        self._text: list[str] = []
        self._thinking: list[str] = []
        self._previous, self._repeats = "", 0
        self._head, self._tail = "", ""
        self._thought_ended = False

    @property
    def looping(self) -> bool:
        return self._repeats >= _LOOP_TOKENS

    def add_text(self, text: str, *, thinking: bool = False) -> None:
        if not text:
            return
        text = text[: max(0, limits.REPLY_CHARS - self.size)]
        self._arrived(len(text))
        self._repeats = self._repeats + 1 if text.strip() == self._previous else 1
        self._previous = text.strip()
        (self._thinking if thinking else self._text).append(text)
        self._emit(Token(storable(text), thinking or self._inside_tags(text)))

    def add_odds(self, tokens: object) -> None:
        """Keep the rivals of the first token that is a word. `tokens` is a server's list of `logprobs`."""
        for token in map(wire.mapping, wire.items(tokens)):
            if self._odds or not self._text or not _word(token):
                continue
            for rival in map(wire.mapping, wire.items(token.get("top_logprobs"))[:ODDS]):
                if isinstance(logprob := rival.get("logprob"), int | float) and -100 < logprob <= 0:
                    self._odds[_word(rival)] = self._odds.get(_word(rival), 0) + math.exp(logprob)

    def add_call(self, index: int, call: wire.Json) -> None:
        """A whole tool call, or the next piece of the one at `index`."""
        function = wire.mapping(call.get("function"))
        self._arrived(len(str(call)))
        known = self.calls.setdefault(
            index, _Call(wire.string(function.get("name")), wire.string(call.get("id")))
        )
        if function.get("arguments") is not None:
            known.pieces.append(function["arguments"])

    def reply(self, estimated_prompt: int) -> Reply:
        inline, text = _split_thinking("".join(self._text))
        thinking = "".join(self._thinking) + inline
        calls = tuple(call.request() for call in self.calls.values())
        written = estimate_tokens(text + thinking + "".join(f"{call.name}{call.arguments}" for call in calls))
        now = time.monotonic()
        first = self.first_token or now
        timings = {"read_seconds": first - self.began, "write_seconds": now - first} | self.timings
        return Reply(
            text=storable(text),
            thinking=storable(thinking),
            tool_calls=calls,
            finish=self.finish or "length",
            odds={word: round(chance, 6) for word, chance in self._odds.items() if word},
            prompt_tokens=self.prompt_tokens or estimated_prompt,
            output_tokens=self.output_tokens or written,
            tokens_estimated=not self.prompt_tokens or (written > 0 and not self.output_tokens),
            seconds=now - self.began,
        ).replace(**timings)

    def _arrived(self, size: int) -> None:
        self.size += size
        self.last_token = time.monotonic()
        self.first_token = self.first_token or self.last_token

    def _inside_tags(self, text: str) -> bool:
        """Whether this token is part of a leading <think> block. For display only."""
        self._head = (self._head + text).lstrip()[: len(_OPEN)]
        inside = self._head == _OPEN and not self._thought_ended
        self._thought_ended |= _CLOSE in self._tail + text
        self._tail = (self._tail + text)[-len(_CLOSE) :]
        return inside


def _word(token: wire.Json) -> str:
    return "".join(filter(str.isalpha, wire.string(token.get("token"))[:40])).lower()


def _split_thinking(text: str) -> tuple[str, str]:
    if text.lstrip().startswith(_OPEN):
        thinking, _, rest = text.lstrip().removeprefix(_OPEN).partition(_CLOSE)
        return thinking.strip(), rest.lstrip()
    if _OPEN not in text and (close := _LONE_CLOSE.search(text)):
        return text[: close.start()].strip(), text[close.end() :].lstrip()
    return "", text
