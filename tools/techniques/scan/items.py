"""Lists and counts. The model names what each chunk holds, and Python joins them, so no merge loses one."""

from core.basics import limits
from core.basics.errors import PastLimitError, UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Tattoo
from core.plugins.declare import reply_kind
from core.text.json_data import record_of
from core.text.json_reader import read_object
from core.text.passages import Passage
from core.text.sentences import sentence_spans
from core.text.strings import shorten
from core.text.terms import tokenize
from tools.techniques.scan.state import Scan, is_unread, one_further, part_missed, progress
from tools.techniques.shared.chunks import chunks

_MOST_ITEMS = 60
_LONGEST = 160
_ITEMS = {"type": "array", "items": {"type": "string", "maxLength": _LONGEST}, "maxItems": _MOST_ITEMS}


def _wanted(scan: Scan) -> dict[str, str]:
    return {"value": scan.wants or ""}


@reply_kind(
    schema=record_of({"found": _ITEMS}),
    for_each="chunk",
    takes=is_unread,
    shows=_wanted,
    unusable=part_missed,
)
def chunk_items(reply: str, scan: Scan, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """Each item is kept with the sentence that holds it. One that the chunk lacks is kept as refuted."""
    found = read_object(reply, ("found",))
    if found is None or not isinstance(named := found["found"] or [], list):
        raise UnusableReplyError('it was not JSON with a list as "found"')
    sentences, times = _sentences(ctx.item), scan.wants == "count times"
    known = {_key(a.text) for a in tattoo.active if a.kind == "item"}
    kept, lacking = [], []
    for item in (shorten(str(one), _LONGEST) for one in named if one is not None):
        terms = set(tokenize(item))
        if not terms or (not times and _key(item) in known):
            continue
        known.add(_key(item))
        if 2 * len(terms.intersection(tokenize(ctx.item.text))) < len(terms) or not sentences:
            tattoo = tattoo.add(item, ctx.name, kind="item", status="refuted", note="not in the passage")
            lacking.append(item)
            continue
        source = max(sentences, key=lambda ref: len(terms & sentences[ref]))
        if times and not terms & sentences.pop(source):  # A sentence counts once, however often it is named.
            continue
        tattoo = tattoo.add(item, ctx.name, kind="item", status="supported", evidence=[source])
        kept.append(item)
    if len(tattoo.assertions) >= limits.TATTOO_ASSERTIONS:
        raise PastLimitError(
            f"A scan keeps at most {limits.TATTOO_ASSERTIONS:,} items.", "Name fewer documents."
        )
    tattoo = tattoo.keep(part_missed(scan) if len(named) == _MOST_ITEMS else one_further(scan))
    summary = f"{progress(scan, ctx)}: {'; '.join(kept) or 'nothing new'}."
    return Outcome(tattoo, f"{summary} Not in the passage: {'; '.join(lacking)}." if lacking else summary)


def _sentences(chunk: Passage) -> dict[str, set[str]]:
    """The terms of each, by its reference."""
    return {
        chunk.ref_of(start, end): set(tokenize(chunk.text[start:end]))
        for start, end in sentence_spans(chunk.text)
    }


def _key(item: str) -> str:
    return item.casefold().strip(" .,;\"'")


def joined_items(scan: Scan, ctx: Scope) -> str:
    """The list, and its count. One that rests on a part of the text says so, and gives no plain count."""
    items = [a.text for a in ctx.tattoo.active if a.kind == "item"]
    text = "\n".join(f"- {item}" for item in items) or "None were found."
    parts = len(chunks(ctx))
    if unread := len(scan.missed) + max(parts - scan.read, 0):
        text += f"\n\nThere may be more: {unread:,} of the text's {parts:,} parts could not be read in full."
    return text if scan.wants == "list" else f"{text}\n\nAnswer: {'at least ' * bool(unread)}{len(items)}"
