"""A user's typed Python functions as tools."""

import asyncio
import inspect
import json
from collections.abc import Callable
from types import ModuleType
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel, BeforeValidator, create_model
from pydantic_core import to_json

from core.basics import limits
from core.basics.errors import InputError, ToolError
from core.plugins.declare import parts_of
from core.protocols.tool import Tool, ToolContext, ToolResult
from core.text.strings import shorten, storable
from tools.base import Arguments, FunctionTool, as_list

_SECONDS = 60


def tool_from_function(function: Callable[..., Any], name: str = "") -> Tool:
    """The function's name, the first paragraph of its docstring and its typed parameters make the tool."""
    name = name or getattr(function, "__name__", "")
    if not name.replace("-", "_").isidentifier():
        raise InputError(f"{function!r} cannot be a tool, as it has no name.", "Define it with def.")

    def run(arguments: BaseModel, context: ToolContext) -> ToolResult:
        try:
            value = function(**dict(arguments))
            return _result(asyncio.run(value) if inspect.iscoroutine(value) else value)
        except ValueError as error:
            raise ToolError(f"{name} refused: {error}", "Correct the arguments and call it again.") from error

    summary = (inspect.getdoc(function) or name.replace("_", " ")).split("\n\n")[0]
    read_only = getattr(function, "read_only", False) is True
    return FunctionTool(name, shorten(summary, 400), _arguments(name, function), run, {}, _SECONDS, read_only)


def typed_functions(module: ModuleType) -> list[Callable[..., Any]]:
    """Every public function with type annotations that a tool file defines."""
    functions = [
        value
        for name, value in vars(module).items()
        if inspect.isfunction(inspect.unwrap(value) if callable(value) else value)
        and value.__module__ == module.__name__
        and value.__name__ == name
        and not name.startswith("_")
        and inspect.get_annotations(value)
        and all(part.kind == "tool" for part in parts_of(value))
    ]
    if not functions:
        raise InputError(
            f"{module.__file__} defines no tool.",
            "Write a function with types, such as: def shout(text: str) -> str",
        )
    return functions


def _arguments(name: str, function: Callable[..., Any]) -> type[BaseModel]:
    try:
        hints = get_type_hints(function, include_extras=True)
        parameters = inspect.signature(function).parameters
        fields: dict[str, Any] = {key: _field(parameter, hints) for key, parameter in parameters.items()}
        model = create_model(name, __base__=Arguments, **fields)
        model.model_json_schema()  # Fails now, not in mid-run, on a type that JSON cannot carry.
    except Exception as error:
        raise InputError(
            f"{name} cannot be a tool: {shorten(str(error), 120)}.",
            "Type each parameter as str, int, float, bool, Literal or a list, or start the name with _.",
        ) from error
    return model


def _field(parameter: inspect.Parameter, hints: dict[str, Any]) -> tuple[Any, Any]:
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        raise TypeError(f"'{parameter}' cannot be passed by name")
    if parameter.name not in hints:
        raise TypeError(f"'{parameter.name}' has no type")
    hint = hints[parameter.name]
    if get_origin(hint) is list and get_args(hint) == (str,):
        hint = Annotated[hint, BeforeValidator(as_list)]
    return hint, ... if parameter.default is parameter.empty else parameter.default


def _result(value: object) -> ToolResult:
    if isinstance(value, str):
        value = storable(value)
    encoded = to_json(value, fallback=str, inf_nan_mode="strings").decode()
    if len(encoded) > limits.REPLY_CHARS:
        raise ToolError(f"The result is longer than {limits.REPLY_CHARS:,} characters.", "Ask for less.")
    data = json.loads(encoded)
    return ToolResult(data, data if isinstance(data, str) else encoded)
