"""What a plug-in imports from `gemento_tui`. It is apart from the API, which takes longer to load."""

from core.basics.errors import UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Assertion, AssertionData, State, Tattoo
from core.plugins.declare import (
    answer_model,
    check,
    condition,
    flow,
    item_source,
    reply_kind,
    scorer,
    switch,
    tool,
)
from core.plugins.parts import Done
from core.protocols.task import Task

__all__ = [
    "Assertion", "AssertionData", "Done", "Outcome", "State", "StepContext", "Task", "Tattoo",
    "UnusableReplyError", "answer_model", "check", "condition", "flow", "item_source", "reply_kind", "scorer",
    "switch", "tool",
]  # fmt: skip
