"""A role's turn: its tool calls, its reply, and a retry if that reply is unusable."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from core.basics.errors import UnusableReplyError
from core.engine.calling import functions
from core.engine.calling.tools import (
    refuse_calls,
    results_text,
    tool_request,
    use_tools,
    with_reason,
    with_results,
)
from core.engine.calls import Caller
from core.engine.context import Outcome, StepContext
from core.engine.outcomes import read_reply
from core.engine.prompts import build_messages
from core.engine.remembered import needs_choosing, recalled
from core.engine.state import Failure, Setup
from core.model.base import Message, Reply, Request
from core.model.faults import ToolsRefusedError
from core.text.strings import shorten

_TOO_LONG = "it was cut off at the length limit"
_TOO_SLOW = "it was still being written at the deadline"


async def play(ctx: StepContext) -> Outcome:
    ctx = _posed(ctx)
    try:
        return await _play(ctx)
    except ToolsRefusedError:  # The model is now described as having none, so they go in the prompt.
        return await _play(ctx)


async def _play(ctx: StepContext) -> Outcome:
    caller, reader = await Caller.open(ctx), ctx.reply_kind
    # The first search of a memory takes seconds, so it is also made ahead of any stage that picks from it.
    if (ctx.turn.stage.remembers or not ctx.tattoo.search_words) and needs_choosing(ctx.state):
        await asyncio.to_thread(recalled, ctx.state, ctx.registry.embedder, caller.context_tokens)
    prose = reader.schema is None and not _has_functions(ctx)
    try:
        reply = await use_tools(caller, prose=prose) if _runs_tools(ctx) else None
    except UnusableReplyError as error:
        return _give_up(ctx, str(error), attempt=reader.answers)
    problem = ""
    for retry in range(ctx.turn.stage.retries + 1):
        if reply is None:
            if caller.calls_left < 1:
                break
            reply = await caller.send(_reply_request(caller, retry, problem))
        try:
            if _has_functions(ctx):
                return await _read_with_functions(caller, reply, retry)
            if ctx.tools and prose:
                refuse_calls(reply, ctx)
            return _read(reply, ctx)
        except UnusableReplyError as error:
            problem, reply = str(error), None
            caller.reject(problem)
    return _give_up(ctx, problem, attempt=reader.answers)


async def first_request(ctx: StepContext) -> Request:
    """What `play` would send first."""
    caller = await Caller.open(_posed(ctx))
    return (
        tool_request(caller) if _runs_tools(ctx) and caller.calls_left > 1 else _reply_request(caller, 0, "")
    )


def _posed(ctx: StepContext) -> StepContext:
    """With the task, or the whole setup, as the role gets it. The copy adds to the same lists of calls."""
    if not (poses := ctx.reply_kind.poses):
        return ctx
    posed = poses(ctx)
    setup = posed if isinstance(posed, Setup) else ctx.state.setup.replace(task=posed)
    return replace(ctx, state=replace(ctx.state, setup=setup))


def _runs_tools(ctx: StepContext) -> bool:
    """A kind that poses its own task decides itself which tools to show, and when they run."""
    return bool(ctx.tools) and not ctx.reply_kind.poses


def _has_functions(ctx: StepContext) -> bool:
    """A task's functions go to each role that answers it, or that solves it again to compare."""
    return bool(ctx.task.functions) and ctx.reply_kind.solves


def _messages(caller: Caller, problem: str = "") -> Sequence[Message]:
    ctx = caller.ctx
    messages = build_messages(ctx, context_tokens=caller.context_tokens, extra=results_text(ctx))
    advice = "Be much briefer." if problem in (_TOO_LONG, _TOO_SLOW) else "Try again."
    return with_reason(messages, problem, advice)


def _reply_request(caller: Caller, retry: int, problem: str) -> Request:
    ctx, messages = caller.ctx, _messages(caller, problem)
    if _has_functions(ctx):
        return functions.function_request(caller, messages, retry)
    return caller.request(messages, schema=_schema(ctx), retry=retry)


def _schema(ctx: StepContext) -> dict[str, Any] | None:
    """What the server holds the reply to: its kind's schema, or for an answer the recipe's."""
    kind, form = ctx.reply_kind, ctx.recipe.answer
    if kind.schema or not kind.answers:
        return kind.schema(ctx) if kind.schema else None
    if form.labels and ctx.tattoo.objections:  # Not at first: a forced label comes in quotes, as JSON.
        return {"type": "string", "enum": list(form.labels)}
    return form.json_schema or None


def _read(reply: Reply, ctx: StepContext) -> Outcome:
    return read_reply(ctx, _usable_text(reply, whole=ctx.reply_kind.whole), with_results(ctx))


async def _read_with_functions(caller: Caller, reply: Reply, retry: int) -> Outcome:
    """The reply's calls, as a JSON list, stand in for its text."""
    ctx = caller.ctx
    if functions.chose_no_call(caller, reply):
        if caller.calls_left < 1:
            return _read(reply.replace(text="[]"), ctx)
        messages = functions.without_tool_messages(_messages(caller))
        reply = await caller.send(caller.request(messages, retry=retry))
    if not (calls := await functions.meant_calls(caller, reply, _messages(caller))):
        return _read(reply, ctx)
    problem = functions.calls_problem(calls, ctx)
    if problem and retry < ctx.turn.stage.retries and caller.calls_left >= 1:
        raise UnusableReplyError(problem)
    outcome = _read(reply.replace(text=functions.calls_text(calls), finish="stop"), ctx)
    return functions.failed(outcome, problem) if problem and outcome.attempt else outcome


def _usable_text(reply: Reply, *, whole: bool) -> str:
    """The reply's text. A partial reply is never taken for an answer."""
    if reply.finish == "deadline":
        raise UnusableReplyError(_TOO_SLOW)
    if reply.malformed:
        raise UnusableReplyError(f"the server could not read it ({shorten(reply.malformed, 200)})")
    if not reply.text.strip() and not (reply.tool_calls and reply.finish == "length" and whole):
        raise UnusableReplyError(
            "its thinking left no room for a reply" if reply.thinking else "it was empty"
        )
    if reply.finish == "length" and whole:
        raise UnusableReplyError(_TOO_LONG)
    return reply.text.strip()


def _give_up(ctx: StepContext, problem: str, *, attempt: bool) -> Outcome:
    failure: Failure = "timeout" if problem == _TOO_SLOW else "unusable_reply"
    limit = {_TOO_LONG: "num_predict, or the stage's max_tokens", _TOO_SLOW: "call_seconds"}.get(problem)
    summary = f"No usable reply: {problem}." + (f" The setting for that is {limit}." if limit else "")
    outcome = Outcome(with_results(ctx), summary, attempt=attempt, failure=failure)
    if not attempt:
        return outcome
    # The reason is left for whichever role tries next.
    return replace(outcome, tattoo=outcome.tattoo.replace(critique=f"The last attempt failed: {problem}."))
