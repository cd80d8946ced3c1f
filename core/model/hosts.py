"""Server addresses, in every form that `OLLAMA_HOST` takes."""

import ipaddress
import re
from urllib.parse import urlsplit

from core.basics.errors import InputError
from core.text.strings import shorten

OLLAMA_PORT = 11434
_FORMS = (
    "Write it like localhost:11434, http://HOST:PORT or, for an OpenAI-compatible server, https://HOST/v1."
)
# A server listens on "every address"; a client reaches it on loopback.
_LISTENING = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}
_NAME = re.compile(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?", re.ASCII)
_PUBLIC = re.compile(r".+\.(?!(lan|local|localhost|localdomain|internal|home|arpa)$)[a-z]+")
_OPENAI_PATH = re.compile(r"/(v\d+[a-z]*\d*|openai)(/|$)")
_ENDPOINT = re.compile(r"/(chat/completions|api/(chat|generate|tags))$")


def normalise_host(host: str) -> str:
    """The one URL that stands for a host, with no slash at its end."""
    text = host.strip().strip("\"'")
    if re.search("[@?#]", text):
        # The host is not quoted, as it may hold a secret.
        raise InputError(
            "A host cannot hold a user name, password or query, since hosts are stored with each session.",
            "Put the key in the environment variable GEMENTO_API_KEY.",
        )
    try:
        return _url(text)
    except ValueError as error:
        raise InputError(f"'{shorten(host, 80)}' is not a server address.", _FORMS) from error


def is_openai(url: str) -> bool:
    """Its path has a part such as `v1`, `v1beta` or `openai`, which Ollama's own API never has."""
    path = urlsplit(url).path
    return bool(_OPENAI_PATH.search(path)) and not path.endswith("/ollama")


def is_loopback(url: str) -> bool:
    name = urlsplit(url).hostname or ""
    address = _address(name)
    return address.is_loopback if address else name == "localhost" or name.endswith(".localhost")


def _url(text: str) -> str:
    if not text or " " in text or not text.isprintable():
        raise ValueError(text)
    bare = "://" not in text
    if ":" in text and _address(text):
        text = f"[{text}]"
    parts = urlsplit(f"http://{text}" if bare else text)
    name = (parts.hostname or "").encode("idna").decode()
    name = _LISTENING.get(name, name)
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.port == 0:
        raise ValueError(text)
    if not _address(name) and (not _NAME.fullmatch(name) or name.replace(".", "").isdigit()):
        raise ValueError(text)
    path, scheme = _ENDPOINT.sub("", parts.path.rstrip("/")), parts.scheme
    hosted = name == "ollama.com" or (_PUBLIC.fullmatch(name) and _OPENAI_PATH.search(path))
    if bare and (parts.port == 443 or (hosted and not parts.port)):
        scheme, bare = "https", False
    origin = f"{scheme}://[{name}]" if ":" in name else f"{scheme}://{name}"
    # Someone who writes http://localhost means Ollama's port, not 80.
    port = parts.port or (OLLAMA_PORT if bare or (scheme == "http" and is_loopback(origin)) else None)
    if name == "ollama.com" or port == OLLAMA_PORT:  # As Ollama's documentation writes its address.
        path = path.removesuffix("/api")
    return f"{origin}:{port}{path}" if port else origin + path


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None
