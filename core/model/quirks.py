"""What a server turns out to refuse or ignore for a model, and how to ask it all the same."""

import json
import re
from dataclasses import dataclass, replace

from core.model import wire
from core.model.base import ModelInfo, Options, Reply, Request
from core.model.draft import first_word
from core.model.tool_specs import plain_names

THINKING_TOKENS = 2048
"""Thinking spends `num_predict`, so a call that thinks gets this much more."""
_MARKUP_TOKENS = 6
# Fields that only some servers accept. One that a server refuses by name is not sent to it again.
_OPTIONAL = re.compile(
    r"\b(temperature|top_p|top_k|min_p|repeat_penalty|repetition_penalty|presence_penalty|seed|max_tokens|stop"
    r"|stream_options|chat_template_kwargs|reasoning_effort|reasoning|parallel_tool_calls|(?:top_)?logprobs)\b"
)
_SCHEMA = re.compile(r"schema|grammar|\b(response_)?format\b|structured output", re.IGNORECASE)
_ONE_TOOL = re.compile(r"schema|tools\W{1,3}\d", re.IGNORECASE)
_NO_TOOLS = re.compile(
    r"(support|unknown|unrecognized|requires|not permitted|not allowed).*\b(tool|function.call)"
    r"|\b(tool|function.call).*(support|requires|not permitted|not allowed|not enabled)",
    re.IGNORECASE,
)


def cannot_stop_thinking(request: Request) -> bool:
    """It takes a level of effort, and has none for "off"."""
    return "gpt-oss" in request.model.lower()


def refuses_tools(said: str) -> bool:
    """Whether a refusal is of tools as such. One bad tool must not turn them off for every task."""
    return bool(_NO_TOOLS.search(said)) and not _ONE_TOOL.search(said)


@dataclass(frozen=True)
class Quirks:
    refused: frozenset[str] = frozenset()
    """Fields of a request's body."""
    refused_schemas: frozenset[str] = frozenset()
    ignores_schemas: bool = False
    plain_names: bool = False
    """It refuses tools with names such as `math.factorial`."""
    thinking_lead: int = 0
    """How many more replies thought unasked than did not. A stray thought must not lift later limits."""
    opens_with_markup: bool = False
    """Its Yes or No comes after tokens such as `**`."""

    def adapt(self, request: Request, *, may_think: bool) -> Request:
        options = request.options
        thinks = self.thinking_lead > 0 or (may_think and (options.think or cannot_stop_thinking(request)))
        room = THINKING_TOKENS * thinks + _MARKUP_TOKENS * (self.opens_with_markup and request.odds)
        request = request.replace(
            options=options.replace(num_predict=options.num_predict and options.num_predict + room),
            stop=() if thinks else request.stop,  # A server would stop in the thinking too.
        )
        if not self._unconstrained(request):
            return request
        *earlier, last = request.messages
        ask = f"{last.content}\n\nReply with only a JSON value that fits this schema:\n{_text(request)}"
        schema = None if _text(request) in self.refused_schemas else request.format
        return request.replace(messages=(*earlier, last.replace(content=ask)), format=schema)

    def without_refused(self, body: wire.Json) -> wire.Json:
        return {key: value for key, value in body.items() if key not in self.refused}

    def left_out(self, request: Request) -> tuple[str, ...]:
        names = [name for name in Options.model_fields if name in self.refused]
        if "repeat_penalty" in names and "repetition_penalty" not in self.refused:
            names.remove("repeat_penalty")  # It went under its other name.
        if request.odds and "logprobs" in self.refused:
            names.append("logprobs")
        return (*names, "format") if self._unconstrained(request) else tuple(names)

    def after_refusal(self, said: str, sent: Request, body: wire.Json) -> "Quirks | None":
        """None if there is nothing left to do without."""
        if _has_schema(sent) and _SCHEMA.search(said):
            return replace(self, refused_schemas=self.refused_schemas | {_text(sent)})
        if plain_names(sent) and "name" in said.lower():
            return replace(self, plain_names=True)
        # A tool may have a parameter called `temperature`.
        named = set() if _ONE_TOOL.search(said) else set(_OPTIONAL.findall(said.lower())) & set(body)
        if not named and re.search("reasoning|thinking", said.lower()):
            named = {"reasoning_effort", "reasoning"} & set(body)  # Each server has its own words for it.
        if named & {"logprobs", "top_logprobs"}:
            named |= {"logprobs", "top_logprobs"}
        return replace(self, refused=self.refused | named) if named else None

    def after_reply(self, reply: Reply, request: Request) -> "Quirks":
        constrained = _has_schema(request) and _text(request) not in self.refused_schemas
        lead = 1 if reply.thought_anyway else 0 if request.options.think else -1
        return replace(
            self,
            ignores_schemas=self.ignores_schemas or (constrained and breaks_schema(reply, request)),
            thinking_lead=self.thinking_lead + lead,
            opens_with_markup=self.opens_with_markup or _only_markup(reply, request),
        )

    def for_retry(self, spoilt: Reply) -> "Quirks":
        return replace(self, thinking_lead=1) if spoilt.thought_anyway else self

    def spoilt(self, reply: Reply, request: Request, info: ModelInfo) -> bool:
        """Whether the reply was spoilt by a quirk that is not among these, and so is owed another try."""
        spent = reply.finish == "length" and 0 < request.options.num_predict <= 2 * reply.output_tokens
        stopped = bool(request.stop) and reply.finish == "stop" and not reply.text.strip()
        if reply.thought_anyway and (spent or stopped):
            return not (self.thinking_lead > 0 or cannot_stop_thinking(request))
        if _only_markup(reply, request):
            return not self.opens_with_markup
        # Ollama waits for the end of the thinking before it applies a schema, even with thinking off.
        return info.thinking and breaks_schema(reply, request) and not self._unconstrained(request)

    def _unconstrained(self, request: Request) -> bool:
        return _has_schema(request) and (self.ignores_schemas or _text(request) in self.refused_schemas)


def breaks_schema(reply: Reply, request: Request) -> bool:
    """Whether a server that applied the request's schema could not have sent this reply."""
    schema, text = request.format or {}, reply.text.strip()
    shapes = wire.mappings(schema.get("anyOf")) or [schema]
    if not text or reply.malformed or request.tools or any(one.get("type") != "object" for one in shapes):
        return False
    if reply.finish != "stop":
        return not text.startswith("{")
    value = wire.decode(text)
    return not isinstance(value, dict) or any(key not in value for key in wire.items(schema.get("required")))


def _only_markup(reply: Reply, request: Request) -> bool:
    return request.odds and reply.finish == "length" and not reply.thinking and not first_word(reply.text)


def _has_schema(request: Request) -> bool:
    return request.format is not None and not request.tools


def _text(request: Request) -> str:
    return json.dumps(request.format, ensure_ascii=False)
