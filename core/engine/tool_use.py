"""Letting a role use tools: native calls where the model has them, a constrained action where not."""

import json
from typing import Any

from core.engine.calls import Caller
from core.engine.context import StepContext
from core.engine.prompts import build_messages
from core.engine.tool_schemas import NO_TOOL, action_schema, parameters
from core.memory.tattoo import Tattoo
from core.model.base import Message, Reply, Request, ToolRequest, ToolSpec
from core.protocols.tool_call import ToolCall
from core.text.json_reader import read_object
from core.text.strings import shorten, storable_json


async def use_tools(caller: Caller, *, prose: bool) -> Reply | None:
    """Run the role's tool calls. Return its prose reply, if it gave one while tools were on offer."""
    ctx = caller.ctx
    conversation: list[Message] = []
    reminded = False
    # One call is kept back for the role's own reply.
    while len(ctx.tool_calls) < ctx.state.setup.recipe.budget.tool_calls and caller.calls_left > 1:
        request = tool_request(caller, conversation, constrained=reminded)
        reply = await caller.send(request)
        wanted = _requested(reply, ctx) if reply.finish == "stop" else []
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
        conversation.append(Message(role="assistant", content=reply.text, tool_calls=tuple(wanted)))
        for one in wanted[: ctx.state.setup.recipe.budget.tool_calls - len(ctx.tool_calls)]:
            if _repeats(one, ctx):
                return None
            call = await ctx.call_tool(one.name, one.arguments)
            conversation.append(
                Message(role="tool", content=_outcome(call, ctx), tool_name=one.name, tool_call_id=one.id)
            )
    return None


def tool_request(caller: Caller, conversation: list[Message], *, constrained: bool = False) -> Request:
    ctx = caller.ctx
    if caller.info.tools and not constrained:
        extra = "Use a tool before you answer." if ctx.state.setup.recipe.switches.require_tool else ""
        messages = build_messages(ctx.state, ctx.turn, context_tokens=caller.context_tokens, extra=extra)
        specs = [
            ToolSpec(name=t.name, description=t.description, parameters=parameters(t))
            for t in ctx.tools.values()
        ]
        return caller.request([*messages, *conversation], tools=specs)
    # A fresh context each time: shown its own JSON, a small model goes on writing JSON.
    messages = build_messages(
        ctx.state,
        ctx.turn,
        context_tokens=caller.context_tokens,
        extra=results_text(ctx),
        instruction=_menu(ctx),
    )
    return caller.request(messages, schema=action_schema(ctx.tools.values(), optional=not _owes_a_call(ctx)))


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
    return ctx.state.setup.recipe.switches.require_tool and all(call.error for call in ctx.tool_calls)


def _requested(reply: Reply, ctx: StepContext) -> list[ToolRequest]:
    """The calls in a reply, whether native or written as JSON in its text."""
    requests = list(reply.tool_calls)
    if not requests and (found := read_object(reply.text, ("tool", "name"))):
        name = found.get("tool", found.get("name"))
        arguments = next((found[key] for key in ("arguments", "args", "parameters") if key in found), None)
        # An answer may be JSON with a `name` of its own.
        if isinstance(name, str) and name != NO_TOOL and (name in ctx.tools or arguments is not None):
            requests = [ToolRequest(name=name, arguments=arguments)]
    return [request.replace(arguments=_as_object(request.arguments)) for request in requests]


def _as_object(arguments: object) -> dict[str, Any]:
    try:
        found = read_object(arguments) if isinstance(arguments, str) else storable_json(arguments)
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}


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
    return f"Error: {call.error} {call.hint if ctx.state.setup.recipe.switches.error_hints else ''}".strip()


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
