"""What a plug-in declares, and how its functions are called."""

import inspect
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from core.basics.errors import InputError, PastLimitError, PluginError, RunError, UnusableReplyError
from core.memory.tattoo import State
from core.text.strings import shorten, storable

Kind = Literal[
    "flow", "check", "reply kind", "condition", "item source", "switch", "tool", "scorer", "answer model",
    "recipe",
]  # fmt: skip

OFFERED = ("answer", "value", "task", "tattoo", "item", "loop", "ctx")
"""What a function may ask for, by naming a parameter so. A parameter whose type is a `State` gets that."""


@dataclass(frozen=True)
class Part:
    kind: Kind
    name: str
    target: Any


@dataclass(frozen=True)
class Done:
    """The end of a flow. A check may return one too."""

    answer: str | None = None
    """None leaves the answer as it is."""
    settled: bool = False
    why: str = ""
    """For the user, as the summary of the last step."""
    failed: bool = False
    """The flow could not do the task, and `why` says so."""
    reason: str = ""
    """The run's stop reason, in place of `settled` or `completed`."""


class Hook:
    """A plug-in's function, called with what its parameters name."""

    fixed = False
    """Of a condition: no step can change it, so a stage that it rules out need not be shown."""

    def __init__(
        self, function: Callable[..., Any], label: str, first: str, more: tuple[str, ...] = ()
    ) -> None:
        """A first parameter with a name of its own gets what is called `first`."""
        if not callable(function):
            raise InputError(f"{label} is not a function.", "Give a name as name='...'.")
        self.function, self.label = function, label
        self.wants: dict[str, str] = {}
        self.states: dict[str, type[State]] = {}
        offered = dict.fromkeys((first, *OFFERED, *more))
        for position, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
            if isinstance(kind := parameter.annotation, str):  # Annotations may be postponed.
                kind = getattr(function, "__globals__", {}).get(kind)
            if isinstance(kind, type) and issubclass(kind, State):
                self.states[name] = kind
            elif name in offered:
                self.wants[name] = name
            elif parameter.default is not parameter.empty:
                continue
            elif position == 0:
                self.wants[name] = first
            else:
                raise InputError(
                    f"{label} has the parameter '{name}', which the lab cannot fill.",
                    f"Name each parameter as one of: {', '.join(offered)}. Or give it a State as its type.",
                )

    def __call__(self, scope: object, **given: object) -> Any:
        given["ctx"] = scope

        def value(want: str) -> Any:
            return given[want] if want in given else getattr(scope, want)

        with self.blamed():
            states = {name: kind.of(value("tattoo")) for name, kind in self.states.items()}
            return self.function(**states, **{name: value(want) for name, want in self.wants.items()})

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn whatever the function raises into a failure of the run that says where to look."""
        try:
            yield
        except (RunError, UnusableReplyError, PastLimitError):
            raise
        except (Exception, SystemExit) as error:
            raise self.fault(f"{type(error).__name__}: {shorten(str(error), 300)}", error) from error

    def fault(self, problem: str, error: BaseException | None = None) -> PluginError:
        code = getattr(inspect.unwrap(self.function), "__code__", None)
        file, line = (code.co_filename, code.co_firstlineno) if code else ("?", 0)
        return PluginError(
            storable(f"{self.label} failed at {file}, line {line_in(file, error) or line}: {problem}."),
            "Mend it, then resume the run.",
        )


def line_in(file: str, error: BaseException | None) -> int | None:
    """The last line of a file that an error passed through."""
    frames = traceback.extract_tb(error.__traceback__) if error else []
    return next((frame.lineno for frame in reversed(frames) if frame.filename == file), None)


@dataclass(frozen=True)
class ReplyKind:
    """How a role's reply is asked for and read."""

    read: Hook
    schema: Hook | None = None
    """Gives the JSON Schema that the reply is held to. Without one, the reply is prose."""
    takes: Hook | None = None
    """Whether an item is worth a call."""
    shows: Hook | None = None
    """Gives other texts for the prompt: `item`, `value`, and `question` in place of the task's."""
    poses: Hook | None = None
    """Gives the task as this role gets it, such as with functions to choose among."""
    unusable: Hook | None = None
    """Gives the `State` to keep when the role gave no usable reply."""
    answers: bool = False
    solves: bool = False
    """The role works the task out, whether or not its reply becomes the answer."""
    settles: bool = False
    whole: bool = True
    """False: only its beginning counts, so it may be cut off."""
    odds: bool = False
    figures: bool = False
    for_each: str | None = None


@dataclass(frozen=True)
class Switch:
    default: bool | int | float | str
    bounds: Mapping[str, float] = field(default_factory=dict)
    """As pydantic names them: `ge` and `le`."""
