"""A text that is translated or reworded part by part. Python puts the parts together, so none is lost."""

from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.plugins.declare import reply_kind
from tools.techniques.scan.state import Note, Scan, is_unread, one_further, part_missed, progress
from tools.techniques.shared.chunks import chunks


@reply_kind(for_each="chunk", takes=is_unread, unusable=part_missed)
def chunk_rewrite(reply: str, scan: Scan, ctx: StepContext) -> Outcome:
    notes = (*scan.notes, Note(part=scan.read, text=reply))
    return Outcome(ctx.tattoo.keep(one_further(scan).replace(notes=notes)), f"{progress(scan, ctx)}: {reply}")


def joined_parts(scan: Scan, ctx: Scope) -> str:
    """With the space that stood between them. A part that got no reply stands as it was, and says so."""
    written, pieces, last = {note.part: note.text for note in scan.notes}, [], None
    for place, part in enumerate(chunks(ctx)):
        if last:
            text = ctx.task.documents[part.document - 1].text
            pieces.append(text[last.end : part.start] if last.document == part.document else "\n\n")
        pieces.append(
            written.get(place) or f"[Part {place + 1} could not be done, and is unchanged:] {part.text}"
        )
        last = part
    return "".join(pieces)
