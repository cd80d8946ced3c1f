"""Letting a role use tools: native calls where the model has them, a constrained action where not."""

import json
from typing import Any

from core.engine.calls import Caller
from core.engine.prompts import build_messages
from core.engine.tool_schemas import NO_TOOL, action_schema, parameters
from core.engine.work import Work
from core.json_reader import read_object
from core.model.base import Message, Reply, Request, ToolRequest, ToolSpec
from core.tattoo import Tattoo
from core.text import shorten, storable_json
from core.tool import ToolCall


async def use_tools(caller: Caller, *, prose: bool) -> Reply | None:
    """Run the role's tool calls. Return its prose reply, if it gave one while tools were on offer."""
    work = caller.work
    conversation: list[Message] = []
    reminded = False
    # One call is kept back for the role's own reply.
    while len(work.tool_calls) < work.state.setup.recipe.budget.tool_calls and caller.calls_left > 1:
        request = tool_request(caller, conversation, constrained=reminded)
        reply = await caller.send(request)
        wanted = _requested(reply, work) if reply.finish == "stop" else []
        if not wanted and request.tools:
            if not _owes_a_call(work):
                return reply if prose else None
            caller.reject("it answered without the required tool call")
            reminded = True  # The constrained action leaves it no way around.
            continue
        if not wanted:
            if reply.finish != "stop" or _owes_a_call(work):
                caller.reject("it was not a tool call")
            return None
        conversation.append(Message(role="assistant", content=reply.text, tool_calls=tuple(wanted)))
        for one in wanted[: work.state.setup.recipe.budget.tool_calls - len(work.tool_calls)]:
            if _repeats(one, work):
                return None
            call = await work.call_tool(one.name, one.arguments)
            conversation.append(
                Message(role="tool", content=_outcome(call, work), tool_name=one.name, tool_call_id=one.id)
            )
    return None


def tool_request(caller: Caller, conversation: list[Message], *, constrained: bool = False) -> Request:
    work = caller.work
    if caller.info.tools and not constrained:
        extra = "Use a tool before you answer." if work.state.setup.recipe.switches.require_tool else ""
        messages = build_messages(work.state, work.turn, context_tokens=caller.context_tokens, extra=extra)
        specs = [
            ToolSpec(name=t.name, description=t.description, parameters=parameters(t))
            for t in work.tools.values()
        ]
        return caller.request([*messages, *conversation], tools=specs)
    # A fresh context each time: shown its own JSON, a small model goes on writing JSON.
    messages = build_messages(
        work.state,
        work.turn,
        context_tokens=caller.context_tokens,
        extra=results_text(work),
        instruction=_menu(work),
    )
    return caller.request(
        messages, schema=action_schema(work.tools.values(), optional=not _owes_a_call(work))
    )


def results_text(work: Work) -> str:
    lines = [f"{_label(call)}{_outcome(call, work)}" for call in work.tool_calls]
    return "\n".join(("Tool results, which you can rely on:", *lines)) if lines else ""


def with_results(work: Work) -> Tattoo:
    """The Tattoo with this turn's tool results in it, as evidence for the roles that follow."""
    tattoo = work.tattoo
    for call in work.tool_calls:
        if not call.error and call.text:
            text = f"{_label(call)}{call.text}"
            tattoo = tattoo.propose(
                text, call.name, evidence=call.evidence or (call.name,), status="supported"
            )
    return tattoo


def _owes_a_call(work: Work) -> bool:
    return work.state.setup.recipe.switches.require_tool and all(call.error for call in work.tool_calls)


def _requested(reply: Reply, work: Work) -> list[ToolRequest]:
    """The calls in a reply, whether native or written as JSON in its text."""
    requests = list(reply.tool_calls)
    if not requests and (found := read_object(reply.text, ("tool", "name"))):
        name = found.get("tool", found.get("name"))
        arguments = next((found[key] for key in ("arguments", "args", "parameters") if key in found), None)
        # An answer may be JSON with a `name` of its own.
        if isinstance(name, str) and name != NO_TOOL and (name in work.tools or arguments is not None):
            requests = [ToolRequest(name=name, arguments=arguments)]
    return [request.but(arguments=_as_object(request.arguments)) for request in requests]


def _as_object(arguments: object) -> dict[str, Any]:
    try:
        found = read_object(arguments) if isinstance(arguments, str) else storable_json(arguments)
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}


def _repeats(request: ToolRequest, work: Work) -> bool:
    repeated = any(
        (call.name, call.arguments) == (request.name, request.arguments) for call in work.tool_calls
    )
    if repeated:
        work.calls[-1] = work.calls[-1].but(problem="it repeated a tool call, which was not run again")
    return repeated


def _label(call: ToolCall) -> str:
    values = "; ".join(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for value in call.arguments.values()
    )
    return "" if values and call.text.startswith(values) else f"{call.name}({shorten(values, 200)}): "


def _outcome(call: ToolCall, work: Work) -> str:
    if not call.error:
        return call.text
    return f"Error: {call.error} {call.hint if work.state.setup.recipe.switches.error_hints else ''}".strip()


def _menu(work: Work) -> str:
    # No example call: a small model copies it in place of reading the task.
    lines = [f"- {tool.name}: {tool.description}" for tool in work.tools.values()]
    if _owes_a_call(work):
        ask = "Call the tool that gets the answer. Reply in JSON."
    elif all(call.error for call in work.tool_calls):
        ask = f'Call the tool that gets the answer, or "{NO_TOOL}" if no tool fits. Reply in JSON.'
    else:  # Without the way out spelt in full, it makes the same call again.
        ask = f'Call a tool only for something new. If the results are enough, reply {{"tool": "{NO_TOOL}"}}.'
    return "\n".join(("Tools:", *lines, ask))
