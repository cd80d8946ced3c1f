"""A reply while it streams in."""

import math
import re
import time
from dataclasses import dataclass, field
from typing import Any, Literal

from core.basics import limits
from core.events.kinds import Emit, Token
from core.model import wire
from core.model.base import Reply, Request, ToolRequest
from core.text.strings import estimate_tokens, storable

ODDS = 10
"""How many first words a server is asked to give the chances of."""
# Ollama hangs up, with no error, after some 30 identical tokens.
_LOOP_TOKENS = 20
_ODDS_TOKENS = 32
_OPEN, _CLOSE = "<think>", "</think>"
# Some chat templates write the opening tag themselves, so only the closing one arrives.
_LONE_CLOSE = re.compile(f"^{_CLOSE}", re.MULTILINE)
_FIRST_WORD = re.compile(r"(?:</?\w+>|[\W\d_])*+([^\W\d_]+)")


def asking_odds(request: Request) -> wire.Json:
    """The same two fields in either API."""
    wanted = ODDS if request.odds else int(request.figures)
    return {"logprobs": True, "top_logprobs": wanted} if wanted else {}


def first_word(text: str) -> str:
    """In lower case, after any markup such as `**` or `<b>`."""
    found = _FIRST_WORD.match(text)
    return found[1].lower() if found else ""


@dataclass
class _Call:
    name: str = ""
    id: str = ""
    pieces: list[Any] = field(default_factory=list)

    @property
    def arguments(self) -> Any:
        texts = [piece for piece in self.pieces if isinstance(piece, str)]
        whole = next((piece for piece in self.pieces if not isinstance(piece, str)), "".join(texts) or None)
        return wire.tool_arguments(whole)

    def goes_on_with(self, name: str, key: str, arguments: object) -> bool:
        """Some servers repeat the name in every piece; others send whole calls, all with the index 0."""
        if not name or not self.name:
            return True
        if name != self.name:
            return False
        if (key and key == self.id) or isinstance(self.arguments, str):  # Its JSON is still open.
            return True
        return not (key and self.id) and not (self.pieces and arguments)

    def request(self) -> ToolRequest:
        return ToolRequest(name=storable(self.name), arguments=self.arguments, id=storable(self.id))


