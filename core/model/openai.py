"""The OpenAI-compatible API of llama.cpp, LM Studio, vLLM, Ollama and hosted services."""

import json

from core.model import wire
from core.model.base import Embeddings, Message, ModelInfo, Request
from core.model.draft import Draft, asking_odds
from core.model.faults import SEE_LOG, PassingError, overflow
from core.model.quirks import Quirks, cannot_stop_thinking
from core.model.server_kinds import Kind, cloud_models, identify, llama_slots, ollama_window
from core.model.streaming import StreamingModel, prompt_text
from core.model.tool_specs import tool_specs
from core.text.strings import estimate_tokens

_SMALLEST_WINDOW = 1024
_LEAST_SHARE = 0.7
"""Of our estimate of a prompt's tokens, what a tokenizer makes of it at the least."""
_CUT_OFF = ("length", "model_length", "content_filter", "repetition")
_TIMINGS = {"prompt_ms": "read_seconds", "predicted_ms": "write_seconds"}


class OpenAI(StreamingModel):
    chat_path = "/chat/completions"

    def __init__(self, url: str, *, named: bool = True) -> None:
        super().__init__(url, named=named)
        self._kinds: dict[str, Kind] = {}
        """By model, as a gateway may have several servers behind it."""
        self._slots: list[wire.Json] = []

    async def _listed(self) -> dict[str, bool]:
        entries = await self._entries()
        names = (wire.string(entry.get("id")) for entry in entries)
        elsewhere = await cloud_models(self._transport, entries)
        return {name: "embed" in name.lower() for name in names if name not in elsewhere}

    async def _embed(self, body: wire.Json, *, truncate: bool) -> Embeddings:
        found = await self._post("/embeddings", body)
        rows = sorted(wire.mappings(found.get("data")), key=lambda row: wire.count(row.get("index")))
        tokens = wire.count(wire.at(found, "usage", "prompt_tokens"))
        return Embeddings([wire.items(row.get("embedding")) for row in rows], tokens)

    async def _entries(self) -> list[wire.Json]:
        return wire.mappings((await self._transport.ask_patiently(f"{self.url}/models")).get("data"))

    async def _describe(self, model: str) -> ModelInfo:
        self._kinds[model], info = await identify(self._transport, model, await self._entries())
        return info

    async def _busy_with_others(self, request: Request) -> bool:
        if self._kinds[request.model] != "llama.cpp":
            return False
        before, self._slots = self._slots, await llama_slots(self._transport, request.model)
        full = all(slot.get("is_processing") for slot in self._slots)
        return full and bool(before and self._slots) and before != self._slots

    async def _shared(self, request: Request) -> bool:
        if self._kinds[request.model] != "llama.cpp":
            return False
        slots = await llama_slots(self._transport, request.model)
        return sum(bool(slot.get("is_processing")) for slot in slots) > 1

    def _ignored(self, request: Request) -> list[str]:
        lost = {"top_k", "min_p", "repeat_penalty"} if self._kinds[request.model] == "ollama" else set()
        return list(request.options.model_dump(include=lost, exclude_defaults=True))

    def _may_think(self, info: ModelInfo) -> bool:
        return info.thinking or self._kinds[info.name] != "ollama"  # Only Ollama's "no" is sure.

    def _body(self, request: Request, info: ModelInfo, quirks: Quirks) -> wire.Json:
        options, kind = request.options, self._kinds[request.model]
        body: wire.Json = {
            **options.extra,
            "model": request.model,
            "messages": [_message(message, kind) for message in request.messages],
            "stream": True,
            "stream_options": {"include_usage": True},
            **options.model_dump(exclude={"num_ctx", "num_predict", "think", "extra"}),
            "repetition_penalty": options.repeat_penalty,
            **(_thinking_switches(request, kind) if self._may_think(info) else {}),
        }
        if limit := options.num_predict:  # Only the server knows its room, and some refuse a limit beyond it.
            body["max_completion_tokens" if "max_tokens" in quirks.refused else "max_tokens"] = limit
        if request.prefill and kind == "vllm":  # The others go on with a last message of their own accord.
            body |= {"continue_final_message": True, "add_generation_prompt": False}
        body |= asking_odds(request)
        if request.stop:
            body["stop"] = list(request.stop)
        if request.tools:
            body["tools"] = tool_specs(request, ollama=kind == "ollama")
            if kind == "llama.cpp":  # Unless told, its grammar may allow only one call.
                body["parallel_tool_calls"] = True
        elif request.format is not None:
            schema = {"name": "reply", "schema": request.format}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return quirks.without_refused(body)

    def _take(self, line: str, draft: Draft) -> None:
        if not line or line.startswith((":", "event:", "id:", "retry:")):
            return
        if line.startswith("error:"):
            raise self._transport.failure(wire.decode(line.removeprefix("error:")))
        data = line.removeprefix("data:").strip()
        if data == "[DONE]":
            draft.finish = draft.finish or ("stop" if draft.first_token else None)
            return
        chunk = self._chunk(data)
        usage = wire.mapping(chunk.get("usage"))
        draft.prompt_tokens = wire.count(usage.get("prompt_tokens")) or draft.prompt_tokens
        draft.output_tokens = wire.count(usage.get("completion_tokens")) or draft.output_tokens
        if wire.count(wire.at(usage, "completion_tokens_details", "reasoning_tokens")):
            draft.hidden_thinking = True
        if timings := wire.mapping(chunk.get("timings")):
            draft.timings = {ours: wire.count(timings.get(theirs)) / 1e3 for theirs, ours in _TIMINGS.items()}
        cached = timings.get("cache_n", wire.at(usage, "prompt_tokens_details", "cached_tokens"))
        if cached is not None:
            draft.cached_tokens = wire.count(cached)
        for choice in wire.mappings(chunk.get("choices"))[:1]:
            _take_choice(choice, draft, self.url)

    def _unfinished(self, request: Request, draft: Draft) -> Exception:
        # Some servers meet an overlong prompt with an empty 200.
        if not draft.first_token and estimate_tokens(prompt_text(request)) > request.options.num_ctx:
            return overflow("the server sent an empty reply", self.url)
        return super()._unfinished(request, draft)

    async def _was_cut(self, request: Request, info: ModelInfo, read: int) -> bool:
        # This API cannot forbid cutting. The signs are fewer tokens than words, or a window filled exactly.
        text = prompt_text(request)
        if not read or max(read, guess := estimate_tokens(text)) < _SMALLEST_WINDOW:
            return False
        if _SMALLEST_WINDOW <= read < len(text.split()):
            return True
        # Ollama drops whole messages, which may leave far less than a window.
        is_ollama = self._kinds[request.model] == "ollama"
        window = await ollama_window(self._transport, request.model) if is_ollama else 0
        return read == window or (0 < window < guess and read < _LEAST_SHARE * guess)


