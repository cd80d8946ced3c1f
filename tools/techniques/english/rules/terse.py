"""Replies of a word or two. Held to such a form, a small model guesses, or copies the form's example."""

from core.constraints.check import broken_rules
from core.engine.context import Outcome, StepContext
from core.plugins.declare import check
from core.text.answers import undressed
from core.text.measure import occurrences
from tools.techniques.english.rules.ordering import HINT
from tools.techniques.english.rules.repair import repair


@check
async def lift_answer(ctx: StepContext) -> Outcome:
    """Answer with the one part of the notes that has the wanted form, if there is just one."""
    task, tattoo = ctx.task, ctx.tattoo
    notes = [note for note in tattoo.working if note.kind != HINT]
    lifted = repair(task.constraints, notes[-1].text, task.locale) if notes else ""
    if lifted and not broken_rules(task.constraints, lifted):
        return Outcome(tattoo.replace(answer=lifted), f"The notes hold the answer: {lifted}", attempt=True)
    # A remark that misses the form would only lead the next role away from it. Sums still help.
    remarks = [a for a in notes if a.status == "open" and "=" not in a.text]
    return Outcome(tattoo.retire(remarks, "it has no answer in the wanted form"), "The notes hold no answer.")


@check
async def refuse_echo(ctx: StepContext) -> Outcome:
    """Fail an answer that is only a rule's own example or opening words."""
    task, answer = ctx.task, undressed(ctx.tattoo.answer or "")
    wordings = (rule.describe() for rule in task.constraints if rule.kind in ("pattern", "starts_with"))
    opening = any(rule.kind == "starts_with" and undressed(rule.text) == answer for rule in task.constraints)
    example = any(occurrences(f'"{answer}"', text) or text.endswith(f" {answer}.") for text in wordings)
    if not opening and (not example or occurrences(answer, task.without_rules(task.source))):
        return Outcome(ctx.tattoo, "The answer is no copy of a rule.")
    critique = "Give the answer itself, in that form."
    return Outcome(ctx.tattoo.replace(critique=critique), "It only copies a rule.", verdict="fail", rank=0.45)
