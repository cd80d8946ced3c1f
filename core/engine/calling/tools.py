"""Letting a role use tools: native calls where the model has them, a constrained action where not."""

import json
from collections.abc import Sequence
from contextlib import suppress

from core.basics.errors import UnusableReplyError
from core.engine.calling.arguments import coerced
from core.engine.calling.reading import DoubtfulCallError, calls_natively, read_calls
from core.engine.calling.schemas import NO_TOOL, action_schema
from core.engine.calling.written import Schemas, opening_call
from core.engine.calls import Caller
from core.engine.context import StepContext
from core.engine.prompts import build_messages
from core.events.tool_call import ToolCall
from core.memory.tattoo import Tattoo
from core.model.base import Message, Reply, Request, ToolRequest, ToolSpec
from core.protocols.tool import Tool
from core.text.strings import counted, shorten

_CALLS_IN_A_STEP = 4


async def use_tools(caller: Caller, *, prose: bool) -> Reply | None:
    """Run the role's tool calls. Return its prose reply, if it gave one while tools were on offer.

    Raises `UnusableReplyError` if its calls stay unreadable after it was told why.
    """
    ctx = caller.ctx
    conversation: list[Message] = []
    reminded, problem, retries = False, "", 0
    while caller.calls_left > 1:  # One call is kept back for the role's own reply.
        request = tool_request(caller, conversation, constrained=reminded, problem=problem)
        reply = await caller.send(request)
        try:
            wanted, problem = await _meant(caller, reply, prompted=not request.tools), ""
        except UnusableReplyError as error:
            problem, retries = str(error), retries + 1
            caller.reject(problem)
            # Even a role with no retries hears of a bad call once, as it would of bad arguments.
            if retries > max(1, ctx.turn.stage.retries):
                raise
            continue
        if not wanted and request.tools:
            if not _owes_a_call(ctx):
                return reply if prose else None
            caller.reject("it answered without the required tool call")
            reminded = True  # The constrained action leaves it no way around.
            continue
        if not wanted:
            if reply.finish != "stop" or _owes_a_call(ctx):
                caller.reject("it was not a tool call")
            return None
        # A rescued call stays in the text too: a template whose calls go unparsed may not show `tool_calls`.
        text = reply.text if reply.finish == "stop" else opening_call(reply.text, _schemas(ctx))
        conversation.append(Message(role="assistant", content=text, tool_calls=tuple(wanted)))
        before = len(ctx.tool_calls)
        for one in wanted:
            content = _outcome(await _answered(one, caller), ctx)
            conversation.append(
                Message(role="tool", content=content, tool_name=one.name, tool_call_id=one.id)
            )
        if len(ctx.tool_calls) == before or ctx.tool_calls[-1].effect == "over_limit":
            return None
    return None


async def _meant(caller: Caller, reply: Reply, *, prompted: bool) -> list[ToolRequest]:
    """The reply's calls. Where it may only be quoting one, the model is asked, and held to the schema."""
    try:
        return _requested(reply, caller.ctx, prompted=prompted)
    except DoubtfulCallError as doubt:
        if caller.calls_left <= 1:
            return []
        again = await caller.send(tool_request(caller, constrained=True, question=doubt.question))
    try:
        return _requested(again, caller.ctx, prompted=True)
    except UnusableReplyError as error:
        caller.reject(str(error))
        return []


async def _answered(request: ToolRequest, caller: Caller) -> ToolCall:
    ctx, limit = caller.ctx, caller.ctx.recipe.budget.tool_calls or _CALLS_IN_A_STEP
    for call in ctx.tool_calls:
        if (call.name, call.arguments) == (request.name, request.arguments):
            caller.reject("it repeated a tool call, which was not run again")
            return call
    if len(ctx.tool_calls) < limit:
        return await ctx.call_tool(request.name, request.arguments)
    error = f"Not made, as the limit of {counted(limit, 'tool call')} is reached. Say what is left undone."
    call = ToolCall(name=request.name, arguments=request.arguments, error=error, effect="over_limit")
    ctx.record(call)
    return call


