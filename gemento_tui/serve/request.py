"""The body of a chat completion request. Each field is honoured, or refused by name."""

import json
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, ValidationError, field_validator, model_validator

from core.basics.frozen import Frozen, explain
from core.text.strings import shorten, storable_json
from gemento_tui.serve.errors import ApiError, unsupported

# Features that we lack, each with the values that ask for nothing. Clients send these as defaults.
_ONLY: dict[str, tuple[object, ...]] = {
    "n": (1,),
    "frequency_penalty": (0,),
    "logprobs": (False,),
    "top_logprobs": (0,),
    "logit_bias": ({},),
    "modalities": (["text"],),
    "service_tier": ("auto", "default"),
    "verbosity": ("medium",),
    "functions": ([],),
}
Tokens = Annotated[int, Field(ge=1, le=1_000_000)]


class _Fields(Frozen):
    model_config = ConfigDict(strict=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value is not None}


class StreamOptions(_Fields):
    include_usage: bool = False
    include_obfuscation: Literal[False] = False


class NamedSchema(_Fields):
    body: dict[str, Any] = Field(default_factory=dict, alias="schema")
    name: str = ""
    description: str = ""
    strict: bool | None = None
    """The answer is checked either way."""


class ResponseFormat(_Fields):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: NamedSchema | None = None


class ChatRequest(_Fields):
    model: str
    messages: list[dict[str, Any]] = Field(min_length=1, max_length=10_000)
    stream: bool = False
    stream_options: StreamOptions = StreamOptions()
    response_format: ResponseFormat = ResponseFormat(type="text")
    tools: list[dict[str, Any]] = Field(default_factory=list, max_length=128)
    tool_choice: Any = "auto"
    parallel_tool_calls: bool = True
    stop: list[str] = Field(default_factory=list, max_length=16)
    seed: int | None = None
    max_tokens: Tokens | None = None
    max_completion_tokens: Tokens | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    top_p: float | None = Field(default=None, ge=0, le=1)
    top_k: int | None = Field(default=None, ge=0, le=1_000_000)
    min_p: float | None = Field(default=None, ge=0, le=1)
    repeat_penalty: float | None = Field(default=None, gt=0)
    presence_penalty: float | None = Field(default=None, ge=-2, le=2)
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh"] | None = None
    store: bool | None = None
    user: str = ""
    safety_identifier: str = ""
    prompt_cache_key: str = ""
    metadata: dict[str, str] = Field(default_factory=dict)

    @field_validator("stop", mode="before")
    @classmethod
    def _listed(cls, stop: object) -> object:
        return [stop] if isinstance(stop, str) else stop

    @property
    def tags(self) -> list[str]:
        """What the client labelled the request with."""
        pairs = (f"{key}={value}" for key, value in self.metadata.items())
        return [tag for tag in (self.user, self.safety_identifier, self.prompt_cache_key, *pairs) if tag]


def read_request(body: bytes) -> ChatRequest:
    try:
        given = storable_json(json.loads(body))
    except (ValueError, RecursionError) as error:
        raise ApiError(400, f"The body cannot be read as JSON: {error}.", "invalid_json") from None
    if not isinstance(given, dict):
        raise ApiError(400, "The body must be a JSON object.", "invalid_json")
    for name, allowed in _ONLY.items():
        if given.pop(name, None) not in (None, *allowed):
            advice = "Use tools." if name == "functions" else f"Leave it at {json.dumps(allowed[0])}."
            raise unsupported(name, advice)
    try:
        return ChatRequest.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        param = shorten(".".join(map(str, problem["loc"])), 100)
        if problem["type"] == "extra_forbidden":
            raise unsupported(param) from None
        code = "missing_required_parameter" if problem["type"] == "missing" else "invalid_value"
        raise ApiError(400, f"{shorten(explain(error, 1), 300)}.", code, param=param) from None
