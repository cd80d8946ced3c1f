"""Ollama's own API.

The `ollama` library cannot send `truncate` or `shift`, prunes tool schemas and splits lines at U+0085,
so calls are made directly. Set-up uses the library to pull and import models.
"""

from core.model import wire
from core.model.base import Embeddings, Message, ModelInfo, Request
from core.model.draft import Draft, asking_odds
from core.model.faults import PassingError
from core.model.quirks import Quirks, cannot_stop_thinking
from core.model.streaming import StreamingModel, prompt_text
from core.model.tool_specs import tool_specs

_TIMINGS = {
    "load_duration": "load_seconds",
    "prompt_eval_duration": "read_seconds",
    "eval_duration": "write_seconds",
}


def same_model(one: str, other: str) -> bool:
    return _short_name(one) == _short_name(other)


def _short_name(model: str) -> str:
    return model.lower().removeprefix("registry.ollama.ai/").removeprefix("library/").removesuffix(":latest")


def model_info(model: str, shown: wire.Json) -> ModelInfo:
    """Read an answer of /api/show."""
    capabilities = wire.items(shown.get("capabilities"))
    facts = wire.mapping(shown.get("model_info"))
    lengths = (wire.count(value) for key, value in facts.items() if key.endswith(".context_length"))
    return ModelInfo(
        name=model,
        tools="tools" in capabilities,
        thinking="thinking" in capabilities,
        context=max(lengths, default=0) or None,
    )


class Ollama(StreamingModel):
    chat_path = "/api/chat"

    async def _listed(self) -> dict[str, bool]:
        return {name_of(entry): _embeds(entry) for entry in await self._entries() if not is_remote(entry)}

    async def _embed(self, body: wire.Json, *, truncate: bool) -> Embeddings:
        found = await self._post("/api/embed", body | {"truncate": truncate})
        vectors = list(map(wire.items, wire.items(found.get("embeddings"))))
        return Embeddings(vectors, wire.count(found.get("prompt_eval_count")))

    async def _entries(self) -> list[wire.Json]:
        return wire.mappings((await self._transport.ask_patiently(f"{self.url}/api/tags")).get("models"))

    async def _describe(self, model: str) -> ModelInfo:
        shown = await self._transport.ask_patiently(f"{self.url}/api/show", {"model": model})
        digest = entry_of(model, await self._entries()).get("digest")
        return model_info(model, shown).replace(digest=wire.string(digest))

    async def _loading(self, request: Request) -> bool:
        try:
            running = (await self._transport.ask(f"{self.url}/api/ps")).get("models")
        except PassingError:
            return False
        return running is not None and not entry_of(request.model, wire.mappings(running))

    def _body(self, request: Request, info: ModelInfo, quirks: Quirks) -> wire.Json:
        options, think = request.options, request.options.think
        # No word is under a token, so this is all the room. Versions without `shift` would write on past it.
        limit = options.num_predict or max(options.num_ctx - len(prompt_text(request).split()), 1)
        body: wire.Json = {
            "model": request.model,
            "messages": [_message(message) for message in request.messages],
            "options": options.extra
            | options.model_dump(exclude={"think", "extra"})
            | {"num_predict": limit},
            "stream": True,
            # Without these, Ollama silently drops the start of a prompt that does not fit.
            "truncate": False,
            "shift": False,
        }
        if info.thinking:
            body["think"] = ("medium" if think else "low") if cannot_stop_thinking(request) else think
        body |= asking_odds(request)
        if request.stop:
            body["options"]["stop"] = list(request.stop)
        if request.tools:
            body["tools"] = tool_specs(request, ollama=True)
        elif request.format is not None:
            body["format"] = request.format
        return quirks.without_refused(body)

    def _take(self, line: str, draft: Draft) -> None:
        if not line:
            return
        chunk = self._chunk(line)
        message = wire.mapping(chunk.get("message"))
        draft.add_text(wire.string(message.get("thinking")), thinking=True)
        draft.add_text(wire.string(message.get("content")))
        draft.add_odds(chunk.get("logprobs"))
        for call in wire.mappings(message.get("tool_calls")):
            draft.add_call(call)
        if chunk.get("done"):
            draft.finish = "length" if chunk.get("done_reason") == "length" else "stop"
            draft.prompt_tokens = wire.count(chunk.get("prompt_eval_count"))
            draft.output_tokens = wire.count(chunk.get("eval_count"))
            draft.timings = {
                ours: wire.count(chunk[theirs]) / 1e9 for theirs, ours in _TIMINGS.items() if theirs in chunk
            }

    async def _was_cut(self, request: Request, info: ModelInfo, read: int) -> bool:
        # Versions that predate `truncate` fill the window exactly.
        return read == min(request.options.num_ctx, info.context or request.options.num_ctx)


def name_of(entry: wire.Json) -> str:
    return wire.string(entry.get("name") or entry.get("model"))


def entry_of(model: str, entries: list[wire.Json]) -> wire.Json:
    return next((entry for entry in entries if same_model(name_of(entry), model)), {})


def is_remote(entry: wire.Json) -> bool:
    """A cloud model keeps this mark when it is copied under a local name."""
    return bool(entry.get("remote_host") or entry.get("remote_model"))


def _embeds(entry: wire.Json) -> bool:
    return "embed" in name_of(entry).lower() or "bert" in wire.string(wire.at(entry, "details", "family"))


def _message(message: Message) -> wire.Json:
    sent = message.model_dump(exclude_defaults=True, exclude={"tool_calls"})
    if message.tool_calls:
        # Ollama rejects a history in which a call's arguments are not an object.
        sent["tool_calls"] = [
            {"id": call.id, "function": {"name": call.name, "arguments": wire.mapping(call.arguments)}}
            for call in message.tool_calls
        ]
    return sent
