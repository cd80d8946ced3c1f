"""Which key a server is sent. A key belongs to the host that the user gave it for."""

import os
from urllib.parse import urlsplit

from core.basics.errors import InputError
from core.model.hosts import is_loopback, is_openai, normalise_host

_OWNERS = {"GEMENTO_API_KEY": "GEMENTO_API_KEY_HOST", "OPENAI_API_KEY": "OPENAI_BASE_URL"}
"""Each variable that holds a key, and the one that may name its only host."""
_OPENAI = "https://api.openai.com"
_SHORTEST_SECRET = 6
"""A stand-in such as `x` or `none` is also a part of ordinary words."""


def api_key(url: str, *, named: bool) -> str:
    """`named`: the user chose this host, and it did not come with a recipe."""
    for name in _OWNERS:
        if (key := os.environ.get(name, "").strip()) and _belongs(name, url, named):
            if not (key.isascii() and key.isprintable()):
                raise InputError(f"{name} holds characters that a key cannot have.", "Copy the key again.")
            return key
    return ""


def without_keys(text: str) -> str:
    for name in _OWNERS:
        if len(key := os.environ.get(name, "").strip()) >= _SHORTEST_SECRET:
            text = text.replace(key, "[key]")
    return text


def same_server(one: str, other: str) -> bool:
    return _origin(one) == _origin(other)


def _belongs(name: str, url: str, named: bool) -> bool:
    if owner := os.environ.get(_OWNERS[name], "").strip():
        try:
            return same_server(url, owner)
        except InputError as error:
            if name == "OPENAI_API_KEY":  # Set for other programs, which may take forms that we do not.
                return False
            raise InputError(f"{_OWNERS[name]}: {error.cause}", error.hint) from None
    if name == "GEMENTO_API_KEY":
        return named
    # Many shells always export OpenAI's key, so it leaves this machine for OpenAI alone.
    return same_server(url, _OPENAI) or (named and is_loopback(url) and is_openai(url))


def _origin(host: str) -> tuple[str, str | None, int]:
    parts = urlsplit(normalise_host(host))
    name = "127.0.0.1" if parts.hostname == "localhost" else parts.hostname
    return parts.scheme, name, parts.port or (443 if parts.scheme == "https" else 80)
