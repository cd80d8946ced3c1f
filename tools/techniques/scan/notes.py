"""Summaries. Each chunk gives a note, and neighbours are merged in a tree, so prompts stay small."""

from core.basics.errors import UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Assertion, AssertionData, Tattoo
from core.plugins.declare import condition, item_source, reply_kind, switch
from core.text.json_data import record_of
from core.text.json_reader import read_object
from tools.techniques.scan.plan import progress, takes_notes
from tools.techniques.shared.chunks import chunks

MERGED_NOTES = switch("merged_notes", 6, ge=2, le=100)
_NOTE = record_of({"note": {"type": "string", "maxLength": 900}})


class Place(AssertionData):
    chunk: int = 0
    """The first chunk that the note is about, from 0."""


def _text(reply: str) -> str:
    if (found := read_object(reply, ("note",))) is None:
        raise UnusableReplyError('it was not JSON with a "note"')
    return str(found["note"] or "").strip()


@reply_kind(schema=_NOTE, for_each="chunk")
def chunk_note(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    if text := _text(reply):
        place = Place(chunk=ctx.turn.position.item)
        tattoo = tattoo.add(text, ctx.name, kind="digest", data=place, evidence=[ctx.item.ref])
    return Outcome(tattoo, f"{progress(ctx)}: {text or 'nothing to note.'}")


@item_source(name="branch")
def branches(ctx: Scope) -> list[range]:
    """The chunks under each branch of the tree, lowest first. The root is the answer itself."""
    count, width = len(chunks(ctx)), ctx.switch("merged_notes")
    found: list[range] = []
    while width < count:
        found += (range(start, min(start + width, count)) for start in range(0, count, width))
        width *= ctx.switch("merged_notes")
    return found


def _notes(tattoo: Tattoo, under: range | None = None) -> list[Assertion]:
    """In the order of the text."""
    placed = [(Place.of(a).chunk, a) for a in tattoo.active if a.kind in ("digest", "joined")]
    return [a for at, a in sorted(placed, key=lambda pair: pair[0]) if under is None or at in under]


def _worth_merging(ctx: Scope) -> bool:
    """Merging loses detail, so it stops once the answer's prompt can hold all the notes."""
    return len(_notes(ctx.tattoo, ctx.item)) > 1 and len(_notes(ctx.tattoo)) > ctx.switch("merged_notes")


def _shown(ctx: Scope) -> dict[str, str]:
    under = ctx.item if isinstance(ctx.item, range) else None
    return {
        "value": "\n\n".join(a.text for a in _notes(ctx.tattoo, under)) or "The text says nothing on this."
    }


@reply_kind(schema=_NOTE, shows=_shown, takes=_worth_merging, for_each="branch")
def merged_note(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """A merge that fails leaves its notes in play, for the branch above."""
    if not (text := _text(reply)):
        raise UnusableReplyError("the note was empty")
    under: range = ctx.item
    tattoo = tattoo.retire(_notes(tattoo, under), "merged")
    tattoo = tattoo.add(text, ctx.name, kind="digest", data=Place(chunk=under.start))
    return Outcome(
        tattoo, f"Merged parts {under.start + 1:,} to {under.stop:,} of {len(chunks(ctx)):,}: {text}"
    )


@condition
def answers_from_notes(ctx: Scope) -> bool:
    return takes_notes(ctx) or bool(_notes(ctx.tattoo))


@reply_kind(answers=True, shows=_shown)
def from_notes(reply: str) -> str:
    return reply