class Draft:
    def __init__(self, emit: Emit) -> None:
        self.finish: Literal["stop", "length", "deadline"] | None = None
        self.prompt_tokens = self.output_tokens = 0
        self.cached_tokens: int | None = None
        self.timings: dict[str, float] = {}
        """The server's own figures, under the names of `Reply`'s fields."""
        self.began = self.last_token = time.monotonic()
        self.first_token: float | None = None
        self.size = 0
        self.malformed = ""
        self.hidden_thinking = False
        """The server counted tokens of thinking, which it need not show."""
        self._emit = emit
        self._calls: list[_Call] = []
        self._open_calls: dict[int, _Call] = {}
        self._rivals: list[wire.Json] = []
        self._figures: list[float] = []
        self._answering = False
        self._text: list[str] = []
        self._thinking: list[str] = []
        self._previous, self._repeats = "", 0
        self._head: str | None = ""
        """The first tokens, for as long as they may turn out to open a <think> block."""
        self._tail: str | None = None
        """Inside such a block, its latest characters."""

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
        thought, said = (text, "") if thinking else self._parted(text)
        self._answering = bool(said)
        for token in (Token(storable(thought), thinking=True), Token(storable(said))):
            if token.text:
                self._emit(token)

    def add_odds(self, tokens: object) -> None:
        """`tokens` is a server's list of `logprobs`, for the text that was added last."""
        for token in wire.mappings(tokens) if self._answering else ():
            if len(self._rivals) < _ODDS_TOKENS:
                self._rivals.append(token)
            if any(map(str.isdecimal, wire.string(token.get("token")))):
                self._figures.append(_chance(token))

    def add_call(self, call: wire.Json, index: int | None = None) -> None:
        """A whole tool call or, with an index, a piece of one."""
        function = wire.mapping(call.get("function"))
        name, key = wire.string(function.get("name")), wire.string(call.get("id"))
        arguments = function.get("arguments")
        self._arrived(len(str(call)))
        known = None if index is None else self._open_calls.get(index)
        if known is None or not known.goes_on_with(name, key, arguments):
            self._calls.append(known := _Call())
            self._open_calls[index or 0] = known
        known.name, known.id = known.name or name, known.id or key
        if arguments not in (None, ""):
            known.pieces.append(arguments)

    def reject(self, reason: str, raw: str) -> None:
        """End with a tool call that the server could not read."""
        if not "".join(self._text).endswith(raw):
            self.add_text(raw)
        self.finish, self.malformed, self._calls = "stop", reason, []

    def reply(self, estimated_prompt: int, queued: float, *, asked_to_think: bool) -> Reply:
        inline, text = _split_thinking("".join(self._text))
        thinking = "".join(self._thinking) + inline
        calls = tuple(call.request() for call in self._calls)
        written = estimate_tokens(text + thinking + "".join(f"{call.name}{call.arguments}" for call in calls))
        now = time.monotonic()
        first = self.first_token or now
        return Reply(
            text=storable(text),
            thinking=storable(thinking),
            tool_calls=calls,
            finish=self.finish or "length",
            malformed=self.malformed,
            odds=self._odds(text),
            figures=round(min(self._figures), 6) if self._figures else None,
            prompt_tokens=self.prompt_tokens or estimated_prompt,
            cached_tokens=self.cached_tokens,
            output_tokens=self.output_tokens or written,
            tokens_estimated=not self.prompt_tokens or (written > 0 and not self.output_tokens),
            seconds=max(0, now - self.began - queued),
            queued_seconds=queued,
            read_seconds=max(0, first - self.began - queued),
            write_seconds=now - first,
            thought_anyway=not asked_to_think and bool(thinking.strip() or self.hidden_thinking),
        ).replace(**self.timings)

    def _odds(self, text: str) -> dict[str, float]:
        """The rivals of the token that starts the first word."""
        word, odds = first_word(text), dict[str, float]()
        token = next((one for one in self._rivals if _word(one) and word.startswith(_word(one))), {})
        for rival in wire.mappings(token.get("top_logprobs"))[:ODDS]:
            if chance := _chance(rival):
                odds[_word(rival)] = odds.get(_word(rival), 0) + chance
        return {rival: round(chance, 6) for rival, chance in odds.items() if rival}

    def _arrived(self, size: int) -> None:
        self.size += size
        self.last_token = time.monotonic()
        self.first_token = self.first_token or self.last_token

    def _parted(self, text: str) -> tuple[str, str]:
        """What this token adds to a leading <think> block, and to the text after it."""
        if self._head is not None:
            text = self._head = self._head + text
            if _OPEN[:-1].startswith(text.lstrip()):
                return "", ""
            self._head, self._tail = None, "" if text.lstrip().startswith(_OPEN) else None
        if self._tail is None:
            return "", text
        _, closed, said = (self._tail + text).partition(_CLOSE)
        self._tail = None if closed else (self._tail + text)[-len(_CLOSE) :]
        return text.removesuffix(said), said


def _chance(token: wire.Json) -> float:
    logprob = token.get("logprob")
    return math.exp(logprob) if isinstance(logprob, int | float) and -100 < logprob <= 0 else 0


def _word(token: wire.Json) -> str:
    return "".join(filter(str.isalpha, wire.string(token.get("token"))[:40])).lower()


def _split_thinking(text: str) -> tuple[str, str]:
    if text.lstrip().startswith(_OPEN):
        thinking, _, rest = text.lstrip().removeprefix(_OPEN).partition(_CLOSE)
        return thinking.strip(), rest.lstrip()
    if _OPEN not in text and (close := _LONE_CLOSE.search(text)):
        return text[: close.start()].strip(), text[close.end() :].lstrip()
    return "", text
