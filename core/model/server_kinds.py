"""Which server is behind a /v1 host and what its model can do, of which the API itself says little."""

import re
from contextlib import suppress
from typing import Any, Literal
from urllib.parse import quote, urlencode, urlsplit

from core.basics.errors import RunError
from core.model import wire
from core.model.base import ModelInfo
from core.model.ollama import entry_of, is_remote, model_info, name_of, same_model
from core.model.transport import Transport

Kind = Literal["ollama", "llama.cpp", "vllm", "openrouter", "other"]


async def identify(transport: Transport, model: str, entries: list[wire.Json]) -> tuple[Kind, ModelInfo]:
    """`entries` are those of the server's /v1/models."""
    root = transport.url.removesuffix("/v1")
    # llama.cpp serves its one model under any name.
    only = entries[0] if len(entries) == 1 and entries[0].get("owned_by") == "llamacpp" else {}
    entry = next((entry for entry in entries if same_model(wire.string(entry.get("id")), model)), only)
    owner = entry.get("owned_by")
    if owner == "library":
        shown = await transport.ask_patiently(f"{root}/api/show", {"model": model})
        return "ollama", model_info(model, shown)
    # Ollama gives a model's namespace as its owner. So do some hosted services, which lack its own API.
    if [owner] == wire.string(entry.get("id")).split("/")[-2:-1]:
        shown = wire.mapping(await _ask(transport, "/api/show", {"model": model}))
        if "capabilities" in shown or "model_info" in shown:
            return "ollama", model_info(model, shown)
    info = _listed(model, entry)
    if owner == "llamacpp":
        query = f"?{urlencode({'model': model})}" if len(entries) > 1 else ""
        return "llama.cpp", _from_template(info, wire.mapping(await _ask(transport, f"/props{query}")))
    if "supported_parameters" in entry or urlsplit(root).hostname == "openrouter.ai":
        return "openrouter", info
    if owner == "organization_owner":  # LM Studio, which may load a model with a small part of its window.
        window = wire.at(await _ask(transport, f"/api/v0/models/{quote(model)}"), "loaded_context_length")
        return "other", info.replace(context=wire.count(window) or None)
    return "vllm" if owner == "vllm" else "other", info


async def cloud_models(transport: Transport, entries: list[wire.Json]) -> set[str]:
    """Those of an Ollama that run elsewhere, which only its own API tells."""
    if not any(entry.get("owned_by") == "library" for entry in entries):
        return set()
    listed = wire.mappings(wire.at(await _ask(transport, "/api/tags"), "models"))
    return {name_of(entry) for entry in listed if is_remote(entry)}


async def ollama_window(transport: Transport, model: str) -> int:
    """The context that Ollama has loaded the model with, or 0."""
    loaded = wire.mappings(wire.at(await _ask(transport, "/api/ps"), "models"))
    return wire.count(entry_of(model, loaded).get("context_length"))


async def llama_slots(transport: Transport, model: str) -> list[wire.Json]:
    """What llama.cpp is working on, for whichever program, with a count of the tokens done."""
    return wire.mappings(await _ask(transport, f"/slots?{urlencode({'model': model})}"))


def _listed(model: str, entry: wire.Json) -> ModelInfo:
    features = wire.items(entry.get("capabilities")) + wire.items(entry.get("supported_parameters"))
    trained = wire.at(entry, "meta", "n_ctx_train")
    return ModelInfo(
        name=model,
        # vLLM, LM Studio and OpenAI list no features, and take tools or refuse them aloud.
        tools="tools" in features or "tool_use" in features if features else bool(entry),
        thinking="reasoning" in features,
        context=wire.count(entry.get("max_model_len") or entry.get("context_length") or trained) or None,
    )


def _from_template(info: ModelInfo, props: wire.Json) -> ModelInfo:
    """llama.cpp takes tools for any model, but only a chat template that names them shows them to it."""
    template = wire.string(props.get("chat_template")) + wire.string(props.get("chat_template_tool_use"))
    can = wire.mapping(props.get("chat_template_caps"))
    window = wire.count(wire.at(props, "default_generation_settings", "n_ctx"))
    return info.replace(
        context=window or info.context,
        tools=bool(can.get("supports_tools") or re.search(r"\btools\b", template) or not (template or can)),
        thinking=bool(re.search("enable_thinking|reasoning_effort|<think>", template)),
    )


async def _ask(transport: Transport, path: str, body: wire.Json | None = None) -> Any:
    """A gateway may meet a path outside /v1 with any error."""
    with suppress(RunError):
        return await transport.ask_for_any(transport.url.removesuffix("/v1") + path, body)
    return None
