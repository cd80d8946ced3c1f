"""The OpenAI-compatible API of llama.cpp, LM Studio, vLLM, Ollama and hosted services."""

import json
import re
from contextlib import suppress

from core.basics.errors import ServerError
from core.model import wire
from core.model.base import Message, ModelInfo, Reply, Request
from core.model.draft import ODDS, Draft
from core.model.faults import RefusedError, overflow
from core.model.ollama import model_info, same_model, thinking_plan
from core.model.streaming import StreamingModel, prompt_text, tool_specs
from core.protocols.events import Emit
from core.text.strings import estimate_tokens

# Fields that only some servers accept. One that a server rejects by name is not sent to it again.
_OPTIONAL = re.compile(
    r"\b(top_k|min_p|repeat_penalty|repetition_penalty|seed|stream_options|chat_template_kwargs"
    r"|reasoning_effort|max_tokens|response_format|logprobs|top_logprobs)\b"
)
_SMALLEST_WINDOW = 1024


class OpenAI(StreamingModel):
    chat_path = "/chat/completions"

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self._rejected: set[str] = set()
        self._ollama = ""

    async def installed(self) -> list[str]:
        names = (wire.string(entry.get("id")) for entry in await self._entries())
        return [name for name in names if name and "embed" not in name.lower()]

    async def _entries(self) -> list[wire.Json]:
        listing = await self._transport.ask_patiently(f"{self.url}/models")
        return [wire.mapping(entry) for entry in wire.items(listing.get("data"))]

    async def _describe(self, model: str) -> ModelInfo:
        entries = await self._entries()
        entry = next((entry for entry in entries if same_model(wire.string(entry.get("id")), model)), {})
        if entry.get("owned_by") == "library":
            # This is Ollama, which tells more through its own API.
            self._ollama = self.url.removesuffix("/v1")
            show = f"{self._ollama}/api/show"
            return model_info(model, await self._transport.ask_patiently(show, {"model": model}))
        features = wire.items(entry.get("capabilities")) + wire.items(entry.get("supported_parameters"))
        trained = wire.mapping(entry.get("meta")).get("n_ctx_train")
        return ModelInfo(
            name=model,
            tools="tools" in features or "tool_use" in features,
            context=wire.count(entry.get("max_model_len") or entry.get("context_length") or trained) or None,
        )

    async def _try(self, request: Request, info: ModelInfo, emit: Emit) -> Reply:
        while True:
            known = set(self._rejected)
            try:
                return await super()._try(request, info, emit)
            except RefusedError as error:
                self._rejected.update(_OPTIONAL.findall(error.cause))
                if self._rejected == known:
                    raise

    def _body(self, request: Request, info: ModelInfo) -> wire.Json:
        options = request.options
        think, tokens = thinking_plan(request, info)
        body: wire.Json = {
            "model": request.model,
            "messages": [_message(message) for message in request.messages],
            "stream": True,
            "stream_options": {"include_usage": True},
            "max_completion_tokens" if "max_tokens" in self._rejected else "max_tokens": tokens,
            **options.model_dump(exclude={"num_ctx", "num_predict", "think"}),
            "repetition_penalty": options.repeat_penalty,
            "chat_template_kwargs": {"enable_thinking": options.think},
        }
        if info.thinking:
            body["reasoning_effort"] = (
                {True: "medium", False: "none"}[think] if isinstance(think, bool) else think
            )
        if request.odds and not self._rejected & {"logprobs", "top_logprobs"}:
            body |= {"logprobs": True, "top_logprobs": ODDS}
        if request.tools:
            body["tools"] = tool_specs(request)
        elif request.format is not None:
            schema = {"name": "reply", "schema": request.format}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return {key: value for key, value in body.items() if key not in self._rejected}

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
        for choice in wire.items(chunk.get("choices"))[:1]:
            _take_choice(wire.mapping(choice), draft)

    def _unfinished(self, request: Request, draft: Draft) -> Exception:
        # Some servers meet an overlong prompt with an empty 200.
        if not draft.first_token and estimate_tokens(prompt_text(request)) > request.options.num_ctx:
            return overflow("the server sent an empty reply", self.url)
        return super()._unfinished(request, draft)

    async def _was_cut(self, request: Request, info: ModelInfo, read: int) -> bool:
        # This API cannot forbid cutting. The signs are fewer tokens than words, or a window filled exactly.
        if read < _SMALLEST_WINDOW:
            return False
        return read < len(prompt_text(request).split()) or read in await self._windows(request.model)

    async def _windows(self, model: str) -> list[int]:
        """The context that Ollama has loaded the model with. Other servers do not tell."""
        if self._ollama:
            with suppress(ServerError):
                running = wire.items((await self._transport.ask(f"{self._ollama}/api/ps")).get("models"))
                return [
                    wire.count(entry.get("context_length"))
                    for entry in map(wire.mapping, running)
                    if same_model(wire.string(entry.get("name")), model)
                ]
        return []


def _take_choice(choice: wire.Json, draft: Draft) -> None:
    delta = wire.mapping(choice.get("delta") or choice.get("message"))
    draft.add_text(wire.string(delta.get("reasoning") or delta.get("reasoning_content")), thinking=True)
    draft.add_text(wire.string(delta.get("content")))
    draft.add_odds(wire.mapping(choice.get("logprobs")).get("content"))
    for call in map(wire.mapping, wire.items(delta.get("tool_calls"))):
        index = wire.count(call.get("index"))
        # Servers that send whole calls may give every one the index 0, or none.
        taken = draft.calls.get(index)
        if taken and wire.mapping(call.get("function")).get("name") and call.get("id") != taken.id:
            index = max(draft.calls) + 1
        draft.add_call(index, call)
    if reason := choice.get("finish_reason"):
        draft.finish = "length" if reason in ("length", "content_filter") else "stop"


def _message(message: Message) -> wire.Json:
    sent: wire.Json = {"role": message.role, "content": message.content}
    if message.role == "tool":
        sent["tool_call_id"] = message.tool_call_id or message.tool_name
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
