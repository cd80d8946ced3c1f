"""What the engine asks of a model, whichever server it is on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from pydantic import Field

from core.basics.frozen import Frozen
from core.events.kinds import Emit

SLOWEST_READ = 8
"""Tokens a second. Deadlines allow this long for the prompt, so that a long one is not a timeout."""
LEAST_ROOM = 1024
"""Tokens that a prompt is meant to leave for a reply with no limit of its own."""


class Options(Frozen):
    """Every sampling option is sent each time, since servers' defaults differ by version."""

    num_ctx: int = Field(default=8192, ge=128, le=10_000_000)
    num_predict: int = Field(default=0, ge=0, le=1_000_000)
    """0: the room that is left in the context."""
    temperature: float = Field(default=0.2, ge=0, le=2)
    top_p: float = Field(default=0.9, gt=0, le=1)
    top_k: int = Field(default=40, ge=0)
    min_p: float = Field(default=0, ge=0, le=1)
    repeat_penalty: float = Field(default=1, gt=0)
    presence_penalty: float = Field(default=0, ge=-2, le=2)
    seed: int = 0
    think: bool = False
    extra: dict[str, Any] = Field(default_factory=dict)
    """More sampling options, such as `frequency_penalty`, under the names that the server gives them."""


class ToolRequest(Frozen):
    """A native tool call as the model made it. Nothing about it is validated yet."""

    name: str
    arguments: Any = None
    id: str = ""


class Message(Frozen):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: tuple[ToolRequest, ...] = ()
    tool_name: str = ""
    tool_call_id: str = ""


class ToolSpec(Frozen):
    name: str
    description: str
    parameters: dict[str, Any]


class Request(Frozen):
    model: str
    messages: tuple[Message, ...]
    options: Options
    format: dict[str, Any] | None = None
    """A JSON Schema for the reply. Never sent together with `tools`."""
    tools: tuple[ToolSpec, ...] = ()
    odds: bool = False
    """Ask for the chances of the reply's first word, where the server can tell them."""
    figures: bool = False
    """Ask for the chance of each token, from which `Reply.figures` is worked out."""
    stop: tuple[str, ...] = ()
    """Texts at which the server ends the reply."""
    prefill: str = ""
    """The reply's first words, for the model to go on from. `Reply.text` starts with them."""
    deadline: float = 300
    """Seconds that the model may write for, from its first token. Also the longest wait for that token."""


class Reply(Frozen):
    text: str = ""
    thinking: str = ""
    tool_calls: tuple[ToolRequest, ...] = ()
    finish: Literal["stop", "length", "deadline"] = "stop"
    """Anything but `stop` means that the text is partial. `deadline`: the model was still writing."""
    malformed: str = ""
    """Why the server could not read the model's tool call. `text` then holds as much of it as is known."""
    odds: dict[str, float] = Field(default_factory=dict)
    """The likeliest first words, in lower case, each with its probability."""
    figures: float | None = None
    """The probability of the least likely token with a digit, where the server tells and there is one."""
    prompt_tokens: int = 0
    cached_tokens: int | None = None
    """How many of the prompt's the server still had from an earlier call, where it tells."""
    output_tokens: int = 0
    tokens_estimated: bool = False
    seconds: float = 0
    queued_seconds: float = 0
    """Time that was not the model's, and is not in `seconds`: the server's queue, and tries that failed."""
    load_seconds: float = 0
    read_seconds: float = 0
    write_seconds: float = 0
    faults: tuple[str, ...] = ()
    """Server faults that were retried on the way to this reply."""
    left_out: tuple[str, ...] = ()
    """Options that the server refused or ignored. With `format`, the schema was put in the prompt."""
    thought_anyway: bool = False
    """The model thought, though it was asked not to."""


class ModelInfo(Frozen):
    name: str
    digest: str = ""
    tools: bool = False
    thinking: bool = False
    context: int | None = None
    """The trained context length, where the server tells it."""


@dataclass(frozen=True)
class Embeddings:
    vectors: list[list[float]]
    tokens: int


class Model(Protocol):
    """A connection to one server. Its methods raise `ServerError` or `ContextOverflowError`."""

    async def installed(self) -> list[str]:
        """The chat models on the server."""

    async def embedders(self) -> list[str]:
        """The embedding models on the server, as far as their names and families tell."""

    async def describe(self, model: str) -> ModelInfo:
        """What a model can do. The answer is cached."""

    async def chat(self, request: Request, emit: Emit) -> Reply:
        """Stream one reply, retrying passing faults. Cancelling the task stops the generation."""

    async def embed(
        self, model: str, texts: Sequence[str], *, truncate: bool = True, dimensions: int | None = None
    ) -> Embeddings:
        """A vector for each text. With `truncate`, a server that can do so cuts a text that is too long."""

    async def aclose(self) -> None: ...