def _thinking_switches(request: Request, kind: Kind) -> wire.Json:
    """Each server heeds its own switch, and most pass over the others in silence."""
    think, levels_only = request.options.think, cannot_stop_thinking(request)
    effort = "medium" if think else "low" if levels_only else "none"
    if kind == "openrouter":
        return {"reasoning": {"effort": effort}}
    switches: wire.Json = {"chat_template_kwargs": {"enable_thinking": think}}
    # These two hand a level on to the chat template, where it would change the model's usual way of thinking.
    if not (think and kind in ("llama.cpp", "vllm")):
        switches["reasoning_effort"] = effort
    return switches


def _take_choice(choice: wire.Json, draft: Draft, url: str) -> None:
    delta = wire.mapping(choice.get("delta") or choice.get("message"))
    draft.add_text(wire.string(delta.get("reasoning") or delta.get("reasoning_content")), thinking=True)
    draft.add_text(wire.string(delta.get("content")))
    draft.add_odds(wire.at(choice, "logprobs", "content"))
    for call in wire.mappings(delta.get("tool_calls")):
        draft.add_call(call, wire.count(call.get("index")))
    if (reason := choice.get("finish_reason")) in ("abort", "error"):
        raise PassingError(f"The server at {url} gave up midway (finish reason: {reason}).", SEE_LOG)
    if reason:
        draft.finish = "length" if reason in _CUT_OFF else "stop"


def _message(message: Message, kind: str) -> wire.Json:
    sent: wire.Json = {"role": message.role, "content": message.content}
    if message.role == "tool":
        sent["tool_call_id"] = message.tool_call_id or message.tool_name
        if kind == "llama.cpp":  # Some chat templates show a result as if the user had typed it.
            sent["content"] = f"Result of {message.tool_name or 'the call'}: {message.content}"
    if message.tool_calls:
        sent["tool_calls"] = [
            {
                "id": call.id or call.name,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(wire.mapping(call.arguments))},
            }
            for call in message.tool_calls
        ]
    return sent
