"""Counting votes until one answer is far enough ahead."""

from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Assertion, Tattoo
from core.plugins.declare import check, condition, switch
from core.protocols.task import Task
from core.text.strings import shorten
from tools.techniques.shared.agreement import short_answer
from tools.techniques.shared.votes import agree, votes_in

LEAD = switch("lead", 2, ge=1, le=50)


def camps(tattoo: Tattoo, task: Task) -> list[list[Assertion]]:
    """The votes grouped by answer, the largest group first. A tie goes to the earliest."""
    groups: list[list[Assertion]] = []
    for vote in votes_in(tattoo):
        if group := next((group for group in groups if agree(group[0], vote, task)), None):
            group.append(vote)
        else:
            groups.append([vote])
    return sorted(groups, key=len, reverse=True)


@condition
def can_vote(ctx: Scope) -> bool:
    """Free text has no answer to count, which shows once two samples in a row have given none."""
    votes = votes_in(ctx.tattoo)
    return len(votes) == 1 or any(short_answer(vote.text) for vote in votes[-2:])


@check
async def count_lead(ctx: StepContext) -> Outcome:
    """Answer with the leading vote, and settle it once it is `lead` votes ahead of the next."""
    groups = camps(ctx.tattoo, ctx.task)
    if not groups:
        return Outcome(ctx.tattoo, "There are no votes to count.")
    tally = "; ".join(f"{len(g)} for {shorten(short_answer(g[0].text) or g[0].text, 40)}" for g in groups[:6])
    ahead = len(groups[0]) - (len(groups[1]) if groups[1:] else 0)
    won, winner = ahead >= ctx.switch("lead"), groups[0][0].text
    return Outcome(
        ctx.tattoo.replace(answer=winner),
        f"Votes: {tally}.",
        attempt=winner != ctx.tattoo.answer,
        verdict="pass" if won else None,
        settle=won,
    )
