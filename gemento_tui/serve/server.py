"""The routes, and uvicorn around them."""

import signal
import socket
from types import FrameType

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from core.basics.errors import GementoError, InputError
from gemento_tui.serve.dialects.base import Dialect
from gemento_tui.serve.dialects.completions import ChatCompletion, TextCompletion
from gemento_tui.serve.dialects.ollama import OllamaChat, OllamaGenerate
from gemento_tui.serve.dialects.responses import Responses
from gemento_tui.serve.endpoint import Endpoint, Log
from gemento_tui.serve.errors import ApiError, as_api_error
from gemento_tui.serve.guard import Access, Guard, netloc
from gemento_tui.serve.models import model_routes
from gemento_tui.serve.runs import Runs

_BACKLOG = 2048
_GOODBYE_SECONDS = 3
# Longer than clients keep an idle connection, so that none sends on one that is being closed.
_IDLE_SECONDS = 120
_DIALECTS: dict[str, type[Dialect]] = {
    "/v1/chat/completions": ChatCompletion,
    "/v1/completions": TextCompletion,
    "/v1/responses": Responses,
    "/api/chat": OllamaChat,
    "/api/generate": OllamaGenerate,
}


def build_app(runs: Runs, access: Access, log: Log) -> Starlette:
    async def failed(request: Request, error: Exception) -> Response:
        return as_api_error(error).response(request.url.path)

    # A browser asks leave without the key, so the origins that the user named are answered first.
    cors = Middleware(
        CORSMiddleware,
        allow_origins=access.origins,
        allow_methods=("GET", "POST"),
        allow_headers=("*",),
        expose_headers=("X-Gemento-Session", "Retry-After"),
    )
    return Starlette(
        routes=[
            *(Route(path, Endpoint(kind, runs, log), methods=["POST"]) for path, kind in _DIALECTS.items()),
            *model_routes(runs),
        ],
        middleware=[*([cors] if access.origins else []), Middleware(Guard, access)],
        exception_handlers=dict.fromkeys((ApiError, GementoError, HTTPException, Exception), failed),
    )


def listen(bind: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in bind else socket.AF_INET
    try:
        listener = socket.create_server((bind, port), family=family, backlog=_BACKLOG)
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {netloc(bind)}:{port}: {reason}.", "Choose another --port or --bind."
        ) from error
    # asyncio sets this only on sockets of its own making. Without it, each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server(uvicorn.Server):
    """uvicorn would wait for runs to finish. These pause at once, and their clients are told."""

    def __init__(self, runs: Runs, access: Access, log: Log) -> None:
        config = uvicorn.Config(
            build_app(runs, access, log),
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            backlog=_BACKLOG,
            timeout_keep_alive=_IDLE_SECONDS,
            timeout_graceful_shutdown=_GOODBYE_SECONDS,
        )
        super().__init__(config)
        self._runs = runs
        self.interrupted = False

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # Not uvicorn's own, which raises the signal again before the workbench has closed.
        self.should_exit, self.interrupted = True, sig == signal.SIGINT

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._runs.stop()
        await super().shutdown(sockets)
