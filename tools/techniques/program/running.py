"""Taking a program out of a reply, and running it in the sandbox for its vote."""

from core.engine.context import StepContext
from core.plugins.declare import reply_kind
from core.protocols.tool import call_tool
from core.text.strings import shorten
from tools.sandbox.python import PYTHON
from tools.techniques.program.code import as_answer, code_in
from tools.techniques.shared.agreement import SHORT_CHARS, option_in, options_of, short_answer
from tools.techniques.shared.votes import Route, Vote, Votes


def _written(reply: str, route: Route) -> Vote:
    """A reply with no code still counts, as a vote that nothing computed."""
    if (code := code_in(reply)).strip():
        return Vote(route=route, code=code)
    return Vote(route=route, text=short_answer(reply) or reply)


@reply_kind(whole=False)
def program(reply: str, votes: Votes) -> Votes:
    return votes.plus(_written(reply, "program"))


@reply_kind(whole=False)
def transcript(reply: str, votes: Votes) -> Votes:
    return votes.plus(_written(reply, "transcript"))


async def run_programs(votes: Votes, ctx: StepContext) -> tuple[Votes, list[str]]:
    """The votes with each waiting program's output or problem, and what happened."""
    cast, reports = list(votes.cast), []
    for place, vote in enumerate(cast):
        if not (vote.text or vote.problem):
            cast[place] = vote = await _run(vote, ctx)
            reports.append(vote.problem or f"The program gives {vote.text.rstrip('.')}.")
    return votes.replace(cast=tuple(cast)), reports


async def _run(vote: Vote, ctx: StepContext) -> Vote:
    # Not the registry's tool of that name, which may be a user's own and have no sandbox.
    tools, task = {PYTHON.name: PYTHON}, ctx.task
    call = await call_tool(tools, PYTHON.name, {"code": vote.code}, task, ctx.tattoo, ctx.emit)
    ctx.tool_calls.append(call)
    answer, options = "" if call.error else as_answer(call.text, task.locale), options_of(task)
    problem = f"{call.error} {call.hint}".strip()
    if not problem and (not 0 < len(answer) <= SHORT_CHARS or answer == "None"):
        problem = "It did not print a short answer."
    elif answer and options and not option_in(answer, options):
        problem = f"It printed {shorten(answer, 80)}, which is none of the options."
    if problem:
        return vote.replace(problem=f"An earlier program failed. {problem}")
    letter = option_in(answer, options)
    return vote.replace(text=f"({letter}) {options[letter]}" if letter else answer)