def tool_request(
    caller: Caller,
    conversation: Sequence[Message] = (),
    *,
    constrained: bool = False,
    problem: str = "",
    question: str = "",
) -> Request:
    ctx, retry = caller.ctx, int(bool(problem))
    if calls_natively(caller) and not constrained:
        extra = "Use a tool before you answer." if ctx.recipe.switches.require_tool else ""
        messages = build_messages(ctx, context_tokens=caller.context_tokens, extra=extra)
        specs = [spec_of(tool) for tool in ctx.tools.values()]
        return caller.request(with_reason([*messages, *conversation], problem), tools=specs, retry=retry)
    # A fresh context each time: shown its own JSON, a small model goes on writing JSON.
    messages = build_messages(
        ctx, context_tokens=caller.context_tokens, extra=results_text(ctx), instruction=_menu(ctx, question)
    )
    schema = action_schema(ctx.tools.values(), optional=bool(question) or not _owes_a_call(ctx))
    return caller.request(with_reason(messages, problem), schema=schema, retry=retry)


def spec_of(tool: Tool) -> ToolSpec:
    return ToolSpec(name=tool.name, description=tool.description, parameters=dict(tool.parameters))


def with_reason(messages: Sequence[Message], problem: str, advice: str = "Try again.") -> Sequence[Message]:
    """The messages for another try. The failed reply is not shown, since a small model would copy it."""
    if not problem:
        return messages
    nudge = f"\n\nYour last reply was of no use: {problem}. {advice}"
    return (*messages[:-1], messages[-1].replace(content=messages[-1].content + nudge))


def refuse_calls(reply: Reply, ctx: StepContext) -> None:
    """Once a role's tool use is over, a further call must not pass for its reply."""
    with suppress(DoubtfulCallError):
        if read_calls(reply, _schemas(ctx), rescue=True, prompted=False, harmless=ctx.harmless_tools):
            raise UnusableReplyError("it was a tool call, and no more can be made")


def results_text(ctx: StepContext) -> str:
    lines = [f"{result_label(call)}{_outcome(call, ctx)}" for call in ctx.tool_calls]
    return "\n".join(("Tool results, which you can rely on:", *lines)) if lines else ""


def with_results(ctx: StepContext) -> Tattoo:
    """The Tattoo with this turn's tool results in it, as evidence for the roles that follow."""
    tattoo = ctx.tattoo
    for call in ctx.tool_calls:
        if not call.error and call.text:
            text = f"{result_label(call)}{call.text}"
            tattoo = tattoo.propose(
                text, call.name, evidence=call.evidence or (call.name,), status="supported"
            )
    return tattoo


def _owes_a_call(ctx: StepContext) -> bool:
    return ctx.recipe.switches.require_tool and all(call.error for call in ctx.tool_calls)


def _schemas(ctx: StepContext) -> Schemas:
    return {name: tool.parameters for name, tool in ctx.tools.items()}


def _requested(reply: Reply, ctx: StepContext, *, prompted: bool) -> list[ToolRequest]:
    schemas = _schemas(ctx)
    rescue, harmless = ctx.recipe.switches.rescue_calls, [NO_TOOL, *ctx.harmless_tools]
    calls = read_calls(reply, schemas, rescue=rescue, prompted=prompted, harmless=harmless)
    return [
        call.replace(arguments=coerced(call.arguments or {}, schemas.get(call.name, {})))
        for call in calls
        if call.name != NO_TOOL
    ]


def result_label(call: ToolCall) -> str:
    values = "; ".join(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for value in call.arguments.values()
    )
    return "" if values and call.text.startswith(values) else f"{call.name}({shorten(values, 200)}): "


def _outcome(call: ToolCall, ctx: StepContext) -> str:
    if not call.error:
        return call.text
    return f"Error: {call.error} {call.hint if ctx.recipe.switches.error_hints else ''}".strip()


def _menu(ctx: StepContext, question: str) -> str:
    # No example call: a small model copies it in place of reading the task.
    lines = [f"- {tool.name}: {tool.description}" for tool in ctx.tools.values()]
    if question:
        ask = f'\n{question} Reply in JSON, with the tool "{NO_TOOL}" for no call.'
    elif _owes_a_call(ctx):
        ask = "Call the tool that gets the answer. Reply in JSON."
    elif all(call.error for call in ctx.tool_calls):
        ask = f'Call the tool that gets the answer, or "{NO_TOOL}" if no tool fits. Reply in JSON.'
    else:  # Without the way out spelt in full, it makes the same call again.
        ask = f'Call a tool only for something new. If the results are enough, reply {{"tool": "{NO_TOOL}"}}.'
    return "\n".join(("Tools:", *lines, ask))
