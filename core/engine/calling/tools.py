"""Letting a role use tools: native calls where the model has them, a constrained action where not."""

import json
from collections.abc import Sequence

from core.basics.errors import UnusableReplyError
from core.engine.calling.arguments import coerced
from core.engine.calling.reading import calls_natively, read_calls
from core.engine.calling.schemas import NO_TOOL, action_schema
from core.engine.calling.written import Schemas, opening_call
from core.engine.calls import Caller
from core.engine.context import StepContext
from core.engine.prompts import build_messages
from core.events.tool_call import ToolCall
from core.memory.tattoo import Tattoo
from core.model.base import Message, Reply, Request, ToolRequest, ToolSpec
from core.text.strings import shorten


async def use_tools(caller: Caller, *, prose: bool) -> Reply | None:
    """Run the role's tool calls. Return its prose reply, if it gave one while tools were on offer.

    Raises `UnusableReplyError` if its calls stay unreadable after it was told why.
    """
    ctx = caller.ctx
    conversation: list[Message] = []
    reminded, problem, retries = False, "", 0
    # One call is kept back for the role's own reply.
    while len(ctx.tool_calls) < ctx.recipe.budget.tool_calls and caller.calls_left > 1:
        request = tool_request(caller, conversation, constrained=reminded, problem=problem)
        reply = _without_runaway(await caller.send(request), ctx)
        try:
            wanted, problem = _requested(reply, ctx, prompted=not request.tools), ""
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
        conversation.append(Message(role="assistant", content=reply.text, tool_calls=tuple(wanted)))
        for one in wanted[: ctx.recipe.budget.tool_calls - len(ctx.tool_calls)]:
            if _repeats(one, ctx):
                return None
            call = await ctx.call_tool(one.name, one.arguments)
            conversation.append(
                Message(role="tool", content=_outcome(call, ctx), tool_name=one.name, tool_call_id=one.id)
            )
    return None


def tool_request(
    caller: Caller, conversation: Sequence[Message] = (), *, constrained: bool = False, problem: str = ""
) -> Request:
    ctx, retry = caller.ctx, int(bool(problem))
    if calls_natively(caller) and not constrained:
        extra = "Use a tool before you answer." if ctx.recipe.switches.require_tool else ""
        messages = build_messages(ctx, context_tokens=caller.context_tokens, extra=extra)
        specs = [
            ToolSpec(name=tool.name, description=tool.description, parameters=dict(tool.parameters))
            for tool in ctx.tools.values()
        ]
        return caller.request(with_reason([*messages, *conversation], problem), tools=specs, retry=retry)
    # A fresh context each time: shown its own JSON, a small model goes on writing JSON.
    messages = build_messages(
        ctx,
        context_tokens=caller.context_tokens,
        extra=results_text(ctx),
        instruction=_menu(ctx),
    )
    schema = action_schema(ctx.tools.values(), optional=not _owes_a_call(ctx))
    return caller.request(with_reason(messages, problem), schema=schema, retry=retry)


def with_reason(messages: Sequence[Message], problem: str, advice: str = "Try again.") -> Sequence[Message]:
    """The messages for another try. The failed reply is not shown, since a small model would copy it."""
    if not problem:
        return messages
    nudge = f"\n\nYour last reply was of no use: {problem}. {advice}"
    return (*messages[:-1], messages[-1].replace(content=messages[-1].content + nudge))


def refuse_calls(reply: Reply, ctx: StepContext) -> None:
    """Once a role's tool use is over, a further call must not pass for its reply."""
    if read_calls(reply, _schemas(ctx), rescue=True, prompted=False):
        raise UnusableReplyError("it was a tool call, and no more can be made")


def results_text(ctx: StepContext) -> str:
    lines = [f"{_label(call)}{_outcome(call, ctx)}" for call in ctx.tool_calls]
    return "\n".join(("Tool results, which you can rely on:", *lines)) if lines else ""


def with_results(ctx: StepContext) -> Tattoo:
    """The Tattoo with this turn's tool results in it, as evidence for the roles that follow."""
    tattoo = ctx.tattoo
    for call in ctx.tool_calls:
        if not call.error and call.text:
            text = f"{_label(call)}{call.text}"
            tattoo = tattoo.propose(
                text, call.name, evidence=call.evidence or (call.name,), status="supported"
            )
    return tattoo


def _owes_a_call(ctx: StepContext) -> bool:
    return ctx.recipe.switches.require_tool and all(call.error for call in ctx.tool_calls)


def _schemas(ctx: StepContext) -> Schemas:
    return {name: tool.parameters for name, tool in ctx.tools.items()}


def _without_runaway(reply: Reply, ctx: StepContext) -> Reply:
    """After a call that the server does not parse, a model may write on until it is cut off."""
    if reply.finish != "length" or not ctx.recipe.switches.rescue_calls:
        return reply
    call = opening_call(reply.text, _schemas(ctx))
    return reply.replace(text=call, finish="stop") if call else reply


def _requested(reply: Reply, ctx: StepContext, *, prompted: bool) -> list[ToolRequest]:
    schemas = _schemas(ctx)
    calls = read_calls(reply, schemas, rescue=ctx.recipe.switches.rescue_calls, prompted=prompted)
    return [
        call.replace(arguments=coerced(call.arguments or {}, schemas.get(call.name, {})))
        for call in calls
        if call.name != NO_TOOL
    ]


def _repeats(request: ToolRequest, ctx: StepContext) -> bool:
    repeated = any(
        (call.name, call.arguments) == (request.name, request.arguments) for call in ctx.tool_calls
    )
    if repeated:
        ctx.calls[-1] = ctx.calls[-1].replace(problem="it repeated a tool call, which was not run again")
    return repeated


def _label(call: ToolCall) -> str:
    values = "; ".join(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for value in call.arguments.values()
    )
    return "" if values and call.text.startswith(values) else f"{call.name}({shorten(values, 200)}): "


def _outcome(call: ToolCall, ctx: StepContext) -> str:
    if not call.error:
        return call.text
    return f"Error: {call.error} {call.hint if ctx.recipe.switches.error_hints else ''}".strip()


def _menu(ctx: StepContext) -> str:
    # No example call: a small model copies it in place of reading the task.
    lines = [f"- {tool.name}: {tool.description}" for tool in ctx.tools.values()]
    if _owes_a_call(ctx):
        ask = "Call the tool that gets the answer. Reply in JSON."
    elif all(call.error for call in ctx.tool_calls):
        ask = f'Call the tool that gets the answer, or "{NO_TOOL}" if no tool fits. Reply in JSON.'
    else:  # Without the way out spelt in full, it makes the same call again.
        ask = f'Call a tool only for something new. If the results are enough, reply {{"tool": "{NO_TOOL}"}}.'
    return "\n".join(("Tools:", *lines, ask))
