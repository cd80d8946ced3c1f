"""The checks that need no tool."""

from collections import Counter

from core.answers import answer_key
from core.constraints import check_rules
from core.constraints.repair import repair
from core.engine.state import UNCHECKED
from core.engine.work import Check, Outcome, Work
from core.text import shorten


async def constraints(work: Work) -> Outcome:
    """Test the answer against the task's stated rules. Passing them all settles it."""
    results = check_rules(work.state.setup.task.constraints, work.tattoo.answer or "")
    broken = [result.reason for result in results if not result.passed]
    if not broken:
        return Outcome(work.tattoo, f"All rules hold ({len(results)} checked).", verdict="pass", settle=True)
    reason = " ".join(broken)
    merit = UNCHECKED * (1 - len(broken) / len(results))
    summary = f"{len(broken)} of {len(results)} rules broken. {reason}"
    return Outcome(work.tattoo.but(critique=reason), summary, verdict="fail", merit=merit)


async def mend_form(work: Work) -> Outcome:
    """Cut or re-dress the answer where that makes it keep more of the rules."""
    task, answer = work.state.setup.task, work.tattoo.answer
    mended = answer and repair(task.constraints, answer, task.prompt)
    summary = "The form is left as it is." if mended == answer else f"Mended the form:\n{mended}"
    return Outcome(work.tattoo.but(answer=mended), summary)


async def count_votes(work: Work) -> Outcome:
    """Take the most common answer among the samples. A tie goes to the earliest."""
    voters = {name for name, stage in work.state.setup.recipe.stages.items() if stage.reply == "sample"}
    votes = [(answer_key(a.text), a.text) for a in work.tattoo.active if a.author in voters or a.kept]
    if not votes:
        return Outcome(work.tattoo, "There are no votes to count.")
    tally = Counter(key for key, _ in votes).most_common()
    winner = next(text for key, text in votes if key == tally[0][0])
    summary = "Votes: " + "; ".join(f"{count} for {shorten(key, 40)}" for key, count in tally[:6])
    return Outcome(work.tattoo.but(answer=winner), summary, attempt=True)


async def list_refuted(work: Work) -> Outcome:
    """Answer with the ids of the task's claims that were refuted, or `none`."""
    given = {assertion.id for assertion in work.state.setup.task.assertions}
    answer = (
        ", ".join(a.id for a in work.tattoo.assertions if a.id in given and a.status == "refuted") or "none"
    )
    return Outcome(work.tattoo.but(answer=answer), f"Refuted claims: {answer}.", attempt=True)


CHECKS: dict[str, Check] = {
    "constraints": constraints,
    "mend_form": mend_form,
    "count_votes": count_votes,
    "list_refuted": list_refuted,
}
