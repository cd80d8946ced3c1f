"""The check that redoes a role's arithmetic. Small models set sums up well and compute them badly."""

import time

from core.engine.context import Outcome, StepContext
from core.events.tool_call import ToolCall
from core.memory.tattoo import Tattoo
from core.plugins.declare import check, condition
from core.protocols.task import Task
from tools.maths.expression import format_number, json_number
from tools.techniques.shared.sums.equations import Equation, Worksheet

CHECKED = "sums checked"


@condition
def has_sums(task: Task, tattoo: Tattoo) -> bool:
    in_answer = "=" in (tattoo.answer or "") and not task.functions
    return in_answer or any("=" in a.text and a.status == "open" for a in tattoo.active)


@check
async def redo_sums(ctx: StepContext) -> Outcome:
    """Redo each new equation in the Tattoo, and carry the corrections through to the answer."""
    tattoo = ctx.tattoo
    told = "\n".join((*(message.content for message in ctx.task.history), ctx.task.prompt))
    sheet = Worksheet.for_task(told, ctx.task.locale)
    for assertion in tattoo.active:
        if assertion.status != "open" or assertion.note.startswith(CHECKED):
            continue
        started, done = time.perf_counter(), len(sheet.equations)
        text = sheet.redo(assertion.text)
        _record(ctx, sheet.equations[done:], time.perf_counter() - started)
        if text != assertion.text and assertion.kept:  # A person's words are challenged, never rewritten.
            tattoo = tattoo.challenge(assertion.id, f"{CHECKED}; it should read: {text}")
        elif text != assertion.text:
            tattoo = tattoo.change(assertion.id, text=text, note=f"{CHECKED}; it read: {assertion.text}")
        elif len(sheet.equations) > done:
            tattoo = tattoo.change(assertion.id, note=CHECKED)
    if tattoo.answer is not None and "```" not in tattoo.answer:  # An equals sign in code is no sum.
        # Line by line, since an answer may be a whole reply with working of its own.
        lines = [sheet.redo(line) for line in tattoo.answer.split("\n")]
        tattoo = tattoo.replace(answer="\n".join(lines))
    return Outcome(tattoo, _summary(sheet, ctx.tattoo.answer != tattoo.answer and tattoo.answer))


def _record(ctx: StepContext, equations: list[Equation], seconds: float) -> None:
    for equation in (one for one in equations if one.verdict != "unclear"):
        call = ToolCall(name="calculator", arguments={"expression": equation.expression})
        result, text = json_number(equation.value), format_number(equation.value)
        ctx.record(call.replace(result=result, text=text, seconds=seconds / len(equations)))


def _summary(sheet: Worksheet, new_answer: str | bool | None) -> str:
    if not sheet.equations:
        return "There are no new sums to redo."
    wrong = dict.fromkeys(
        f"{one.expression} is {format_number(one.value)}, not {format_number(one.claimed)}."
        for one in sheet.equations
        if one.verdict == "wrong"
    )
    if wrong:
        return "\n".join((*wrong, *([f"The answer is now: {new_answer}"] if new_answer else [])))
    if unclear := next((one for one in sheet.equations if one.verdict == "unclear"), None):
        return f"{unclear.expression} may have another meaning, and is left alone."
    return "Every sum is right."
