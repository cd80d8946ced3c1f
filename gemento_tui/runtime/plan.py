"""What set-up would have to download. Planning downloads nothing."""

import os
import re
from dataclasses import dataclass

import httpx
import psutil

from core.basics.errors import InputError
from core.model import wire
from core.model.hosts import is_openai
from core.model.transport import client_options
from core.text.strings import suggest
from gemento_tui.runtime import local
from gemento_tui.runtime.runtime import Runtime, SetupNeededError, choose_model

OLLAMA_BYTES = 60_000_000
"""conda-forge's CPU build of Ollama 0.24 for Linux, with its libraries and its installer."""
_LIBRARY_NAME = re.compile(r"(?:([\w-]+)/)?(\w[\w.-]*)(?::(\w[\w.-]*))?", re.ASCII)
_LIBRARY_SECONDS = 6


@dataclass(frozen=True)
class Pull:
    """A model from Ollama's library."""

    name: str
    size: int | None


@dataclass(frozen=True)
class Import:
    """A model made from safetensors on Hugging Face."""

    name: str
    repository: str
    size: int
    quantisation: str


IMPORTS = {
    model.name: model
    for model in (
        Import("smollm2:135m", "HuggingFaceTB/SmolLM2-135M-Instruct", 271_000_000, "q8_0"),
        Import("smollm2:360m", "HuggingFaceTB/SmolLM2-360M-Instruct", 726_000_000, "q8_0"),
        Import("smollm2:1.7b", "HuggingFaceTB/SmolLM2-1.7B-Instruct", 3_425_000_000, "q4_K_M"),
    )
}


@dataclass(frozen=True)
class SetupPlan:
    """False when nothing is missing. With both a pull and an import, the import is the fallback."""

    install_ollama: bool = False
    pull: Pull | None = None
    import_: Import | None = None

    def __bool__(self) -> bool:
        return bool(self.install_ollama or self.pull or self.import_)

    def describe(self) -> str:
        lines = []
        if self.install_ollama:
            size = readable(OLLAMA_BYTES)
            lines.append(f"Install a private Ollama from conda-forge (about {size}) in {local.folder()}.")
        if self.pull:
            size = readable(self.pull.size) if self.pull.size else "size unknown"
            lines.append(f"Pull the model {self.pull.name} ({size}).")
        if self.import_:
            why = "If that fails," if self.pull else "Ollama's library is out of reach, so"
            lines.append(
                f"{why} download {self.import_.repository} from Hugging Face"
                f" ({readable(self.import_.size)}) and import it as {self.import_.name}."
            )
        return "\n".join(lines) or "Nothing is missing."


def readable(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


async def plan_setup(runtime: Runtime) -> SetupPlan:
    wanted = runtime.settings.model
    try:
        host = await runtime.host()
    except SetupNeededError:
        return await _plan_model(wanted, install_ollama=True)
    installed = await runtime.installed()
    if await runtime.has(wanted) if wanted else choose_model(installed):
        return SetupPlan()
    if not is_openai(host):
        return await _plan_model(wanted, install_ollama=False)
    raise InputError(
        f"The server at {host} lists no model{f' named {wanted}' if wanted else ''},"
        " and set-up cannot add one to an OpenAI-compatible server.",
        suggest(wanted or "", installed) or "Load a model on the server, or name one with --model.",
    )


def default_model() -> str:
    """The best of the studies' models that this machine's memory holds."""
    gigabytes = psutil.virtual_memory().total / 1e9
    return "gemma4:e4b" if gigabytes >= 15 else "gemma4:e2b" if gigabytes >= 11 else "qwen3.5:2b"


async def _plan_model(wanted: str | None, *, install_ollama: bool) -> SetupPlan:
    name = wanted or default_model()
    fallback = IMPORTS.get((wanted or "smollm2:1.7b").lower())
    size = await _library_size(name)
    if size == 0 and not fallback:
        raise InputError(f"Ollama's library has no model '{name}'.", "See the names at ollama.com/library.")
    # With no fallback the pull is tried anyway: the server may reach what this process cannot.
    return SetupPlan(install_ollama, Pull(name, size) if size or not fallback else None, fallback)


async def _library_size(name: str) -> int | None:
    """The download's size, 0 if the library has no such model, or None if it cannot be asked."""
    if not (parts := _LIBRARY_NAME.fullmatch(name)):
        return None
    library = os.environ.get("GEMENTO_LIBRARY_URL") or "https://registry.ollama.ai"
    url = f"{library}/v2/{parts[1] or 'library'}/{parts[2]}/manifests/{parts[3] or 'latest'}"
    # The headers are replaced so that the user's key stays with the user's server.
    accept = {"Accept": "application/vnd.docker.distribution.manifest.v2+json"}
    options: wire.Json = client_options(library) | {"headers": accept, "timeout": _LIBRARY_SECONDS}
    try:
        async with httpx.AsyncClient(follow_redirects=True, **options) as client:
            response = await client.get(url)
    except httpx.HTTPError:
        return None
    if response.status_code == 404 and "MANIFEST_UNKNOWN" in response.text:
        return 0
    layers = wire.items(wire.mapping(wire.decode(response.text)).get("layers"))
    return sum(wire.count(wire.mapping(layer).get("size")) for layer in layers) or None
