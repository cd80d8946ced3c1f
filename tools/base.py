"""What every tool here is made of."""

import asyncio
import functools
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, JsonValue, ValidationError, model_validator

from core.basics.errors import RunError, ToolError, ToolServerError
from core.basics.frozen import Frozen, explain
from core.basics.threads import in_background
from core.engine.calling.schemas import simplified
from core.protocols.tool import ToolContext, ToolResult
from core.text.strings import storable


def as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


Strings = Annotated[list[str], BeforeValidator(as_list)]


class Arguments(Frozen):
    """Forgives what small models get wrong where the meaning is plain."""

    model_config = ConfigDict(coerce_numbers_to_str=True, protected_namespaces=())

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Null stands for an argument's default."""
        optional = {name for name, spec in cls.model_fields.items() if not spec.is_required()}
        return {
            name: storable(value) if isinstance(value, str) else value
            for name, value in given.items()
            if value is not None or name not in optional
        }


@dataclass(frozen=True)
class FunctionTool:
    """A Python function as a tool. It runs in a thread, so that it cannot hold up the app or other runs."""

    name: str
    description: str
    arguments: type[BaseModel]
    """Best kept flat: some servers drop nested objects and unions from tool schemas."""
    function: Callable[[Any, ToolContext], ToolResult]
    example: Mapping[str, JsonValue] = field(default_factory=dict)
    """Valid arguments, shown in hints."""
    seconds: float = 30
    read_only: bool = True

    @functools.cached_property
    def parameters(self) -> Mapping[str, Any]:
        """Without pydantic's titles and references, which only lengthen a small model's prompt."""
        return simplified(self.arguments.model_json_schema())

    async def call(self, arguments: dict[str, Any], context: ToolContext) -> ToolResult:
        valid = self._validate(arguments)
        try:
            return await asyncio.wait_for(in_background(lambda: self._run(valid, context)), self.seconds)
        except TimeoutError:
            cause = f"{self.name} took more than {self.seconds:g} s."
            if self.read_only:
                raise ToolError(cause, "Ask for something smaller.") from None
            raise ToolServerError(cause, "It may yet finish.") from None  # A thread cannot be stopped.

    def _validate(self, arguments: dict[str, Any]) -> BaseModel:
        try:
            return self.arguments.model_validate(arguments)
        except ValidationError as error:
            example = dict(self.example) or dict.fromkeys(self.arguments.model_fields, "...")
            raise ToolError(
                f"Bad arguments for {self.name}: {explain(error)}.",
                f"Call it like this: {json.dumps(example)}",
            ) from error

    def _run(self, arguments: BaseModel, context: ToolContext) -> ToolResult:
        try:
            return self.function(arguments, context)
        except (ToolError, RunError):
            raise
        except (Exception, SystemExit) as error:  # A user's tool may raise anything.
            cause = f"{self.name} failed: {type(error).__name__}: {error}"
            raise ToolError(cause, "Try other arguments.") from error
