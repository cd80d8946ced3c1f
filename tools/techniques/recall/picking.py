"""Among many like lines a small model answers from the wrong one, and overlooks a correction.

It can copy the right line, though, and tell of two lines whether one corrects the other.
"""

from difflib import get_close_matches
from typing import NamedTuple

from core.engine.context import Outcome, StepContext
from core.engine.remembered import listing, needs_choosing, recalled
from core.engine.scope import Scope
from core.memory.memo import Memo
from core.memory.recall import may_correct
from core.memory.tattoo import Tattoo
from core.plugins.declare import condition, item_source, reply_kind
from core.text.strings import shorten
from tools.techniques.recall.search_words import Recalling, gist, naming
from tools.techniques.shared.yes_or_no import chance_of_yes

_SMALL_CONTEXT = 480
"""The best matches are what would be recalled for this many tokens: some 15 short lines."""
_MOST_FOLLOWED = 2
_LINE_CHARS = 300


class Pair(NamedTuple):
    later: str
    """The id of the second line."""
    text: str


@condition
def wants_some_lines(recalling: Recalling, ctx: Scope) -> bool:
    return needs_choosing(ctx.state) and not recalling.everything


def _best(ctx: Scope) -> tuple[Memo, ...]:
    return recalled(ctx.state, ctx.registry.embedder, _SMALL_CONTEXT).found


@reply_kind(shows=lambda ctx: gist(ctx) | {"item": listing("", _best(ctx))}, whole=False)
def copied_lines(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """A copy need not be exact, and may hold the answer that the turn got."""
    ids = {text: memo.id for memo in _best(ctx) for text in (memo.text, " → ".join(memo.texts))}
    copies = filter(None, (line.strip("- ") for line in reply.splitlines()))
    picked = tuple(dict.fromkeys(ids[text] for copy in copies for text in get_close_matches(copy, ids, 1)))
    return naming(picked, tattoo.keep(Recalling(picked=picked)))


@item_source
def later_line(recalling: Recalling, ctx: Scope) -> list[Pair]:
    memory, followed = ctx.tattoo.memory, recalling.picked[:_MOST_FOLLOWED]
    return [
        Pair(
            later.id, f"First: {shorten(memo.text, _LINE_CHARS)}\nSecond: {shorten(later.text, _LINE_CHARS)}"
        )
        for memo in (memory if followed else ())
        if memo.id in followed
        for later in may_correct(memory, memo.id, ctx.registry.embedder)
        if later.id not in recalling.picked
    ]


@reply_kind(for_each="later_line", shows=lambda ctx: {"question": ctx.item.text}, whole=False, odds=True)
def corrects_or_not(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    return naming([ctx.item.later] if chance_of_yes(reply, ctx) > 0.5 else [], tattoo)
