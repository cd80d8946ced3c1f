"""Testing an answer against the task's rules."""

from core.constraints import check_rules
from core.constraints.check import broken_rules
from core.engine.context import Outcome, StepContext
from core.engine.state import UNCHECKED
from core.plugins.declare import check, condition
from core.protocols.task import Task


@check
async def constraints(ctx: StepContext) -> Outcome:
    """Test the answer against the task's stated rules. Passing them all settles it."""
    results = check_rules(ctx.task.constraints, ctx.tattoo.answer or "")
    broken = [result.reason for result in results if not result.passed]
    if not broken:
        return Outcome(ctx.tattoo, f"All rules hold ({len(results)} checked).", verdict="pass", settle=True)
    reason = " ".join(broken)
    rank = UNCHECKED * (1 - len(broken) / len(results))
    summary = f"{len(broken)} of {len(results)} rules broken. {reason}"
    return Outcome(ctx.tattoo.replace(critique=reason), summary, verdict="fail", rank=rank)


@condition
def breaks_rules(task: Task, answer: str) -> bool:
    return bool(broken_rules(task.constraints, answer))
