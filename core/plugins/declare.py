"""The decorators of docs/plugins.md. They only mark a function; a registry collects what is marked."""

import functools
from collections.abc import Callable
from typing import Any, Protocol, TypeVar, overload

from core.basics.errors import InputError
from core.plugins.parts import Hook, Kind, Part, ReplyKind, Switch

Target = TypeVar("Target", bound=Callable[..., Any])
Function = Callable[..., Any]

_MARK = "_gemento_parts"


class Decorator(Protocol):
    @overload
    def __call__(self, target: Target, /, **options: Any) -> Target: ...

    @overload
    def __call__(self, name: str = "", **options: Any) -> Callable[[Target], Target]: ...


def parts_of(value: object) -> tuple[Part, ...]:
    if isinstance(value, Part):
        return (value,)
    # Its own marks only: a subclass of a marked model is not itself marked.
    return tuple(vars(value).get(_MARK, ())) if callable(value) and hasattr(value, "__dict__") else ()


def _declares(kind: Kind) -> Callable[[Function], Decorator]:
    """Makes a decorator, usable with or without options, of a function that builds the part."""

    def make(build: Function) -> Any:
        @functools.wraps(build)
        def decorator(target: Any = None, /, *, name: str = "", **options: Any) -> Any:
            if target is None or isinstance(target, str):
                return functools.partial(decorator, name=target or name, **options)
            name = name or getattr(target, "__name__", "")
            if not name.replace("-", "_").isidentifier():
                raise InputError(f"A {kind} cannot be called '{name}'.", "Give it name='...'.")
            part = Part(kind, name, build(target, f"The {kind} '{name}'", **options))
            setattr(target, _MARK, (*parts_of(target), part))
            return target

        return decorator

    return make


@_declares("flow")
def flow(function: Function, label: str) -> Hook:
    """The order of a recipe's stages: a pure function that gives the next one's name, or `Done`."""
    return Hook(function, label, "task", ("settings", "ran", "edited"))


@_declares("check")
def check(function: Function, label: str) -> Hook:
    """A stage in Python. None passes the answer, a string fails it, and a Tattoo or Outcome changes more."""
    return Hook(function, label, "answer")


@_declares("condition")
def condition(function: Function, label: str, *, fixed: bool = False) -> Hook:
    """A name for a stage's `when` and a prompt's `{% if %}`."""
    hook = Hook(function, label, "task")
    hook.fixed = fixed or (set(hook.wants.values()) <= {"task"} and not hook.states)
    return hook


@_declares("item source")
def item_source(function: Function, label: str) -> Hook:
    """The items of a stage's `for_each`. A None among them is passed over."""
    return Hook(function, label, "task")


@_declares("reply kind")
def reply_kind(
    function: Function,
    label: str,
    *,
    schema: Function | dict[str, Any] | None = None,
    takes: Function | None = None,
    shows: Function | None = None,
    poses: Function | None = None,
    unusable: Function | None = None,
    **traits: Any,
) -> ReplyKind:
    """Reads a role's reply into the Tattoo."""
    shape = (lambda: schema) if isinstance(schema, dict) else schema
    given = {"schema": shape, "takes": takes, "shows": shows, "poses": poses, "unusable": unusable}
    traits |= {key: Hook(one, label, "task") for key, one in given.items() if one}
    traits.setdefault("solves", traits.get("answers", False))
    return ReplyKind(Hook(function, label, "reply"), **traits)


@_declares("tool")
def tool(function: Function, label: str, *, read_only: bool = False) -> Function:
    """A typed function that a model may call. Unless it is `read_only`, it is taken to change something."""
    vars(function)["read_only"] = read_only
    return function


@_declares("scorer")
def scorer(function: Function, label: str) -> Function:
    """`function(answer, expected)` gives a score from 0 to 1, or a score and a reason."""
    return function


@_declares("answer model")
def answer_model(model: type, label: str) -> type:
    """A pydantic model that a recipe can name as its answer's schema."""
    if not hasattr(model, "model_json_schema"):
        raise InputError(f"{label} is not a pydantic model.", "Derive it from pydantic.BaseModel.")
    return model


def switch(name: str, default: bool | int | float | str, **bounds: float) -> Part:
    """A setting that any recipe may change. Keep it in a variable of the module, and read `ctx.switch`."""
    return Part("switch", name, Switch(default, bounds))
