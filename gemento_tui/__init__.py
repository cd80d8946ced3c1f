"""Gemento lab's Python API; docs/api.md is its reference.

Every command imports this module first, so the names below are loaded only when they are asked for.
"""

# ruff: noqa: F403, F405
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gemento_tui.api import GementoError, InputError, Lab, Report, Run, Score, Step, register_scorer
    from gemento_tui.plugin_api import *

__all__ = [
    "Assertion", "AssertionData", "Done", "GementoError", "InputError", "Lab", "Outcome", "Report", "Run",
    "Score", "State", "Step", "StepContext", "Task", "Tattoo", "UnusableReplyError", "answer_model", "check",
    "condition", "flow", "item_source", "register_scorer", "reply_kind", "scorer", "switch", "tool",
]  # fmt: skip


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from gemento_tui.shadowing import refuse_shadows

    refuse_shadows()
    light = import_module("gemento_tui.plugin_api")
    return getattr(light if name in light.__all__ else import_module("gemento_tui.api"), name)


def __dir__() -> list[str]:
    return list(__all__)
