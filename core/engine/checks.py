"""The checks that need no tool."""

from collections import Counter

from core.constraints import check_rules
from core.constraints.repair import repair
from core.engine.context import Check, Outcome, StepContext
from core.engine.state import UNCHECKED
from core.text.answers import answer_key
from core.text.strings import shorten


async def constraints(ctx: StepContext) -> Outcome:
    """Test the answer against the task's stated rules. Passing them all settles it."""
    results = check_rules(ctx.state.setup.task.constraints, ctx.tattoo.answer or "")
    broken = [result.reason for result in results if not result.passed]
    if not broken:
        return Outcome(ctx.tattoo, f"All rules hold ({len(results)} checked).", verdict="pass", settle=True)
    reason = " ".join(broken)
    merit = UNCHECKED * (1 - len(broken) / len(results))
    summary = f"{len(broken)} of {len(results)} rules broken. {reason}"
    return Outcome(ctx.tattoo.replace(critique=reason), summary, verdict="fail", merit=merit)


async def mend_form(ctx: StepContext) -> Outcome:
    """Cut or re-dress the answer where that makes it keep more of the rules."""
    task, answer = ctx.state.setup.task, ctx.tattoo.answer
    mended = answer and repair(task.constraints, answer, task.prompt)
    summary = "The form is left as it is." if mended == answer else f"Mended the form:\n{mended}"
    return Outcome(ctx.tattoo.replace(answer=mended), summary)


async def count_votes(ctx: StepContext) -> Outcome:
    """Take the most common answer among the samples. A tie goes to the earliest."""
    voters = {name for name, stage in ctx.state.setup.recipe.stages.items() if stage.reply == "sample"}
    votes = [(answer_key(a.text), a.text) for a in ctx.tattoo.active if a.author in voters or a.kept]
    if not votes:
        return Outcome(ctx.tattoo, "There are no votes to count.")
    tally = Counter(key for key, _ in votes).most_common()
    winner = next(text for key, text in votes if key == tally[0][0])
    summary = "Votes: " + "; ".join(f"{count} for {shorten(key, 40)}" for key, count in tally[:6])
    return Outcome(ctx.tattoo.replace(answer=winner), summary, attempt=True)


async def list_refuted(ctx: StepContext) -> Outcome:
    """Answer with the ids of the task's claims that were refuted, or `none`."""
    given = {assertion.id for assertion in ctx.state.setup.task.assertions}
    answer = (
        ", ".join(a.id for a in ctx.tattoo.assertions if a.id in given and a.status == "refuted") or "none"
    )
    return Outcome(ctx.tattoo.replace(answer=answer), f"Refuted claims: {answer}.", attempt=True)


CHECKS: dict[str, Check] = {
    "constraints": constraints,
    "mend_form": mend_form,
    "count_votes": count_votes,
    "list_refuted": list_refuted,
}
