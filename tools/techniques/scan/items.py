"""Lists and counts. The model names what each chunk holds, and Python joins them, so no merge loses one."""

from core.basics import limits
from core.basics.errors import RunError, UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Tattoo
from core.plugins.declare import check, reply_kind
from core.text.json_data import record_of
from core.text.json_reader import read_object
from core.text.passages import Passage
from core.text.sentences import sentence_spans
from core.text.strings import shorten
from core.text.terms import tokenize
from tools.techniques.scan.plan import LIST, counts_times, progress, wanted

_MOST_ITEMS = 60
_LONGEST = 160
_ITEMS = {"type": "array", "items": {"type": "string", "maxLength": _LONGEST}, "maxItems": _MOST_ITEMS}


@reply_kind(schema=record_of({"found": _ITEMS}), for_each="chunk")
def chunk_items(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """Each item is kept with the sentence that holds it. One that the chunk lacks is kept as refuted."""
    found = read_object(reply, ("found",))
    if found is None or not isinstance(named := found["found"] or [], list):
        raise UnusableReplyError('it was not JSON with a list as "found"')
    sentences, times = _sentences(ctx.item), counts_times(tattoo)
    known = {_key(a.text) for a in tattoo.active if a.kind == "item"}
    kept, lacking = [], []
    for item in (shorten(str(one), _LONGEST) for one in named[:_MOST_ITEMS] if one is not None):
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
        raise RunError(f"A scan keeps at most {limits.TATTOO_ASSERTIONS:,} items.", "Name fewer documents.")
    summary = f"{progress(ctx)}: {'; '.join(kept) or 'nothing new'}."
    return Outcome(tattoo, f"{summary} Not in the passage: {'; '.join(lacking)}." if lacking else summary)


def _sentences(chunk: Passage) -> dict[str, set[str]]:
    """The terms of each, by its reference."""
    document = chunk.ref.partition(":")[0]
    return {
        f"{document}:{chunk.start + start}-{chunk.start + end}": set(tokenize(chunk.text[start:end]))
        for start, end in sentence_spans(chunk.text)
    }


def _key(item: str) -> str:
    return item.casefold().strip(" .,;\"'")


@check
def join_items(ctx: StepContext) -> Outcome:
    tattoo = ctx.tattoo
    items = [a.text for a in tattoo.active if a.kind == "item"]
    text = "\n".join(f"- {item}" for item in items) or "None were found."
    if wanted(tattoo) != LIST:
        text += f"\n\nAnswer: {len(items)}"
    if ctx.task.constraints:  # Python's wording would not keep the task's rules, so the model words it.
        tattoo = tattoo.retire([a for a in tattoo.active if a.kind == "joined"], "superseded")
        return Outcome(tattoo.add(text, ctx.name, kind="joined").replace(answer=None), text)
    return Outcome(tattoo.answered(text), text, attempt=True)
