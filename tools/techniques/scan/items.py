"""Lists and counts. The model names what a sentence holds and judges each name, and Python joins them."""

import re

from core.basics import limits
from core.basics.errors import PastLimitError, UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Assertion, Tattoo
from core.plugins.declare import reply_kind
from core.text.json_data import record_of
from core.text.json_reader import read_object
from core.text.passages import Passage, resolve
from core.text.strings import counted, shorten
from core.text.terms import tokenize
from tools.techniques.scan.sifting import next_sifted, sentences
from tools.techniques.scan.state import Scan
from tools.techniques.shared.yes_or_no import chance_of_yes

_MOST_ITEMS = 60
_LONGEST = 160
_ITEMS = {"type": "array", "items": {"type": "string", "maxLength": _LONGEST}, "maxItems": _MOST_ITEMS}
_SURE, _POSSIBLE = 0.8, 0.2
_TITLE = re.compile(r"(?i)\A(?:(?:mrs?|ms|miss|dr|prof|sir|herr|frau|mme|sra?)\.? )+(?=\w)")


def _in_hand(scan: Scan, ctx: Scope) -> list[Passage]:
    """The sentence to name items from, after the one before it, which may say who "she" is."""
    at = scan.at or 0
    return sentences(ctx)[max(at - 1, 0) : at + 1]


def _naming(scan: Scan, ctx: StepContext) -> dict[str, str]:
    shown = _in_hand(scan, ctx)
    return {"value": scan.claim, "item": shown[-1].text, "question": shown[0].text * (len(shown) > 1)}


def _missed(scan: Scan) -> Scan:
    return scan.replace(at=None, missed=(*scan.missed, scan.at))


@reply_kind(schema=record_of({"found": _ITEMS}), shows=_naming, unusable=_missed)
def chunk_items(reply: str, scan: Scan, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """Each waits to be judged, with the sentences that it rests on. One that they lack is refuted."""
    found = read_object(reply, ("found",))
    if found is None or not isinstance(named := found["found"] or [], list):
        raise UnusableReplyError('it was not JSON with a list as "found"')
    *before, own = _in_hand(scan, ctx)
    known, said = {_key(a.text) for a in _items(tattoo) if a.status == "supported"}, []
    for item in dict.fromkeys(shorten(str(one), _LONGEST) for one in named if one is not None):
        if not (terms := set(tokenize(item))) or _key(item) in known:
            continue
        holders = [one for one in (own, *before) if 2 * len(terms & {*tokenize(one.text)}) >= len(terms)]
        if holders:
            evidence = dict.fromkeys((holders[0].ref, own.ref))
            tattoo = tattoo.add(item, ctx.name, kind="item", evidence=list(evidence))
        else:
            tattoo = tattoo.add(item, ctx.name, kind="item", status="refuted", note="not in the passage")
        said.append(item if holders else f"{item} (not in the passage)")
    scan = _missed(scan) if len(named) == _MOST_ITEMS else scan.replace(at=None)
    return Outcome(_within_limit(tattoo).keep(scan), f"Named: {'; '.join(said) or 'nothing new'}.")


def unjudged(scan: Scan, ctx: Scope) -> Assertion | None:
    """Where times are counted, the sentence is itself the item."""
    if scan.wants == "count times" and scan.at is not None:
        sentence = sentences(ctx)[scan.at]
        return Assertion(id="new", text=shorten(sentence.text, _LONGEST), evidence=(sentence.ref,))
    return next(
        (a for a in _items(ctx.tattoo) if a.status == "open" and a.confidence is None and not a.kept), None
    )


def _judging(scan: Scan, ctx: StepContext) -> dict[str, str]:
    item = unjudged(scan, ctx)
    assert item
    passages = filter(None, (resolve(ref, ctx.task.documents) for ref in item.evidence))
    named = re.sub(r"\bX\b", lambda _: item.text, scan.claim)
    claim = scan.sought if scan.wants == "count times" else named
    return {"value": claim, "item": " ".join(passage.text for passage in passages), "question": ""}


@reply_kind(shows=_judging, whole=False, odds=True)
def item_verdict(reply: str, scan: Scan, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    try:
        chance = round(chance_of_yes(reply, ctx), 4)
    except UnusableReplyError:
        chance = 0.5
    item = unjudged(scan, ctx)
    assert item
    status = "supported" if chance >= _SURE else "open" if chance >= _POSSIBLE else "refuted"
    if scan.wants == "count times":
        tattoo = tattoo.add(item.text, ctx.name, kind="item", evidence=item.evidence)
        item, scan = _within_limit(tattoo).assertions[-1], scan.replace(at=None)
    tattoo = tattoo.change(item.id, status=status, confidence=chance)
    scan = scan if status == "refuted" else scan.replace(fruitful=scan.read)
    return Outcome(tattoo.keep(scan), f"{chance:.0%} for: {item.text}")


def _items(tattoo: Tattoo) -> list[Assertion]:
    return [a for a in tattoo.active if a.kind == "item"]


def _within_limit(tattoo: Tattoo) -> Tattoo:
    if len(tattoo.assertions) >= limits.TATTOO_ASSERTIONS:
        raise PastLimitError(
            f"A scan keeps at most {limits.TATTOO_ASSERTIONS:,} items.", "Name fewer documents."
        )
    return tattoo


def _key(item: str) -> str:
    return _TITLE.sub("", item.strip(" .,;\"'")).casefold()


def joined_items(scan: Scan, ctx: Scope) -> str:
    """The list in the text's order, the doubtful apart, and what was not read."""
    sure: dict[str, str] = {}
    doubtful: dict[str, str] = {}
    for item in sorted(
        _items(ctx.tattoo), key=lambda a: [*map(int, re.findall(r"\d+", "".join(a.evidence[-1:])))]
    ):
        key = item.id if scan.wants == "count times" else _key(item.text)
        (sure if item.status == "supported" or item.kept else doubtful).setdefault(key, f"- {item.text}")
    maybe = [line for key, line in doubtful.items() if key not in sure]
    parts = ["\n".join(sure.values()) or "None were found.", "\n".join(["Doubtful:", *maybe]) * bool(maybe)]
    total = len(sentences(ctx))
    left, cut_short = total - scan.read, bool(next_sifted(scan, ctx)) or scan.at is not None
    if unread := len(scan.missed) + (left + len(scan.leads) + (scan.at is not None)) * cut_short:
        parts.append(
            f"There may be more: {unread:,} of the text's {counted(total, 'sentence')} could not be read."
        )
    if left and not cut_short:
        parts.append(
            f"Skipped, as least like the question: {left:,} of the text's {counted(total, 'sentence')}."
        )
    count = (
        f"at least {len(sure)}" if unread else f"{len(sure)}" + f" to {len(sure) + len(maybe)}" * bool(maybe)
    )
    return "\n\n".join(filter(None, [*parts, f"Answer: {count}" * (scan.wants != "list")]))
