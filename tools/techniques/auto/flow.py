"""The router. Each route is a recipe that also runs alone, and one that finds no work for itself declines."""

from core.engine.remembered import needs_choosing
from core.engine.scope import Scope
from core.plugins.declare import flow
from core.plugins.parts import Done
from tools.tables import holds_tables, only_tables
from tools.techniques.auto.triage import (
    Triage,
    asks_for_fact,
    computable,
    is_sure,
    may_be_exact,
    shows_working,
)
from tools.techniques.shared.story import many_events
from tools.techniques.shared.votes import Votes


@flow
def route(votes: Votes, triage: Triage, ctx: Scope) -> str | Done:
    """The first stage that suits the task and has not run."""
    task, ran = ctx.task, ctx.ran
    # A route that has tried keeps the task, even if it failed: the next one would only guess.
    unclaimed = ctx.progress.attempted_in is None
    # Rows are no text to follow or search. What `query` declines is about the earlier answers.
    rows = unclaimed and only_tables(task.documents)
    long = unclaimed and ctx.state.setup.hides_documents
    unanswered = unclaimed and (ctx.edited or not votes.cast)
    # The first answer is checked by another route, once. That one answers afresh if it must.
    checkable = triage.kind or may_be_exact(votes.cast[0].text, ctx) if votes.cast else "first" in ran
    unchecked = checkable and not {"compute", "vote"} & set(ran) and not is_sure(votes, ctx)
    suits = {
        "recall": not ctx.tattoo.search_words and needs_choosing(ctx.state),
        "call": task.functions,
        "review": unclaimed and task.assertions,
        "query": unclaimed and holds_tables(task.documents),
        "follow": unclaimed and not rows and many_events(task),
        # A text that fits once may still leave no room to be written out again.
        "scan": not rows and (long or (unclaimed and task.documents and not ctx.state.setup.fits(2))),
        "read": long and not rows,
        "look-up": unanswered and task.search_results and not votes.cast,
        "first": unanswered,
        "triage": unchecked and not triage.kind and not shows_working(votes),
        "compute": unchecked and computable(triage, votes),
        "vote": unchecked and asks_for_fact(triage, votes),
        "keep-rules": task.constraints and not task.functions and ctx.tattoo.answer is not None,
    }
    if ctx.recipe.offered and not task.functions:  # No second opinion may reword the list of what was done.
        suits = {"recall": suits["recall"], "act": True}
    return next((stage for stage, due in suits.items() if due and stage not in ran), Done())
