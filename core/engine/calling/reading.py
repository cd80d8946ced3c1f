"""The calls in a reply, however they arrived."""

from core.basics.errors import RunError, UnusableReplyError
from core.engine.calling.written import Schemas, written_calls
from core.engine.calls import Caller
from core.model.base import Reply, ToolRequest
from core.text.json_reader import read_object
from core.text.strings import shorten, storable_json


def calls_natively(caller: Caller) -> bool:
    """Whether calls go through the server's own mechanism, and not through the prompt."""
    switches = caller.ctx.recipe.switches
    if switches.native_calls and not switches.rescue_calls and not caller.info.tools:
        raise RunError(
            f"This recipe takes only native tool calls, and the server offers none for {caller.model}.",
            "Use another model, or the recipe calls or calls-prompted.",
        )
    return switches.native_calls and caller.info.tools


def read_calls(reply: Reply, schemas: Schemas, *, rescue: bool, prompted: bool) -> list[ToolRequest]:
    """The calls of a finished reply. A call that cannot be read makes it unusable."""
    if reply.malformed:
        raise UnusableReplyError(f"its tool call could not be read ({shorten(reply.malformed, 200)})")
    if reply.finish != "stop":
        return []
    if reply.tool_calls:
        return [call.replace(arguments=_decoded(call.arguments, repair=rescue)) for call in reply.tool_calls]
    calls = written_calls(reply.text, schemas, expected=prompted)
    if calls and not (rescue or prompted):
        raise UnusableReplyError("it wrote its tool call as text")
    return [call.replace(arguments=_decoded(call.arguments, repair=True)) for call in calls]


def _decoded(arguments: object, *, repair: bool) -> object:
    """The arguments as an object, or None where they are something else."""
    if arguments in (None, "", "{}"):
        return {}
    try:
        found = read_object(arguments) if isinstance(arguments, str) and repair else storable_json(arguments)
    except ValueError:
        return None
    return found if isinstance(found, dict) else None
