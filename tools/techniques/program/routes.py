"""Writing and running programs, and which route is called for next."""

from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Assertion, Tattoo
from core.plugins.declare import condition, reply_kind
from core.protocols.tool import call_tool
from core.text.strings import shorten
from tools.sandbox.python import PYTHON
from tools.techniques.program.code import as_answer, code_in, computes
from tools.techniques.shared.agreement import SHORT_CHARS, option_in, options_of, short_answer
from tools.techniques.shared.votes import Route, Vote, votes_in

_MOST_FAILURES = 2


def _written(reply: str, ctx: StepContext, tattoo: Tattoo, route: Route) -> Outcome:
    """A reply with no code still counts, as a vote that nothing computed."""
    code = code_in(reply)
    kind = "program" if code.strip() else "vote"
    text = code if code.strip() else short_answer(reply) or reply
    return Outcome(tattoo.add(text, ctx.name, kind=kind, data=Vote(route=route)), reply)


@reply_kind(whole=False)
def program(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    return _written(reply, ctx, tattoo, "program")


@reply_kind(whole=False)
def transcript(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    return _written(reply, ctx, tattoo, "transcript")


@reply_kind(solves=True, whole=False)
def ruling(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """The Judge's own solution. One that was cut off still uses up its turn."""
    return Outcome(tattoo.add(reply, ctx.name, kind="vote"), reply)


def waiting_programs(tattoo: Tattoo) -> list[Assertion]:
    return [a for a in tattoo.active if a.kind == "program" and a.status == "open"]


async def run(written: Assertion, ctx: StepContext, tattoo: Tattoo) -> tuple[Tattoo, str]:
    """The Tattoo with the program's output as a vote, or with why it failed; and what happened."""
    # Not the registry's tool of that name, which may be a user's own and have no sandbox.
    call = await call_tool(
        {PYTHON.name: PYTHON}, PYTHON.name, {"code": written.text}, ctx.task, tattoo, ctx.emit
    )
    ctx.tool_calls.append(call)
    answer = "" if call.error else as_answer(call.text, ctx.task.locale)
    options = options_of(ctx.task)
    problem = f"{call.error} {call.hint}".strip()
    if len(answer) > SHORT_CHARS or answer == "None":
        problem = "It did not print a short answer."
    elif answer and options and not option_in(answer, options):
        problem = f"It printed {shorten(answer, 80)}, which is none of the options."
    if problem:
        problem = f"An earlier program failed. {problem}"
        return tattoo.change(written.id, status="refuted", note=problem).replace(critique=problem), problem
    if letter := option_in(answer, options):
        answer = f"({letter}) {options[letter]}"
    vote = Vote(route=Vote.of(written).route, computed=computes(written.text))
    tattoo = tattoo.change(written.id, status="supported").add(answer, ctx.name, kind="vote", data=vote)
    return tattoo.replace(critique=""), f"The program gives {answer.rstrip('.')}."


def _may_write(ctx: Scope, route: Route) -> bool:
    """A route is tried until it gives a vote or has failed twice, counted from the first answer."""
    votes = votes_in(ctx.tattoo)
    if not votes or votes_in(ctx.tattoo, route) or waiting_programs(ctx.tattoo) or ctx.progress.verdict:
        return False
    since = ctx.tattoo.recent[ctx.tattoo.recent.index(votes[0]) :]
    return sum(a.kind == "program" and Vote.of(a).route == route for a in since) < _MOST_FAILURES


@condition
def needs_program(ctx: Scope) -> bool:
    # A program would only bring back the answer that a user's check has refused.
    return _may_write(ctx, "program") and not ctx.tattoo.objections


@condition
def routes_disagree(ctx: Scope) -> bool:
    others = votes_in(ctx.tattoo, "program")
    return any(short_answer(vote.text) for vote in others) and _may_write(ctx, "transcript")


@condition
def needs_judge(ctx: Scope) -> bool:
    open_question = ctx.progress.verdict is None and len(votes_in(ctx.tattoo, "prose")) == 1
    return open_question and bool(votes_in(ctx.tattoo, "transcript"))


@condition
def has_new_route(ctx: Scope) -> bool:
    """The latest step added a program or a further vote."""
    added = ctx.state.last.changes.added if ctx.state.last and ctx.state.last.kind == "role" else ()
    return any(a.kind in ("program", "vote") for a in added) and bool(
        waiting_programs(ctx.tattoo) or votes_in(ctx.tattoo)[1:]
    )
