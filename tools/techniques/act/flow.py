"""The model chooses calls, Python makes them one to a step, and Python says at the end what was done."""

from core.engine.call_text import calls_in
from core.engine.calling.functions import calls_text
from core.engine.context import Outcome, StepContext
from core.engine.schedule import spent_budget
from core.engine.scope import Scope
from core.events.tool_call import ToolCall
from core.memory.tattoo import Tattoo
from core.plugins.declare import check, flow, reply_kind
from core.plugins.parts import Done
from core.text.json_data import record_of
from core.text.json_reader import read_object
from core.text.strings import shorten
from tools.techniques.act import prompt
from tools.techniques.act.results import calls_of_turn
from tools.techniques.act.state import Proposal, Work

_PATIENCE = 4
"""So many calls that could not be made, with no change between them, end the work."""


@flow
def carry_out(work: Work, ctx: Scope) -> str | Done:
    spent, halted = spent_budget(ctx.state), _halted(work)
    if ctx.ran[-1:] == ("report",):
        return Done(reason=halted or ((spent or ctx.progress.failure or "") if work.reply is None else ""))
    if work.next and not ctx.edited:
        return "critic" if _needs_vetting(work.next[0], ctx) and not spent else "call"
    if spent or (ctx.ran and ctx.progress.failure):
        return "report"
    if halted and not ctx.edited:
        return "conclude" if work.reply is None else "report"
    if work.waiting and work.waiting[-1].choices and not ctx.edited:
        return "pick"
    if ctx.switch("plan_first") and not (ctx.tattoo.plan or ctx.ran):
        return "plan"
    if ctx.edited or work.reply is None:
        return "choose"
    return "review" if ctx.switch("check_undone") and not work.undone_checked else "report"


def _needs_vetting(call: Proposal, ctx: Scope) -> bool:
    if not ctx.switch("vet_changes") or call.objection is not None:
        return False
    return call.name in ctx.registry.tools and not ctx.registry.tools[call.name].read_only


def _halted(work: Work) -> str:
    """The stop reason of work that cannot go on, or nothing."""
    if any(entry.effect == "over_limit" for entry in work.entries[-1:]):
        return "max_tool_calls"
    since = work.done[-1].step if work.done else 0
    in_vain = [
        one.effect in ("withheld", "refused") for one in work.found[-2 * _PATIENCE :] if one.step > since
    ]
    return "stuck" if sum(in_vain) >= _PATIENCE and in_vain[-1] else ""


@reply_kind(solves=True, answers=True, poses=prompt.with_tools, shows=prompt.notes)
def next_calls(reply: str, work: Work, ctx: StepContext) -> Outcome:
    """Calls, or else the last word. In a review, the earlier word stands unless it acts."""
    reviewing = prompt.reviews(ctx)
    work = work.replace(undone_checked=work.undone_checked or reviewing)
    if calls := calls_in(reply, ctx.task):
        first = ctx.calls[0]
        work = work.replace(
            next=tuple(Proposal(name=call.name, arguments=call.arguments) for call in calls),
            reply=None,
            # Its own change takes the place of any that waited.
            waiting=()
            if ctx.edited or any(call.name in ctx.changing_tools for call in calls)
            else work.waiting,
            writes_calls=bool(first.request.tools) and not first.reply.tool_calls,
        )
        return Outcome(ctx.tattoo.keep(work), calls_text(calls), attempt=True)
    work = work.replace(next=(), reply=work.reply if reviewing else reply)
    if ctx.edited:  # It has answered a person's note in words, so no earlier change may go ahead.
        work = work.replace(waiting=())
    return Outcome(ctx.tattoo.keep(work), reply, attempt=True)


@reply_kind(poses=prompt.with_results, shows=prompt.notes, whole=False)
def act_plan(reply: str, tattoo: Tattoo) -> Tattoo:
    return tattoo.replace(plan=reply)


@reply_kind(answers=True, poses=prompt.with_results, shows=prompt.notes)
def last_word(reply: str, work: Work) -> Work:
    return work.replace(reply=reply)


def _objecting(work: Work, objection: str = "") -> Work:
    return work.replace(next=(work.next[0].replace(objection=objection), *work.next[1:]))


@reply_kind(
    schema=record_of({"reason": {"type": "string", "maxLength": 300}, "correct": {"type": "boolean"}}),
    poses=prompt.with_results,
    shows=lambda ctx: {
        "value": ToolCall(**Work.of(ctx.tattoo).next[0].model_dump(exclude={"objection"})).signature
    },
    unusable=_objecting,
)
def call_verdict(reply: str, work: Work) -> Work:
    verdict = read_object(reply, ("correct",)) or {}
    return _objecting(work, str(verdict.get("reason") or "No.") if verdict.get("correct") is False else "")


@check
async def report_changes(work: Work, ctx: StepContext) -> Outcome:
    """From the record, and not from the Tattoo, so that nobody can claim a change that was not made."""
    done: list[str] = []
    undone = []
    for _, call in calls_of_turn(ctx):
        line = f"- {shorten(call.signature, 300)}: {shorten(call.error or call.text, 160)}"
        if call.effect in ("made", "reused") and not call.error:
            done += [line] * (call.effect == "made" or line not in done)
        elif call.effect not in ("", "withheld"):
            undone.append(line)
    lines = ["Changes made:", *done] if done else [f"No change {'is on record' if undone else 'was made'}."]
    record = "\n".join((*lines, *(["Refused, failed or unknown:", *dict.fromkeys(undone)] if undone else ())))
    answer = work.reply if work.reply and _has_form(ctx) else f"{work.reply or ''}\n\n{record}".strip()
    return Outcome(ctx.tattoo.answered(answer), record)


def _has_form(ctx: StepContext) -> bool:
    """Whether the answer must be JSON or a label, which has no room for the list."""
    turn = ctx.turn
    while turn.parent and not turn.state.setup.recipe.answer:
        turn = turn.parent
    form = turn.state.setup.recipe.answer
    return bool(form.json_schema or form.labels)
