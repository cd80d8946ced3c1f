"""The routes that start no run: what the models are, and embeddings, which the model server makes."""

import base64
import hashlib
import struct
import time
from datetime import UTC, datetime

from pydantic import AliasChoices, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from core.model.faults import MissingModelError, RefusedError
from core.model.wire import Json, items
from gemento_tui.serve.errors import ApiError, invalid, unknown_model
from gemento_tui.serve.request import Fields, Texts, json_body, read
from gemento_tui.serve.runs import Runs

_OLLAMA_VERSION = "0.24.0"
"""Clients tell from it what they may send, so it is the version whose API this follows."""
_DETAILS = {"format": "recipe", "family": "gemento", "families": ["gemento"]}
_DETAILS |= dict.fromkeys(("parent_model", "parameter_size", "quantization_level"), "")


class _Named(Fields):
    model: str = Field(validation_alias=AliasChoices("model", "name"))


class _Embedding(_Named):
    input: Texts = Field(max_length=2048, validation_alias=AliasChoices("input", "prompt"))
    dimensions: int | None = Field(default=None, ge=1)
    truncate: bool | None = None
    encoding_format: str = Field(default="float", pattern="^(float|base64)$")


def model_routes(runs: Runs) -> list[Route]:
    catalogue, started = runs.catalogue, int(time.time())
    modified = datetime.fromtimestamp(started, UTC).isoformat()

    def entry(name: str) -> Json:
        return {"id": name, "object": "model", "created": started, "owned_by": "gemento"}

    def tag(name: str) -> Json:
        named = {"name": name, "model": name, "digest": hashlib.sha256(name.encode()).hexdigest()}
        return named | {"modified_at": modified, "size": 0, "details": _DETAILS}

    async def model(request: Request) -> Response:
        if (name := request.path_params["name"]) not in catalogue.names:
            raise unknown_model(name)
        return JSONResponse(entry(name))

    async def show(request: Request) -> Response:
        recipe = catalogue.find(read(_Named, await json_body(request)).model)
        info = await (await runs.connect()).describe(runs.model)
        context = min(recipe.options.num_ctx, info.context or recipe.options.num_ctx)
        shown = {
            "capabilities": ["completion", "tools", *["thinking"] * info.thinking],
            "model_info": {"general.architecture": "gemento", "gemento.context_length": context},
            "template": "{{ .Tools }}{{ .Prompt }}",  # Older clients look here for a sign of tools.
        }
        return JSONResponse(
            shown | {"details": _DETAILS, "modified_at": modified, "parameters": f"num_ctx {context}"}
        )

    async def embed(request: Request) -> Response:
        body, openai = await json_body(request), request.url.path.startswith("/v1")
        if any(not isinstance(text, str) for text in items(body.get("input"))):
            raise invalid("input", "it must be text, since token ids differ from model to model")
        asked, server = read(_Embedding, body), await runs.connect()
        truncate = not openai if asked.truncate is None else asked.truncate  # As each API has it.
        try:
            found = await server.embed(
                asked.model, asked.input, truncate=truncate, dimensions=asked.dimensions
            )
        except MissingModelError as error:
            message = f"{error.cause} Its embedding models: {', '.join(await server.embedders()) or 'none'}."
            raise ApiError(404, message, "model_not_found", param="model") from None
        except RefusedError as error:
            raise ApiError(400, error.cause, "embedding_refused") from None
        if request.url.path == "/api/embeddings":
            return JSONResponse({"embedding": found.vectors[0] if found.vectors else []})
        if not openai:
            return JSONResponse(
                {"model": asked.model, "embeddings": found.vectors, "prompt_eval_count": found.tokens}
            )
        vectors = map(_base64, found.vectors) if asked.encoding_format == "base64" else found.vectors
        data = [
            {"object": "embedding", "index": index, "embedding": one} for index, one in enumerate(vectors)
        ]
        usage = {"prompt_tokens": found.tokens, "total_tokens": found.tokens}
        return JSONResponse({"object": "list", "model": asked.model, "data": data, "usage": usage})

    fixed = {
        "/": PlainTextResponse("Gemento lab is running"),
        "/v1/models": JSONResponse({"object": "list", "data": list(map(entry, catalogue.names))}),
        "/api/tags": JSONResponse({"models": list(map(tag, catalogue.names))}),
        "/api/ps": JSONResponse({"models": []}),
        "/api/version": JSONResponse({"version": _OLLAMA_VERSION}),
    }
    routes = [Route("/v1/models/{name:path}", model), Route("/api/show", show, methods=["POST"])]
    for path in ("/v1/embeddings", "/api/embed", "/api/embeddings"):
        routes.append(Route(path, embed, methods=["POST"]))
    for path, reply in fixed.items():
        routes.append(Route(path, lambda _, same=reply: Response(same.body, media_type=same.media_type)))
    return routes


def _base64(vector: list[float]) -> str:
    return base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()
