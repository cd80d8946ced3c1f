"""Finding the sentences that bear on a list: the likeliest one by one, and others first in groups."""

import functools
from collections.abc import Sequence

from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.plugins.declare import check, reply_kind, switch
from core.protocols.task import Task
from core.text.document import Document
from core.text.passages import Passage
from core.text.strings import counted, shorten
from tools.techniques.scan.state import Ranks, Scan
from tools.techniques.shared.chunks import split
from tools.techniques.shared.yes_or_no import chance_of_yes

SKIP_AFTER = switch("skip_after", 50, ge=0, le=1_000_000)
_AT_ONCE = 8
_MOST_RANKED = 1_000
_MAY_BEAR, _MAY_HOLD_ONE = 0.1, 0.01
"""Lenient, since each item is judged again. In a group, one sentence that fits is easily drowned."""


def sentences(ctx: Scope) -> list[Passage]:
    return split(ctx.task.documents, 1)


def _unframed(scan: Scan, task: Task) -> Scan:
    return scan.replace(
        sought=f"This bears on: {task.prompt}", claim=f"X belongs in the answer to: {task.prompt}"
    )


@reply_kind(whole=False, unusable=_unframed)
def two_claims(reply: str, scan: Scan, task: Task) -> Scan:
    """A small model judges a plain statement far better than it judges a request."""
    sought, _, claim = (shorten(part, 300) for part in reply.partition("\n")[0].partition("|"))
    return scan.replace(sought=sought, claim=claim) if sought and "X" in claim else _unframed(scan, task)


@check
def rank_sentences(scan: Scan, ctx: StepContext) -> Outcome:
    """By meaning. Words alone miss what is put another way, so without embeddings none is skipped."""
    told, embedder, likeliest = sentences(ctx), ctx.registry.embedder, []
    if not embedder.lack and len(told) > ctx.switch(SKIP_AFTER.name) > 0:
        vectors = embedder.vectors([*(sentence.text for sentence in told), scan.sought])
        assert vectors is not None
        likeliest = (-(vectors[:-1] @ vectors[-1])).argsort(kind="stable")[:_MOST_RANKED].tolist()
    order = ", the likeliest first" if likeliest else ""
    tattoo = ctx.tattoo.keep(Ranks(likeliest=tuple(likeliest)))
    return Outcome(tattoo, f"{counted(len(told), 'sentence')} to read{order}, for: {scan.sought}")


@functools.lru_cache(maxsize=8)
def _order(documents: tuple[Document, ...], likeliest: tuple[int, ...]) -> list[int]:
    return list(dict.fromkeys((*likeliest, *range(len(split(documents, 1))))))


def next_sifted(scan: Scan, ctx: Scope) -> Sequence[int]:
    """The places of the sentences to ask about. None once a long row of them has given nothing."""
    likeliest = Ranks.of(ctx.tattoo).likeliest or ()
    barren = scan.read - scan.fruitful >= max(ctx.switch(SKIP_AFTER.name), scan.fruitful)
    if scan.leads or (barren and scan.read < len(likeliest)):
        return scan.leads[:1]
    size = 1 if scan.read < len(likeliest) else _AT_ONCE
    return _order(ctx.task.documents, likeliest)[scan.read : scan.read + size]


def _lines(scan: Scan, ctx: StepContext) -> dict[str, str]:
    lines = (f"- {' '.join(sentences(ctx)[place].text.split())}" for place in next_sifted(scan, ctx))
    return {"value": scan.sought, "item": "\n".join(lines), "question": ""}


def _sifted(scan: Scan, ctx: Scope, *, bears: bool = True) -> Scan:
    places = tuple(next_sifted(scan, ctx))
    scan = scan.replace(leads=scan.leads[1:]) if scan.leads else scan.replace(read=scan.read + len(places))
    if not bears:
        return scan
    return scan.replace(leads=places) if len(places) > 1 else scan.replace(at=places[0])


@reply_kind(shows=_lines, whole=False, odds=True, unusable=_sifted)
def bears_on(reply: str, scan: Scan, ctx: StepContext) -> Outcome:
    chance, places, told = chance_of_yes(reply, ctx), next_sifted(scan, ctx), sentences(ctx)
    what = f"Sentences {scan.read + 1:,} to {scan.read + len(places):,} of {len(told):,}"
    least = _MAY_BEAR if len(places) == 1 else _MAY_HOLD_ONE
    summary = f"{shorten(told[places[0]].text, 200) if len(places) == 1 else what}: {chance:.0%} for Yes."
    return Outcome(ctx.tattoo.keep(_sifted(scan, ctx, bears=chance >= least)), summary)
