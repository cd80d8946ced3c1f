"""A fixed number of samples, and their most common answer."""

from collections import Counter

from core.basics import limits
from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Tattoo
from core.plugins.declare import check, item_source, reply_kind, switch
from core.protocols.task import Task
from core.text.answers import answer_key
from core.text.strings import shorten
from core.text.working import conclusion
from tools.techniques.shared.form import stays_whole, system_sets_form

SAMPLES = switch("samples", 5, ge=1, le=limits.SAMPLES)


@item_source(name="sample")
def samples(ctx: Scope) -> list[str]:
    """Matched to another recipe's spend, it samples until the budget of tokens ends it."""
    matched = ctx.switch("match") and ctx.recipe.budget.tokens
    return [""] * (limits.SAMPLES if matched else int(ctx.switch("samples")))


@reply_kind(answers=True)
def sample(reply: str, ctx: StepContext, tattoo: Tattoo) -> Tattoo:
    """One vote. Equal samples all count, so it is added even when it is there already."""
    vote = reply if stays_whole(reply, ctx.task) or system_sets_form(ctx) else conclusion(reply)
    return tattoo.add(vote, ctx.name, kind="vote").replace(answer=vote)


@check
async def count_votes(task: Task, tattoo: Tattoo) -> Outcome:
    """Take the most common answer among the samples. A tie goes to the earliest."""
    votes = [(answer_key(a.text, task.locale), a.text) for a in tattoo.active if a.kind == "vote" or a.kept]
    if not votes:
        return Outcome(tattoo, "There are no votes to count.")
    tally = Counter(key for key, _ in votes).most_common()
    winner = next(text for key, text in votes if key == tally[0][0])
    summary = "Votes: " + "; ".join(f"{count} for {shorten(key, 40)}" for key, count in tally[:6])
    return Outcome(tattoo.replace(answer=winner), summary, attempt=True)
