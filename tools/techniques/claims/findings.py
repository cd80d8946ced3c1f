"""A task that asks which of its claims are wrong, and the answer to it."""

import re

from core.engine.context import Outcome, StepContext
from core.plugins.declare import check, condition
from core.protocols.task import Task

_ABOUT_CLAIMS = re.compile(r"(?i)\b(?:claim|assertion|statement)s?\b")


@condition
def reviews_claims(task: Task) -> bool:
    return bool(task.assertions and _ABOUT_CLAIMS.search(task.prompt))


@check
async def list_refuted(ctx: StepContext) -> Outcome:
    """Answer with the ids of the task's claims that were refuted, or `none`."""
    given = {assertion.id for assertion in ctx.task.assertions}
    refuted = [a.id for a in ctx.tattoo.assertions if a.id in given and a.status == "refuted"]
    answer = ", ".join(refuted) or "none"
    return Outcome(ctx.tattoo.replace(answer=answer), f"Refuted claims: {answer}.", attempt=True)
