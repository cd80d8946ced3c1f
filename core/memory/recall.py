"""Choosing the part of a memory that a prompt shows.

Nothing here judges that one turn corrects another, as a wrong guess would lose a fact. A turn is shown
with the later ones that may bear on it, in order, and the model reads which holds.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from core.memory.memo import Memo
from core.memory.relevance import Relevance, best_first, excerpt
from core.text.strings import estimate_tokens

_MOST_NOTES = 3
_OVERHEAD = 6
"""Tokens that a chat template puts around an entry."""
_SMALLEST_EXCERPT = 30


@dataclass(frozen=True)
class Room:
    whole: int
    """Up to this many turns and facts are all shown."""
    recalled: int
    """Of more, this many besides the latest and the pinned."""
    tokens: int


@dataclass(frozen=True)
class Recall:
    """Both are oldest first, and a long entry may be an excerpt."""

    earlier: tuple[Memo, ...] = ()
    """Taken from here and there."""
    latest: tuple[Memo, ...] = ()
    """The end of the conversation, with no gap."""


@functools.lru_cache(maxsize=16)
def recall(memory: tuple[Memo, ...], question: str, room: Room) -> Recall:
    told = [memo for memo in memory if memo.active and memo.kind != "note"]
    notes = [memo for memo in memory if memo.active and memo.kind == "note"]
    shown = {memo.id: memo for memo in (*told, *notes) if memo.pinned}
    if len(told) <= room.whole and sum(map(_cost, told)) <= room.tokens:
        shown |= {memo.id: memo for memo in told}
        latest = told
    else:
        latest = [memo for memo in told if memo.kind == "turn"][-1:]
        _take(shown, latest, question, room.tokens, share=room.tokens // (2 if len(told) > 1 else 1), least=0)
        wanted = [memo for memo in _by_relevance(told, question) if memo.id not in shown]
        _take(shown, wanted[: room.recalled], question, room.tokens, share=room.tokens // 4)
        # A fact that a person gave since then must come after it.
        latest = told[told.index(latest[0]) :] if latest else []
    if notes:
        found = best_first(Relevance([note.text for note in notes]).scores(question))
        distinct = {notes[place].text: notes[place] for place in found[: 10 * _MOST_NOTES]}
        _take(shown, list(distinct.values())[:_MOST_NOTES], question, room.tokens, share=room.tokens // 8)
    at_end = {memo.id for memo in latest}
    ordered = [shown[memo.id] for memo in memory if memo.id in shown]
    return Recall(
        tuple(memo for memo in ordered if memo.id not in at_end),
        tuple(memo for memo in ordered if memo.id in at_end),
    )


def _by_relevance(told: Sequence[Memo], question: str) -> list[Memo]:
    relevance = Relevance(["\n".join(memo.texts) for memo in told])
    hits = best_first(relevance.scores(question))
    return [told[place] for place in dict.fromkeys((*hits, *reversed(range(len(told)))))]


def _take(
    shown: dict[str, Memo], wanted: Sequence[Memo], question: str, tokens: int, *, share: int,
    least: int = _SMALLEST_EXCERPT,
) -> None:  # fmt: skip
    """Add entries to `shown` while it fits in `tokens`, none of them longer than `share`."""
    left = tokens - sum(_cost(memo) for memo in shown.values() if not memo.pinned)
    for memo in wanted:
        allowed = min(left, max(share, least))
        if memo.id not in shown and (_cost(memo) <= allowed or allowed >= least):
            shown[memo.id] = _fitted(memo, question, allowed)
            left -= _cost(shown[memo.id])


def _fitted(memo: Memo, question: str, tokens: int) -> Memo:
    if _cost(memo) <= tokens:
        return memo
    tokens -= _OVERHEAD
    reply = "\n".join(memo.replace(text="").texts)
    text = excerpt(memo.text, question, max(tokens // 2, tokens - estimate_tokens(reply)))
    answer = excerpt(reply, question, tokens - estimate_tokens(text))
    return memo.replace(text=text, between=(), answer=answer or None)


def _cost(memo: Memo) -> int:
    calls = (str(call.arguments) for message in memo.between for call in message.tool_calls)
    return _OVERHEAD + sum(map(estimate_tokens, (*memo.texts, *calls)))
