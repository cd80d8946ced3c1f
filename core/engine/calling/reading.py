"""The calls in a reply, however they arrived."""

from collections.abc import Collection

from core.basics.errors import RunError, UnusableReplyError
from core.engine.calling.written import Schemas, opening_call, words_around, written_calls
from core.engine.calls import Caller
from core.model.base import Reply, ToolRequest
from core.text.json_reader import read_object
from core.text.strings import shorten, storable_json

_QUOTED_CHARS = 2_000


class DoubtfulCallError(UnusableReplyError):
    """The reply holds a call among other words, so it may only be quoting it."""

    def __init__(self, reply: Reply, names: Collection[str] = ()) -> None:
        super().__init__("it was not plain whether it made a call or quoted one")
        self.names = names
        self.question = (
            f"You wrote:\n{reply.text[:_QUOTED_CHARS]}\n\n"
            "Make that call only if you meant to. If you only quoted it or spoke of it, make none."
        )


def calls_natively(caller: Caller) -> bool:
    """Whether calls go through the server's own mechanism, and not through the prompt."""
    switches = caller.ctx.recipe.switches
    if switches.native_calls and not switches.rescue_calls and not caller.info.tools:
        raise RunError(
            f"This recipe takes only native tool calls, and the server offers none for {caller.model}.",
            "Use another model, or the recipe calls or calls-prompted.",
        )
    return switches.native_calls and caller.info.tools


def read_calls(
    reply: Reply, schemas: Schemas, *, rescue: bool, prompted: bool, harmless: Collection[str] = ()
) -> list[ToolRequest]:
    """The calls that a reply plainly makes. A call that cannot be read makes it unusable.

    Calls of `harmless` tools may follow some words, or open a reply that runs on until it is cut off.
    """
    if reply.malformed:
        raise UnusableReplyError(f"its tool call could not be read ({shorten(reply.malformed, 200)})")
    if reply.finish == "stop" and reply.tool_calls:
        return [call.replace(arguments=_decoded(call.arguments, repair=rescue)) for call in reply.tool_calls]
    text = reply.text
    if ran_on := reply.finish != "stop":
        text = opening_call(text, schemas) if rescue and reply.finish == "length" else ""
    try:
        calls = written_calls(text, schemas, expected=prompted)
    except UnusableReplyError:
        if rescue and len(words := words_around(text, schemas)) > 1 and words[0] and words[-1]:
            raise DoubtfulCallError(reply) from None
        raise
    if not calls:
        return []
    if not (rescue or prompted):
        raise UnusableReplyError("it wrote its tool call as text")
    names, (lead_in, *rest) = {call.name for call in calls}, words_around(text, schemas)
    if any(rest) or ((lead_in or ran_on) and not names <= {*harmless}):
        raise DoubtfulCallError(reply, names)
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
