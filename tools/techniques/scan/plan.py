"""The model says what kind of answer the question wants, so that no word list has to."""

from core.basics.errors import RunError, UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Tattoo
from core.plugins.declare import condition, reply_kind, switch
from core.text.json_data import record_of
from core.text.json_reader import read_object
from core.text.strings import counted
from tools.techniques.shared.chunks import chunks

LIST, THINGS, TIMES, SUMMARY, FACT = _KINDS = ("list", "count things", "count times", "summary", "one fact")
MOST_CHUNKS = 5_000
LEAVE_FACTS = switch("leave_facts", False)


@reply_kind(schema=record_of({"wants": {"type": "string", "enum": list(_KINDS)}}))
def scan_plan(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    wants = (read_object(reply, ("wants",)) or {}).get("wants")
    if wants not in _KINDS:
        raise UnusableReplyError('"wants" was not one of those listed')
    if wants == FACT and ctx.switch("leave_facts"):
        return Outcome(tattoo, "The question wants one fact, which needs no scan.")
    tattoo = tattoo.add(str(wants), ctx.name, kind="wants")
    if (count := len(chunks(ctx))) > MOST_CHUNKS:
        raise RunError(
            f"The documents make {count:,} chunks, and a scan reads at most {MOST_CHUNKS:,}.",
            "Name fewer documents, or set a larger chunk_words.",
        )
    return Outcome(tattoo, f"The question wants: {wants}. {counted(count, 'part')} to read.")


def wanted(tattoo: Tattoo) -> str:
    """Where the model could not say, it is taken for a fact: notes serve any question."""
    return next((a.text for a in tattoo.recent if a.kind == "wants" and a.active), FACT)


@condition
def collects_items(tattoo: Tattoo) -> bool:
    return wanted(tattoo) in (LIST, THINGS, TIMES)


@condition
def counts_times(tattoo: Tattoo) -> bool:
    return wanted(tattoo) == TIMES


@condition
def takes_notes(ctx: Scope) -> bool:
    left = wanted(ctx.tattoo) == FACT and ctx.switch("leave_facts")
    return not (left or collects_items(ctx.tattoo))


def progress(ctx: StepContext) -> str:
    return f"Part {ctx.turn.position.item + 1:,} of {len(chunks(ctx)):,}"
