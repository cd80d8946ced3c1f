"""A task's own functions. They are never run: the calls that the model makes are its answer."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from core.basics.errors import UnusableReplyError
from core.engine.call_text import calls_in
from core.engine.calling.arguments import argument_problem, coerced
from core.engine.calling.reading import DoubtfulCallError, calls_natively, read_calls
from core.engine.calling.schemas import calls_schema
from core.engine.calls import Caller
from core.engine.context import Outcome, StepContext
from core.model.base import Message, Reply, Request, ToolRequest, ToolSpec
from core.text.json_reader import read_object
from core.text.strings import shorten, suggest

# No example call: a small model copies it in place of reading the task.
_ASK = (
    'Reply in JSON, with "calls": a list of every call that the request needs, each with its "name" and '
    '"arguments".'
)
_OR_NONE = "Leave the list empty if no function fits the request, or if its results are already here."
_OR_ANSWER = (
    "If no function fits the request, or its results are already here, give the answer's JSON instead."
)


def function_request(caller: Caller, messages: Sequence[Message], retry: int) -> Request:
    """The role's messages, with the task's functions on offer."""
    task, answer = caller.ctx.task, _answer_schema(caller.ctx)
    # No server holds a reply to a schema while it offers tools. So once an answer is likely, they go too.
    held = answer is not None and (task.tool_turns or caller.ctx.tattoo.objections)
    # Only a schema leaves it no way around a call.
    if calls_natively(caller) and not (task.must_call or held):
        return caller.request(messages, tools=task.functions, retry=retry)
    ask = _ASK if task.must_call else f"{_ASK} {_OR_NONE if answer is None else _OR_ANSWER}"
    return _prompted(caller, messages, task.functions, ask, retry)


def _prompted(
    caller: Caller, messages: Sequence[Message], functions: Sequence[ToolSpec], ask: str, retry: int = 0
) -> Request:
    *earlier, last = without_tool_messages(messages)
    menu = "\n".join(json.dumps(function.model_dump(), ensure_ascii=False) for function in functions)
    last = last.replace(content=f"{last.content}\n\nFunctions:\n{menu}\n\n{ask}")
    answer = _answer_schema(caller.ctx)
    schema = calls_schema(functions, must_call=caller.ctx.task.must_call or answer is not None)
    if answer is not None:  # Its references start from the root.
        shared = {key: answer[key] for key in ("$defs", "definitions") if key in answer}
        schema = shared | {"anyOf": [answer, schema]}
    return caller.request([*earlier, last], schema=schema, retry=retry)


def _answer_schema(ctx: StepContext) -> dict[str, Any] | None:
    """What a reply that calls nothing must fit. The task has it, also where an outer recipe asked for it."""
    rules = () if ctx.task.must_call else ctx.task.constraints
    return next((rule.json_schema for rule in rules if rule.json_schema), None)


def without_tool_messages(messages: Sequence[Message]) -> list[Message]:
    """Earlier calls and results as plain turns, since a chat template with no tools drops or refuses them."""
    plain: list[Message] = []
    for message in messages:
        if message.role == "tool":
            message = Message(
                role="user", content=f"Result of {message.tool_name or 'the call'}: {message.content}"
            )
        elif message.tool_calls:
            content = f"{message.content}\nCalled: {calls_text(message.tool_calls)}".strip()
            message = Message(role="assistant", content=content)
        if plain and plain[-1].role == message.role:  # Many templates insist that turns alternate.
            message = message.replace(content=f"{plain.pop().content}\n\n{message.content}")
        plain.append(message)
    return plain


def chose_no_call(caller: Caller, reply: Reply) -> bool:
    """Whether the reply to a prompted request is the empty list, so that the prose is still to come."""
    if calls_natively(caller) or caller.ctx.task.must_call or reply.finish != "stop":
        return False
    return _is_empty(reply)


async def meant_calls(caller: Caller, reply: Reply, messages: Sequence[Message]) -> list[ToolRequest]:
    """The calls in the latest reply. With none, its prose is the answer.

    Where it may only be quoting one, the model is asked, and held to the schema.
    """
    try:
        return _calls(caller, reply)
    except DoubtfulCallError as doubt:
        if caller.calls_left < 1:
            raise
        functions = caller.ctx.task.functions
        named = [function for function in functions if function.name in doubt.names]
        named = named if named and not caller.ctx.task.must_call else list(functions)
        again = await caller.send(_prompted(caller, messages, named, f"{doubt.question} {_ASK}"))
    with suppress(DoubtfulCallError):
        return [] if _is_empty(again) else _calls(caller, again)
    return []


def _is_empty(reply: Reply) -> bool:
    return reply.text.strip() == "[]" or (read_object(reply.text, ("calls",)) or {}).get("calls") == []


def _calls(caller: Caller, reply: Reply) -> list[ToolRequest]:
    setup = caller.ctx.state.setup
    schemas = {function.name: function.parameters for function in setup.task.functions}
    prompted = caller.ctx.calls[-1].request.format is not None
    if prompted and _answer_schema(caller.ctx) and not reply.tool_calls:
        listed = json.dumps((read_object(reply.text) or {}).get("calls"))
        if not calls_in(listed, setup.task):  # An answer's `name` must not be read as a function's.
            return []
    rescue, harmless = setup.recipe.switches.rescue_calls, caller.ctx.harmless_tools
    calls = read_calls(reply, schemas, rescue=rescue, prompted=prompted, harmless=harmless)
    if setup.task.must_call and not calls and reply.finish == "stop":
        raise UnusableReplyError("it called no function")
    if prompted and not calls and reply.finish == "stop" and read_object(reply.text, ("calls",)):
        raise UnusableReplyError("its list of calls could not be read")
    if any(call.arguments is None for call in calls):
        raise UnusableReplyError("the arguments of its call were not a JSON object")
    if not setup.recipe.switches.check_calls:
        return calls
    return [call.replace(arguments=coerced(call.arguments, schemas.get(call.name, {}))) for call in calls]


def calls_problem(calls: Sequence[ToolRequest], ctx: StepContext) -> str:
    """The first way in which the calls do not fit the task's functions, or nothing."""
    setup = ctx.state.setup
    schemas = {function.name: function.parameters for function in setup.task.functions}
    for call in calls if setup.recipe.switches.check_calls else ():
        if call.name not in schemas:
            hint = suggest(call.name, schemas).rstrip(".")
            return f"there is no function named '{shorten(call.name, 80)}' ({hint})"
        if problem := argument_problem(call.arguments, schemas[call.name]):
            return f"its call of {call.name} did not fit the schema ({problem})"
    return ""


def calls_text(calls: Sequence[ToolRequest]) -> str:
    return json.dumps(
        [{"name": call.name, "arguments": call.arguments} for call in calls], ensure_ascii=False
    )


def failed(outcome: Outcome, problem: str) -> Outcome:
    """Calls that do not fit, after the last try: a candidate that any later attempt outranks."""
    tattoo = outcome.tattoo.replace(critique=f"The last attempt failed: {problem}.")
    return replace(outcome, tattoo=tattoo, summary=f"{outcome.summary}\n\nBut {problem}.", verdict="fail")
