"""A role's turn: its tool calls, its reply, and a retry if that reply is unusable."""

from dataclasses import replace

from core.engine.calls import Caller
from core.engine.context import Outcome, StepContext
from core.engine.prompts import build_messages
from core.engine.replies import READERS
from core.engine.replies.base import UnusableReplyError
from core.engine.state import Failure
from core.engine.tool_use import results_text, tool_request, use_tools, with_results
from core.model.base import Reply, Request

_TOO_LONG = "it was cut off at the length limit"
_TOO_SLOW = "it was still being written at the deadline"


async def play(ctx: StepContext) -> Outcome:
    caller, reader = await Caller.open(ctx), READERS[ctx.turn.stage.reply]
    reply = await use_tools(caller, prose=reader.schema is None) if ctx.tools else None
    problem = ""
    for retry in range(ctx.turn.stage.retries + 1):
        if reply is None:
            if caller.calls_left < 1:
                break
            reply = await caller.send(_reply_request(caller, retry, problem))
        try:
            return reader.read(_usable_text(reply, whole=reader.whole), ctx, with_results(ctx))
        except UnusableReplyError as error:
            problem, reply = str(error), None
            caller.reject(problem)
    return _give_up(ctx, problem, attempt=reader.answers)


async def first_request(ctx: StepContext) -> Request:
    """What `play` would send first."""
    caller = await Caller.open(ctx)
    return tool_request(caller, []) if ctx.tools and caller.calls_left > 1 else _reply_request(caller, 0, "")


def _reply_request(caller: Caller, retry: int, problem: str) -> Request:
    ctx = caller.ctx
    messages = build_messages(
        ctx.state, ctx.turn, context_tokens=caller.context_tokens, extra=results_text(ctx)
    )
    if problem:
        # The failed reply is not shown, since a small model would copy it.
        advice = "Be much briefer." if problem in (_TOO_LONG, _TOO_SLOW) else "Try again."
        nudge = f"\n\nYour last reply was of no use: {problem}. {advice}"
        messages = (*messages[:-1], messages[-1].replace(content=messages[-1].content + nudge))
    schema = READERS[ctx.turn.stage.reply].schema
    return caller.request(messages, schema=schema(ctx) if schema else None, retry=retry)


def _usable_text(reply: Reply, *, whole: bool) -> str:
    """The reply's text. A partial reply is never taken for an answer."""
    if reply.finish == "deadline":
        raise UnusableReplyError(_TOO_SLOW)
    if not reply.text.strip():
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
