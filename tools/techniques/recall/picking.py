"""Among many like lines a small model answers from the wrong one, and overlooks a correction.

Of one line it can tell whether it answers, though, and of two whether one corrects the other.
"""

from typing import NamedTuple

from core.engine.context import Outcome, StepContext
from core.engine.remembered import needs_choosing
from core.engine.scope import Scope
from core.memory.memo import Memo
from core.memory.recall import closest, may_correct, unnamed
from core.memory.relevance import excerpt
from core.memory.tattoo import Tattoo
from core.plugins.declare import item_source, reply_kind
from core.text.strings import asks
from tools.techniques.recall.search_words import Recalling, gist, naming
from tools.techniques.shared.yes_or_no import chance_of_yes

_MOST_WEIGHED, _MOST_PICKED = 8, 3
_LINE_TOKENS, _RECEIPT_CHARS = 60, 80
_SURE = 0.8
_FAR_BEHIND = 5
"""A line is dropped if the best one's odds are so many times its own."""


class Line(NamedTuple):
    id: str
    text: str


def _said(memo: Memo, ctx: Scope) -> str:
    """A bare "Noted." after a line would pass for a Yes."""
    informs = asks(memo.text) or len(memo.answer or "") > _RECEIPT_CHARS
    return excerpt(" → ".join(memo.texts) if informs else memo.text, ctx.task.prompt, _LINE_TOKENS)


@item_source
def close_line(recalling: Recalling, ctx: Scope) -> list[Line]:
    if recalling.everything or not needs_choosing(ctx.state):
        return []
    words = unnamed(ctx.tattoo.search_words)
    found = closest(ctx.tattoo.memory, ctx.task.prompt, words, _MOST_WEIGHED, ctx.registry.embedder)
    return [Line(memo.id, _said(memo, ctx)) for memo in found]


def _picked(recalling: Recalling) -> list[str]:
    odds = {key: chance / (1 - chance) for key, chance in recalling.chances.items() if 0.5 < chance < 1}
    best = sorted(odds, key=odds.__getitem__, reverse=True)[:_MOST_PICKED]
    return [key for key in best if odds[key] * _FAR_BEHIND > odds[best[0]]]


@reply_kind(for_each="close_line", shows=gist, whole=False, odds=True)
def answers_or_not(reply: str, recalling: Recalling, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    chance = round(chance_of_yes(reply, ctx), 4)
    recalling = recalling.replace(chances={**recalling.chances, ctx.item.id: chance})
    tattoo = tattoo.keep(recalling).replace(search_words=unnamed(tattoo.search_words))
    return Outcome(naming(_picked(recalling), tattoo), f"{chance:.0%} for: {ctx.item.text}")


@item_source
def later_line(recalling: Recalling, ctx: Scope) -> list[Line]:
    memory, picked = ctx.tattoo.memory, _picked(recalling)
    return [
        Line(later.id, f"First: {_said(memo, ctx)}\nSecond: {_said(later, ctx)}")
        for memo in (memory if picked else ())
        if memo.id in picked
        for later in may_correct(memory, memo.id, ctx.registry.embedder)
    ]


@reply_kind(for_each="later_line", shows=lambda ctx: {"question": ctx.item.text}, whole=False, odds=True)
def corrects_or_not(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    chance = chance_of_yes(reply, ctx)
    if chance > 0.5:
        tattoo = naming([ctx.item.id + " corrects" * (chance > _SURE)], tattoo)
    return Outcome(tattoo, f"{chance:.0%} that it is a correction.\n{ctx.item.text}")
