"""Summaries. Each chunk gives a note, and neighbours are merged in a tree, so prompts stay small."""

from core.basics.errors import UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.plugins.declare import item_source, reply_kind, switch
from core.text.json_data import record_of
from core.text.json_reader import read_object
from tools.techniques.scan.items import joined_items
from tools.techniques.scan.state import Note, Scan, is_unread, one_further, part_missed, progress
from tools.techniques.shared.chunks import chunks

MERGED_NOTES = switch("merged_notes", 6, ge=2, le=100)
_NOTE = record_of({"note": {"type": "string", "maxLength": 900}})


def _text(reply: str) -> str:
    if (found := read_object(reply, ("note",))) is None:
        raise UnusableReplyError('it was not JSON with a "note"')
    return str(found["note"] or "").strip()


@reply_kind(schema=_NOTE, for_each="chunk", takes=is_unread, unusable=part_missed)
def chunk_note(reply: str, scan: Scan, ctx: StepContext) -> Outcome:
    notes = [Note(part=scan.read, text=text)] if (text := _text(reply)) else []
    tattoo = ctx.tattoo.keep(one_further(scan).replace(notes=(*scan.notes, *notes)))
    return Outcome(tattoo, f"{progress(scan, ctx)}: {text or 'nothing to note.'}")


@item_source(name="branch")
def branches(ctx: Scope) -> list[range]:
    """The chunks under each branch of the tree, lowest first. The root is the answer itself."""
    count, width = len(chunks(ctx)), ctx.switch("merged_notes")
    found: list[range] = []
    while width < count:
        found += (range(start, min(start + width, count)) for start in range(0, count, width))
        width *= ctx.switch("merged_notes")
    return found


def _worth_merging(scan: Scan, ctx: Scope) -> bool:
    """Merging loses detail, so it stops once the answer's prompt can hold all the notes."""
    return len(scan.notes) > ctx.switch("merged_notes") and sum(n.part in ctx.item for n in scan.notes) > 1


def _shown(scan: Scan, ctx: Scope) -> dict[str, str]:
    if scan.collects_items:
        return {"value": joined_items(scan, ctx)}
    notes = [note.text for note in scan.notes if not isinstance(ctx.item, range) or note.part in ctx.item]
    return {"value": "\n\n".join(notes) or "The text says nothing on this."}


@reply_kind(schema=_NOTE, shows=_shown, takes=_worth_merging, for_each="branch")
def merged_note(reply: str, scan: Scan, ctx: StepContext) -> Outcome:
    """A merge that fails leaves its notes as they are, for the branch above."""
    if not (text := _text(reply)):
        raise UnusableReplyError("the note was empty")
    under: range = ctx.item
    notes = [Note(part=under.start, text=text), *(note for note in scan.notes if note.part not in under)]
    tattoo = ctx.tattoo.keep(scan.replace(notes=tuple(sorted(notes, key=lambda note: note.part))))
    return Outcome(
        tattoo, f"Merged parts {under.start + 1:,} to {under.stop:,} of {len(chunks(ctx)):,}: {text}"
    )


@reply_kind(answers=True, shows=_shown)
def from_notes(reply: str) -> str:
    return reply
