"""One call, with the guards that come before it and the hints that come after."""

import json
import re
from itertools import takewhile

from core.engine.calling.arguments import argument_problem, coerced
from core.engine.calling.schemas import simplified
from core.engine.context import Outcome, StepContext
from core.events.tool_call import ToolCall
from core.plugins.declare import check
from core.text.strings import counted, shorten
from tools.techniques.act import prompt
from tools.techniques.act.blanks import after_finding, with_blank
from tools.techniques.act.guesses import Guess, guess_in, is_asked_for, is_words
from tools.techniques.act.results import SEARCH, calls_of_turn, search
from tools.techniques.act.state import Entry, Proposal, Work

_MOST_CALLS = 250
_INSISTENCE = 2
"""A guard holds a call back this often. Then only a person can tell which of the two is right."""
_EMPTY = re.compile(r"|\[\]|\{\}|null|.{0,30}\b(?:no .{0,30}(?:found|result|match)|not found).{0,20}", re.I)
_NOTHING_FOUND = 80
"""Characters. A result this short may only say that the thing is not there."""


@check
async def make_call(work: Work, ctx: StepContext) -> Outcome:
    wanted, *rest = work.next
    tool = ctx.tools.get(wanted.name)
    wanted = wanted.replace(arguments=coerced(wanted.arguments, tool.parameters if tool else {}))
    guess = guess_in(wanted, ctx)
    doubt = _doubt(wanted, guess, work, ctx) if wanted.name in ctx.changing_tools else ""
    if call := _answered_here(wanted, doubt, work, ctx):
        ctx.record(call)
    else:
        earlier = [entry.call for entry in work.entries]
        call = await ctx.call_tool(wanted.name, wanted.arguments, earlier=earlier, doubt=doubt)
    # A search for a made-up address finds nothing, which would pass for proof that there is nothing to do.
    in_vain = call.effect == "withheld" or (not call.effect and len(call.text) < _NOTHING_FOUND)
    entry = Entry(
        step=ctx.state.steps + 1,
        name=call.name,
        arguments=call.arguments,
        result=_shown(call, ctx),
        failed=bool(call.error),
        effect=call.effect,
        guessed=guess if in_vain else None,
    )
    if call.effect in ("made", "reused") and not call.error:
        work = work.replace(done=(*work.done, entry))
    else:
        work = work.replace(found=(*work.found, entry))
    # The calls after one that failed may rest on it, so the model chooses them again.
    work = work.replace(next=() if call.error or entry.guessed else tuple(rest), reply=None)
    if entry.guessed and ctx.switch("fill_blanks"):
        work = with_blank((wanted, *rest), *entry.guessed, work)
    elif not (call.error or call.effect or entry.guessed):
        work = _after_search(call, work, ctx)
    return Outcome(ctx.tattoo.keep(work), f"{shorten(call.signature, 200)}: {shorten(entry.result, 300)}")


def _after_search(call: ToolCall, work: Work, ctx: StepContext) -> Work:
    """What Python can do next without the model."""
    if work.next:
        return work
    if not _is_empty(call):
        return after_finding(call, work) if work.waiting else work
    # A small model fills in filters that nobody asked for, most of all with today's date, or gives one twice.
    given, tool = call.arguments, ctx.tools.get(call.name)
    optional = [key for key in given if tool and key not in tool.parameters.get("required", ())]
    twice = [key for key in optional if [*given.values()].count(given[key]) > 1 and is_words(given[key])][:1]
    idle = [key for key in optional if not is_asked_for(given[key], ctx)][-1:] or twice
    wider = Proposal(name=call.name, arguments={key: one for key, one in given.items() if key not in idle})
    if ctx.switch("widen_searches") and idle and wider.arguments:
        return work.replace(next=(wider,), found=work.found[:-1])  # The wider search stands for this one.
    return work


def _is_empty(call: ToolCall) -> bool:
    return not call.effect and bool(_EMPTY.fullmatch(call.text.strip()))


def _doubt(wanted: Proposal, guess: Guess | None, work: Work, ctx: StepContext) -> str:
    """What speaks against a change."""
    if ctx.switch("catch_repeats") and any(entry.is_call(wanted) for entry in work.done):
        return "This call has been made already."
    if guess:
        return f"The {guess.argument} '{shorten(guess.value, 80)}' is a guess, and was not looked up."
    return wanted.objection or ""


def _answered_here(wanted: Proposal, doubt: str, work: Work, ctx: StepContext) -> ToolCall | None:
    """The outcome of a call that reaches no tool."""
    call = ToolCall(name=wanted.name, arguments=wanted.arguments)
    if len(calls_of_turn(ctx)) >= (limit := ctx.recipe.budget.tool_calls or _MOST_CALLS):
        error = f"Not made, as the limit of {counted(limit, 'tool call')} is reached."
        return call.replace(error=error, effect="over_limit")
    if reason := _held_back(wanted, doubt, work, ctx):
        return call.replace(error=f"Not made. {reason}", effect="withheld")
    query = str(wanted.arguments.get("query") or "")
    if wanted.name in ctx.tools or wanted.name not in (SEARCH.name, prompt.FIND_TOOLS):
        return None
    if wanted.name == SEARCH.name:
        return call.replace(text=search(query, wanted.arguments.get("page"), ctx))
    return call.replace(text=f"You can now call: {', '.join(prompt.best_tools(query, ctx)) or 'no other'}.")


def _held_back(wanted: Proposal, doubt: str, work: Work, ctx: StepContext) -> str:
    tool = ctx.tools.get(wanted.name)
    if tool and (problem := argument_problem(wanted.arguments, dict(tool.parameters))):
        takes = json.dumps(simplified(tool.parameters)["properties"])
        return f"The arguments do not fit ({problem}). It takes: {takes}"
    # A read is worth making again once something has changed, or its result is out of sight.
    fresh = takewhile(lambda one: one not in work.done[-1:], reversed(prompt.in_view(work, ctx)))
    same = (one for one in (*fresh, *work.done[-1:]) if one.effect in ("", "made", "reused"))
    if ctx.switch("catch_repeats") and any(one.is_call(wanted) for one in same):
        return "You have just made this very call. Use its result, try something else, or give your answer."
    times_held = sum(entry.effect == "withheld" and entry.is_call(wanted) for entry in work.found[-8:])
    return doubt if times_held < _INSISTENCE else ""


def _shown(call: ToolCall, ctx: StepContext) -> str:
    if call.error:
        text, hint = f"Error: {call.error}" if call.effect in ("", "made") else call.error, call.hint
    else:
        text, empty = call.text, _is_empty(call)
        hint = "(Nothing matched. If something should, try fewer arguments, or other words.)" * empty
    return f"{text} {hint}" if hint and ctx.switch("error_hints") else text
