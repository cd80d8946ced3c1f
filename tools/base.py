"""What every tool here is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, JsonValue, model_validator

from core.basics.frozen import Frozen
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
    name: str
    description: str
    arguments: type[BaseModel]
    function: Callable[[Any, ToolContext], ToolResult]
    example: Mapping[str, JsonValue] = field(default_factory=dict)
    seconds: float = 30

    def run(self, arguments: Any, context: ToolContext) -> ToolResult:
        return self.function(arguments, context)
