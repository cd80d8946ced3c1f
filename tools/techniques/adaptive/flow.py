"""Sample until one answer is far enough ahead."""

from core.engine.scope import Scope
from core.plugins.declare import check, flow, switch
from core.plugins.parts import Done
from core.text.strings import shorten
from tools.techniques.shared.agreement import agree, short_answer
from tools.techniques.shared.votes import Votes

LEAD = switch("lead", 2, ge=1, le=50)


@flow
def vote_until_ahead(votes: Votes, ctx: Scope) -> str | Done:
    if ctx.edited or not (cast := votes.by()):
        return "proposer"
    # Free text has no answer to count, which shows once two samples in a row have given none.
    if cast[1:] and not any(short_answer(vote.text) for vote in cast[-2:]):
        return Done(cast[0].text)
    if ctx.ran[-1:] == ("sampler",):
        return "tally"
    count = count_lead(votes, ctx)
    return count if count.settled and ctx.recipe.switches.early_stop else "sampler"


@check
def count_lead(votes: Votes, ctx: Scope) -> Done:
    """Answer with the leading vote, and settle it once it is `lead` ahead. A tie goes to the earliest."""
    camps: list[list[str]] = []
    for vote in votes.by():
        if camp := next((camp for camp in camps if agree(camp[0], vote.text, ctx.task)), None):
            camp.append(vote.text)
        else:
            camps.append([vote.text])
    if not camps:
        return Done(why="There are no votes to count.")
    camps.sort(key=len, reverse=True)
    tally = "; ".join(f"{len(c)} for {shorten(short_answer(c[0]) or c[0], 40)}" for c in camps[:6])
    ahead = len(camps[0]) - (len(camps[1]) if camps[1:] else 0)
    return Done(camps[0][0], settled=ahead >= ctx.switch(LEAD.name), why=f"Votes: {tally}.")
