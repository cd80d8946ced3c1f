"""Read every part of a long text. The model says what the question wants, so that no word list has to."""

from typing import get_args

from core.basics.errors import PastLimitError, UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.engine.schedule import spent_budget
from core.engine.scope import Scope
from core.plugins.declare import flow, reply_kind, switch
from core.plugins.parts import Done
from core.text.json_data import record_of
from core.text.json_reader import read_object
from core.text.strings import counted
from tools.techniques.scan.items import joined_items, unjudged
from tools.techniques.scan.rewriting import joined_parts
from tools.techniques.scan.sifting import next_sifted
from tools.techniques.scan.state import Ranks, Scan, Wants
from tools.techniques.shared.chunks import chunks

MOST_CHUNKS = 5_000
LEAVE_FACTS = switch("leave_facts", False)


@flow
def scan_every_part(scan: Scan, ctx: Scope) -> str | Done:
    if not ctx.task.documents:
        return Done() if ctx.ran else "plain"
    if scan.wants is None and ctx.switch(LEAVE_FACTS.name):  # A search has no such limit.
        return "planner"
    if _left_to_others(scan, ctx):
        return Done()
    parts, spent = len(chunks(ctx)), spent_budget(ctx.state)
    if parts > MOST_CHUNKS:
        raise PastLimitError(
            f"The documents make {parts:,} chunks, and a scan reads at most {MOST_CHUNKS:,}.",
            "Name fewer documents, or set a larger chunk_words.",
        )
    if scan.wants is None:
        return "planner"
    if scan.collects_items:
        return _collect(scan, ctx)
    if scan.read < parts and not spent:
        return "rewriter" if scan.wants == "rewrite" else "reader"
    if scan.wants == "rewrite":
        return Done(
            joined_parts(scan, ctx), why="Joined the parts.", reason=spent if scan.read < parts else ""
        )
    return Done() if "writer" in ctx.ran else "writer" if "merger" in ctx.ran else "merger"


def _collect(scan: Scan, ctx: Scope) -> str | Done:
    due = {
        "framer": not scan.claim,
        "rank": Ranks.of(ctx.tattoo).likeliest is None or ctx.ran[-1:] == ("framer",),
        "judge": unjudged(scan, ctx),
        "lister": scan.at is not None,
        "sifter": next_sifted(scan, ctx),
    }
    stage = next((stage for stage in due if due[stage]), "")
    spent = spent_budget(ctx.state) or "max_loops" * (ctx.loop >= ctx.recipe.budget.loops)
    if stage and not spent:
        return stage
    # Python's wording would not keep the task's rules, so then the model words the list.
    if ctx.task.constraints and not spent:
        return Done() if ctx.ran[-1:] == ("writer",) else "writer"
    text = joined_items(scan, ctx)
    return Done(text, why=text, reason=spent if stage else "")


def _left_to_others(scan: Scan, ctx: Scope) -> bool:
    """A search finds one fact, and a text that is shown whole needs parts only to be written out again."""
    setup = ctx.state.setup
    shown = setup.recipe.switches.fit_documents and not setup.hides_documents
    return ctx.switch(LEAVE_FACTS.name) and (scan.wants == "one fact" or (shown and scan.wants != "rewrite"))


@reply_kind(
    schema=record_of({"wants": {"type": "string", "enum": list(get_args(Wants))}}),
    unusable=lambda: Scan(wants="one fact"),  # Notes serve any question.
)
def scan_plan(reply: str, ctx: StepContext) -> Outcome:
    wants = (read_object(reply, ("wants",)) or {}).get("wants")
    if wants not in get_args(Wants):
        raise UnusableReplyError('"wants" was not one of those listed')
    tattoo = ctx.tattoo.keep(scan := Scan(wants=wants))
    if _left_to_others(scan, ctx):
        return Outcome(tattoo, f"The question wants {wants}, which needs no scan.")
    if scan.collects_items:
        return Outcome(tattoo, f"The question wants: {wants}.")
    parts = len(chunks(ctx))
    calls = parts if wants == "rewrite" else parts + parts // (ctx.switch("merged_notes") - 1) + 1
    return Outcome(
        tattoo,
        f"The question wants: {wants}. {counted(parts, 'part')} to read, in about {counted(calls, 'call')}.",
    )
