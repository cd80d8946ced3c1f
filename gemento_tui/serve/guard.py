"""Who may use the server: checks on the address that it binds, and on each request's headers."""

import os
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from core.basics.errors import InputError
from core.model.hosts import is_loopback
from gemento_tui.serve.errors import ApiError

KEY_VARIABLE = "GEMENTO_SERVE_KEY"
# What a container calls this machine. Nobody can own a name under .internal, so no web page comes from one.
_FROM_CONTAINERS = {"host.docker.internal", "gateway.docker.internal", "host.containers.internal"}


@dataclass(frozen=True)
class Access:
    key: str = ""
    local: bool = True
    """It listens on loopback alone."""
    origins: tuple[str, ...] = ()

    def refusal(self, headers: Headers) -> ApiError | None:
        # A page can point its own domain at 127.0.0.1, but the browser still sends that domain as Host.
        host = headers.get("host", "").lower()
        if self.local and not (_is_local(host) or re.sub(r":\d+\Z", "", host) in _FROM_CONTAINERS):
            message = "The Host header must be localhost, a loopback address or host.docker.internal."
            return ApiError(403, message, "host_not_allowed")
        if "origin" in headers and headers["origin"] not in self.origins:
            message = "Web pages may not use this server. To let one, start it with --allow-origin."
            return ApiError(403, message, "origin_not_allowed")
        scheme, _, given = headers.get("authorization", "").partition(" ")
        matches = secrets.compare_digest(given.strip().encode(), self.key.encode())
        if self.key and not (scheme.lower() == "bearer" and matches):
            message = f"Send the key from {KEY_VARIABLE}, as `Authorization: Bearer KEY`."
            return ApiError(401, message, "invalid_api_key", headers={"WWW-Authenticate": "Bearer"})
        return None


def access_for(bind: str, origins: tuple[str, ...] = ()) -> Access:
    key, local = os.environ.get(KEY_VARIABLE, "").strip(), _is_local(netloc(bind))
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{KEY_VARIABLE} holds characters that a header cannot have.", "Use plain ASCII.")
    if not (key or local):
        raise InputError(
            f"--bind '{bind}' is not a loopback address, so it needs a key.",
            f"Set {KEY_VARIABLE} to a long random text, and give it to each client as its API key.",
        )
    if bad := [origin for origin in origins if "://" not in origin or "*" in origin]:
        raise InputError(f"'{bad[0]}' is not an origin.", "Name each in full, as in http://localhost:3000.")
    return Access(key, local, tuple(origin.rstrip("/") for origin in origins))


def netloc(address: str) -> str:
    return f"[{address}]" if ":" in address else address


def _is_local(host: str) -> bool:
    with suppress(ValueError):
        return "@" not in host and is_loopback(f"http://{host}")
    return False


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._access.refusal(Headers(scope=scope))
        await (refusal.response(scope["path"]) if refusal else self._app)(scope, receive, send)
