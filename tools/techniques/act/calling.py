"""One call, with the guards that come before it and the hints that come after."""

import json
import re
from collections.abc import Iterator
from itertools import takewhile

from core.engine.calling.arguments import argument_problem, coerced
from core.engine.calling.schemas import simplified
from core.engine.context import Outcome, StepContext
from core.events.tool_call import ToolCall
from core.plugins.declare import check
from core.text.strings import counted, shorten
from tools.techniques.act import prompt
from tools.techniques.act.results import SEARCH, calls_of_turn, search, whole_text
from tools.techniques.act.state import Entry, Proposal, Work

_MOST_CALLS = 250
_INSISTENCE = 2
"""A guard that only guesses holds a call back this often, and then gives way."""
_ID_NAME = re.compile(r"(?:^|_)(?i:ids?)$|[a-z](?:Id|ID)s?$")
_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|https?://\S+")
_EMPTY = ("", "[]", "{}", "null", "It gave no result.")
_LOOK_UP = "is in neither the task nor a result. Do not guess it: look it up with a tool."


@check
async def make_call(work: Work, ctx: StepContext) -> Outcome:
    wanted, *rest = work.next
    if tool := ctx.tools.get(wanted.name):
        wanted = wanted.replace(arguments=coerced(wanted.arguments, tool.parameters))
    if call := _answered_here(wanted, work, ctx):
        ctx.record(call)
    else:
        # It has been told that the change is made already, and insists. Only a person can tell who is right.
        again = ctx.switch("catch_repeats") and _same_change(wanted, work)
        call = await ctx.call_tool(
            wanted.name,
            wanted.arguments,
            earlier=[entry.call for entry in work.entries],
            doubt="This call has been made once already." if again else "",
        )
    entry = Entry(
        step=ctx.state.steps + 1,
        name=call.name,
        arguments=call.arguments,
        result=_shown(call, ctx),
        failed=bool(call.error),
        effect=call.effect,
    )
    if call.effect in ("made", "reused") and not call.error:
        work = work.replace(done=(*work.done, entry))
    else:
        work = work.replace(found=(*work.found, entry))
    # The calls after one that failed may rest on it, so the model chooses them again.
    work = work.replace(next=() if call.error else tuple(rest), reply=None)
    return Outcome(ctx.tattoo.keep(work), f"{shorten(call.signature, 200)}: {shorten(entry.result, 300)}")


def _answered_here(wanted: Proposal, work: Work, ctx: StepContext) -> ToolCall | None:
    """The outcome of a call that reaches no tool."""
    call, limit = (
        ToolCall(name=wanted.name, arguments=wanted.arguments),
        ctx.recipe.budget.tool_calls or _MOST_CALLS,
    )
    if len(work.found) + len(work.done) >= limit:
        error = f"Not made, as the limit of {counted(limit, 'tool call')} is reached."
        return call.replace(error=error, effect="over_limit")
    if reason := _held_back(wanted, work, ctx):
        return call.replace(error=f"Not made: {reason}", effect="withheld")
    if wanted.name in ctx.tools:
        return None
    query = str(wanted.arguments.get("query") or "")
    if wanted.name == SEARCH.name:
        return call.replace(text=search(query, wanted.arguments.get("page"), ctx))
    if wanted.name == prompt.FIND_TOOLS:
        return call.replace(
            text=f"You can now call: {', '.join(prompt.best_tools(query, ctx)) or 'no other'}."
        )
    return None


def _held_back(wanted: Proposal, work: Work, ctx: StepContext) -> str:
    tool, entries = ctx.tools.get(wanted.name), work.entries
    if tool and (problem := argument_problem(wanted.arguments, dict(tool.parameters))):
        takes = json.dumps(simplified(tool.parameters)["properties"])
        return f"the arguments do not fit ({problem}). It takes: {takes}"
    times_held = sum(entry.effect == "withheld" and entry.is_call(wanted) for entry in entries[-6:])
    if ctx.switch("catch_repeats"):
        # A read is worth making again once something has changed, or its result is out of sight.
        fresh = takewhile(lambda one: one not in work.done[-1:], reversed(prompt.in_view(work, ctx)))
        if any(one.is_call(wanted) and one.effect in ("", "made") for one in fresh):
            return "you have just made this very call. Use its result, or try something else."
        if (same := _same_change(wanted, work)) and (same == work.done[-1] or times_held < _INSISTENCE):
            return f"it is done already, and gave: {shorten(same.result, 200)} Go on, or give your answer."
    if not tool or tool.read_only or times_held >= _INSISTENCE:
        return ""
    if ctx.switch("ground_ids") and ctx.harmless_tools and (guess := _guessed(wanted.arguments, ctx)):
        return f"{guess} {_LOOK_UP}"
    return wanted.objection or ""


def _same_change(wanted: Proposal, work: Work) -> Entry | None:
    return next((entry for entry in reversed(work.done) if entry.is_call(wanted)), None)


def _guessed(arguments: dict[str, object], ctx: StepContext) -> str:
    """The first id or address among the arguments that nothing has given."""
    if not (values := list(_references(arguments))):
        return ""
    tattoo = ctx.tattoo
    given = [ctx.task.source, ctx.goal, ctx.recipe.system, *ctx.earlier, *tattoo.notes.values()]
    given += [*(one.text for one in tattoo.active), *(message.content for message in ctx.task.history)]
    for _, call in calls_of_turn(ctx):
        if call.effect == "refused" or not call.error:  # A person's reason may name the right one.
            given.append(call.error or whole_text(call))
    text = "\n".join(given)
    known = (re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text, re.IGNORECASE) for value in values)
    return next(
        (f"'{shorten(value, 80)}'" for value, found in zip(values, known, strict=True) if not found), ""
    )


def _references(value: object, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _references(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from _references(item, name)
    elif (
        type(value) in (str, int)
        and value != ""
        and (_ID_NAME.search(name) or _ADDRESS.fullmatch(str(value)))
    ):
        yield str(value)


def _shown(call: ToolCall, ctx: StepContext) -> str:
    text = f"Error: {call.error}" if call.error and call.effect in ("", "made") else call.error or call.text
    if not ctx.switch("error_hints") or call.name not in ctx.harmless_tools or call.effect:
        return f"{text} {call.hint * ctx.switch('error_hints')}".strip()
    if call.error:
        return f"{text} {call.hint}".strip()
    # An empty search for a made-up address would pass for proof that there is nothing to do.
    if guess := _guessed(call.arguments, ctx):
        return f"{text}\n(Note: {guess} {_LOOK_UP})"
    if text.strip() in _EMPTY:
        return f"{text}\n(Note: nothing matched. If something should, use fewer arguments or a single word.)"
    return text
