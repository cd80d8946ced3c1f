"""Which server is behind a /v1 host and what its model can do, of which the API itself says little."""

import re
from contextlib import suppress
from typing import Literal
from urllib.parse import quote, urlencode, urlsplit

from core.basics.errors import RunError
from core.model import wire
from core.model.base import ModelInfo
from core.model.ollama import model_info, same_model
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
        return "ollama", model_info(
            model, await transport.ask_patiently(f"{root}/api/show", {"model": model})
        )
    # Ollama gives a model's namespace as its owner. So do some hosted services, which lack its own API.
    if [owner] == wire.string(entry.get("id")).split("/")[-2:-1]:
        shown = await _ask(transport, f"{root}/api/show", {"model": model})
        if "capabilities" in shown or "model_info" in shown:
            return "ollama", model_info(model, shown)
    info = _listed(model, entry)
    if owner == "llamacpp":
        return "llama.cpp", _from_template(info, await _props(transport, root, model, len(entries)))
    if "supported_parameters" in entry or urlsplit(root).hostname == "openrouter.ai":
        return "openrouter", info
    if owner == "organization_owner":  # LM Studio, which may load a model with a small part of its window.
        loaded = await _ask(transport, f"{root}/api/v0/models/{quote(model)}")
        return "other", info.replace(context=wire.count(loaded.get("loaded_context_length")) or None)
    return "vllm" if owner == "vllm" else "other", info


async def cloud_models(transport: Transport, entries: list[wire.Json]) -> set[str]:
    """Those of an Ollama that run elsewhere, which only its own API tells."""
    if not any(entry.get("owned_by") == "library" for entry in entries):
        return set()
    tags = await _ask(transport, f"{transport.url.removesuffix('/v1')}/api/tags")
    listed = map(wire.mapping, wire.items(tags.get("models")))
    return {wire.string(entry.get("name")) for entry in listed if entry.get("remote_host")}


async def llama_slots(transport: Transport, model: str) -> list[object]:
    """What llama.cpp is working on, for whichever program, with a count of the tokens done."""
    with suppress(RunError):
        root = transport.url.removesuffix("/v1")
        return wire.items(await transport.ask_for_any(f"{root}/slots?{urlencode({'model': model})}"))
    return []


def _listed(model: str, entry: wire.Json) -> ModelInfo:
    features = wire.items(entry.get("capabilities")) + wire.items(entry.get("supported_parameters"))
    trained = wire.mapping(entry.get("meta")).get("n_ctx_train")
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
    window = wire.count(wire.mapping(props.get("default_generation_settings")).get("n_ctx"))
    return info.replace(
        context=window or info.context,
        tools=bool(can.get("supports_tools") or re.search(r"\btools\b", template) or not (template or can)),
        thinking=bool(re.search("enable_thinking|reasoning_effort|<think>", template)),
    )


async def _props(transport: Transport, root: str, model: str, models: int) -> wire.Json:
    return await _ask(transport, f"{root}/props" + (f"?{urlencode({'model': model})}" if models > 1 else ""))


async def _ask(transport: Transport, url: str, body: wire.Json | None = None) -> wire.Json:
    """A gateway may meet a path outside /v1 with any error."""
    with suppress(RunError):
        return await transport.ask(url, body)
    return {}
