"""The client for a host."""

from core.model.base import Model
from core.model.hosts import is_openai, normalise_host

__all__ = ["connect", "normalise_host"]


def connect(host: str, *, named: bool = True) -> Model:
    """Nothing is sent yet. A host that the user has not `named` gets only a key that is bound to it."""
    # Imported here because httpx is slow to load, and many commands call no model.
    from core.model.ollama import Ollama
    from core.model.openai import OpenAI

    url = normalise_host(host)
    return (OpenAI if is_openai(url) else Ollama)(url, named=named)
