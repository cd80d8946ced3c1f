"""Failures in the shape and with the status codes that clients expect."""

import logging
from collections.abc import Mapping
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from core.basics.errors import (
    BusyError,
    ContextOverflowError,
    GementoError,
    InputError,
    ServerError,
    StoreError,
)
from core.text.strings import shorten

_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class ApiError(Exception):
    def __init__(
        self,
        status: int,
        message: str,
        code: str | None = None,
        *,
        param: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.param, self.headers = status, code, param, dict(headers or {})

    def body(self, path: str = "") -> dict[str, Any]:
        if path.startswith("/api/"):  # Ollama's errors are their words alone.
            return {"error": str(self)}
        kind = _TYPES.get(self.status, "server_error" if self.status >= 500 else "invalid_request_error")
        return {"error": {"message": str(self), "type": kind, "param": self.param, "code": self.code}}

    def response(self, path: str) -> JSONResponse:
        return JSONResponse(self.body(path), self.status, self.headers)


def invalid(param: str, problem: str) -> ApiError:
    return ApiError(400, f"{param}: {problem}.", "invalid_value", param=param)


def unsupported(param: str, advice: str = "Leave it out.") -> ApiError:
    return ApiError(400, f"{param} is not supported. {advice}", "unsupported_parameter", param=param)


def unknown_model(name: str) -> ApiError:
    message = f"There is no model {shorten(name, 80)!r}. Name a recipe that /v1/models lists, such as auto."
    return ApiError(404, message, "model_not_found", param="model")


def as_api_error(error: Exception) -> ApiError:
    match error:
        case ApiError():
            return error
        case HTTPException():
            message = f"{error.detail}. This server has OpenAI's routes under /v1, and Ollama's under /api."
            return ApiError(error.status_code, message, "unknown_url", headers=error.headers)
        case StoreError():
            return ApiError(500, str(error), "storage_error")
        case ContextOverflowError():
            return ApiError(400, str(error), "context_length_exceeded", param="input")
        case ServerError():
            return ApiError(502, str(error), error.stop_reason)
        case BusyError():
            return ApiError(409, str(error), "session_busy")
        case GementoError():
            return ApiError(400 if isinstance(error, InputError) else 500, str(error))
    logging.getLogger("uvicorn.error").error("A request failed", exc_info=error)
    return ApiError(500, "Gemento lab failed on this request. Its log says where.", "internal_error")
