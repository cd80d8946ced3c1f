"""The one type of request, in the words of a chat completion. A field is honoured, harmless or refused."""

import json
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from starlette.requests import Request

from core.basics.frozen import Frozen, explain
from core.basics.limits import MB
from core.model.wire import Json, mapping
from core.text.strings import shorten, storable_json
from gemento_tui.serve.errors import ApiError, unsupported

BODY_BYTES = 4 * MB
# To pass over one of these would be to answer another request. Each has the values that ask for nothing.
_LACKING: dict[str, tuple[object, ...]] = {
    "n": (1,),
    "best_of": (1,),
    "modalities": (["text"],),
    "function_call": ("none", "auto"),
} | dict.fromkeys((
    "logprobs", "top_logprobs", "echo", "suffix", "functions", "audio", "images", "documents",
    "grammar", "json_schema", "structured_outputs", "guided_json", "guided_choice", "guided_regex",
    "guided_grammar", "host", "plugins", "mcp", "mcp_servers",
), ())  # fmt: skip
_PASSED_ON = {
    "frequency_penalty", "logit_bias", "typical_p", "tfs_z", "top_a", "top_n_sigma", "repeat_last_n",
    "mirostat", "mirostat_tau", "mirostat_eta", "xtc_probability", "xtc_threshold", "dynatemp_range",
    "dry_multiplier", "dry_base", "dry_allowed_length", "dry_penalty_last_n", "min_tokens",
}  # fmt: skip


class Fields(Frozen):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value is not None}


_Model = TypeVar("_Model", bound=Fields)
Texts = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


class ResponseFormat(Fields):
    type: Literal["text", "json_object", "json_schema"] = "text"
    json_schema: Json | None = None
    body: Json | None = Field(default=None, alias="schema")
    """Where llama.cpp and the Responses API put the schema."""
    description: str = ""


class ChatRequest(Fields):
    model: str
    messages: list[Json] = Field(min_length=1, max_length=10_000)
    stream: bool = False
    stream_options: Json = Field(default_factory=dict)
    response_format: ResponseFormat = ResponseFormat()
    tools: list[Json] = Field(default_factory=list, max_length=128)
    tool_choice: Any = "auto"
    parallel_tool_calls: bool = True
    stop: Texts = Field(default_factory=list, max_length=64)
    seed: int | None = None
    max_tokens: int = Field(
        default=0, ge=-2, validation_alias=AliasChoices("max_completion_tokens", "max_tokens")
    )
    """Below 1: no limit."""
    num_ctx: int | None = Field(default=None, ge=128, le=10_000_000)
    temperature: float | None = Field(default=None, ge=0, le=2)
    top_p: float | None = Field(default=None, ge=0, le=1)
    top_k: int | None = Field(default=None, ge=-1, le=1_000_000)
    min_p: float | None = Field(default=None, ge=0, le=1)
    repeat_penalty: float | None = Field(
        default=None, gt=0, validation_alias=AliasChoices("repeat_penalty", "repetition_penalty")
    )
    presence_penalty: float | None = Field(default=None, ge=-2, le=2)
    frequency_penalty: float | None = Field(default=None, ge=-2, le=2)
    reasoning_effort: str = ""
    reasoning: Json = Field(default_factory=dict)
    chat_template_kwargs: Json = Field(default_factory=dict)
    think: bool | str | None = None
    store: bool | None = None
    user: str = ""
    safety_identifier: str = ""
    prompt_cache_key: str = ""
    metadata: Json = Field(default_factory=dict)

    @property
    def tags(self) -> list[str]:
        """What the client labelled the request with."""
        pairs = (f"{key}={value}" for key, value in self.metadata.items())
        return [tag for tag in (self.user, self.safety_identifier, self.prompt_cache_key, *pairs) if tag]

    @property
    def thinks(self) -> bool | None:
        """Each server has a switch of its own, and clients send the one that they know."""
        reasoning, template = self.reasoning, self.chat_template_kwargs
        levels = (self.think, self.reasoning_effort, reasoning.get("effort"), reasoning.get("enabled"))
        said = [one for one in (*levels, template.get("enable_thinking")) if one not in (None, "")]
        return said[0] not in (False, "none", "minimal") if said else None

    @property
    def passed_on(self) -> Json:
        return {name: value for name, value in self if name in _PASSED_ON and value not in (None, {})}

    @property
    def ignored(self) -> list[str]:
        return sorted(mapping(self.model_extra).keys() - _PASSED_ON - _LACKING.keys() - {"max_tokens"})


def chat_request(given: Json) -> ChatRequest:
    for name, allowed in _LACKING.items():
        if given.get(name) and given[name] not in allowed:
            raise unsupported(name, *["Use tools."] * name.startswith("function"))
    if given.get("web_search_options") is not None:
        raise unsupported("web_search_options", "Start the server with --tool web_search.")
    return read(ChatRequest, given)


def read(kind: type[_Model], given: Json) -> _Model:
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        param = shorten(".".join(map(str, problem["loc"])), 100)
        code = "missing_required_parameter" if problem["type"] == "missing" else "invalid_value"
        raise ApiError(400, f"{shorten(explain(error, 1), 300)}.", code, param=param) from None


def refuse(given: Json, *names: str, within: str = "") -> None:
    for name in names:
        if given.get(name):
            raise unsupported(within + name)


async def json_body(request: Request) -> Json:
    too_large = ApiError(413, f"The body is over the limit of {BODY_BYTES // MB} MB.", "request_too_large")
    if int(request.headers.get("content-length", 0)) > BODY_BYTES:
        raise too_large
    body = bytearray()
    async for block in request.stream():
        body += block
        if len(body) > BODY_BYTES:
            raise too_large
    try:
        given = storable_json(json.loads(body))
    except (ValueError, RecursionError) as error:
        raise ApiError(400, f"The body cannot be read as JSON: {error}.", "invalid_json") from None
    if not isinstance(given, dict):
        raise ApiError(400, "The body must be a JSON object.", "invalid_json")
    return given
