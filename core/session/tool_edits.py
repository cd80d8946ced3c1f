"""A tool call that a person changes and makes again."""

import json
from typing import Any

from core.engine.calling.tools import result_label
from core.engine.edits import typed_object
from core.engine.state import Step
from core.events.tool_call import ToolCall
from core.memory.tattoo import Tattoo
from core.session import quick_edits
from core.text.strings import shorten, storable

_SHOWN_CHARS = 200


def sole_text(call: ToolCall) -> str | None:
    """The name of its only argument, if that is text, which is easier to edit without JSON around it."""
    match list(call.arguments.items()):
        case [(name, str())]:
            return str(name)
    return None


def arguments_text(call: ToolCall) -> str:
    name = sole_text(call)
    return str(call.arguments[name]) if name else json.dumps(call.arguments, indent=2, ensure_ascii=False)


def read_arguments(text: str, call: ToolCall) -> dict[str, Any]:
    """The inverse of `arguments_text`."""
    name = sole_text(call)
    return {name: storable(text)} if name else json_arguments(text)


def json_arguments(text: str) -> dict[str, Any]:
    return typed_object(text, "The arguments")


def with_result(tattoo: Tattoo, step: Step, old: ToolCall, new: ToolCall) -> Tattoo:
    """The new result as the person's own assertion, which every later role sees, in place of the old."""
    # All that a check adds rests on its call, if it made only one.
    drawn = {one.id for one in step.changes.added if step.kind == "check" and len(step.tool_calls) == 1}
    starts = (result_label(old) or old.text, _label(old))  # As a role records it, or as is done here.
    stale = (
        assertion
        for assertion in tattoo.active
        if assertion.id in drawn
        or (old.text and assertion.text.endswith(old.text) and assertion.text.startswith(starts))
    )
    for assertion in stale:
        tattoo = tattoo.change(assertion.id, status="retired", note="its call was made again")
    tattoo = quick_edits.add(tattoo, f"{_label(new)}{new.text}")
    return tattoo.change(tattoo.assertions[-1].id, status="supported", evidence=new.evidence or (new.name,))


def _label(call: ToolCall) -> str:
    return f"{call.name}({shorten(arguments_text(call), _SHOWN_CHARS)}): "
