"""Choosing the part of a memory that a prompt shows.

A turn is shown with the later ones that may correct it, in order, and the model reads which holds.
"""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from core.memory.index import OVERHEAD, Index, index_of
from core.memory.memo import Memo
from core.memory.relevance import excerpt
from core.text.embedder import Embedder
from core.text.strings import estimate_tokens

_MOST_NOTES = 3
_SMALLEST_EXCERPT = 30
_LINE = 2
"""Tokens around an entry in a list."""
_MOST_MISFITS = 20
_NAMED = re.compile(r" ?\[(m\d+)( corrects)?\]")
WORDS_ONLY = Embedder()


@dataclass(frozen=True)
class Room:
    tokens: int
    """For what is chosen from a conversation that is too long to show whole."""
    spare: int = 0
    """All that the context has left, where that is more."""
    whole: int | None = None
    """The most turns and facts that are shown whole."""
    recalled: int | None = None
    """The most that are chosen."""

    def holds(self, memory: tuple[Memo, ...]) -> bool:
        with index_of(memory) as index:
            few = self.whole is None or len(index.told) <= self.whole
            return few and index.fits(max(self.tokens, self.spare))


@dataclass(frozen=True)
class Recall:
    """Each is oldest first, and a long entry is an excerpt."""

    notes: tuple[Memo, ...] = ()
    latest: tuple[Memo, ...] = ()
    """The whole conversation, or else its latest turn."""
    found: tuple[Memo, ...] = ()
    """What bears on the question. The latest turn may be among it too, as it may correct the rest."""
    named: Mapping[str, bool] = field(default_factory=dict)
    """The ids of those that were asked for by name, and whether as a correction."""
    missed: int = 0
    """Entries that were asked for by name, and did not fit."""


def recall(
    memory: tuple[Memo, ...], question: str, words: str, room: Room, embedder: Embedder = WORDS_ONLY
) -> Recall:
    """`words` widen the search, and those such as `[m7]` or `[m9 corrects]` name entries to show first."""
    with index_of(memory) as index:
        key = (question, words, room, embedder)
        if not isinstance(found := index.chosen.get(key), Recall):
            found = index.chosen[key] = _recall(index, question, words, room, embedder)
        return found


def unnamed(words: str) -> str:
    return _NAMED.sub("", words)


def closest(memory: tuple[Memo, ...], question: str, words: str, most: int, embedder: Embedder) -> list[Memo]:
    """The best matches, each by itself. What this very question once got is none."""
    with index_of(memory) as index:
        key = ("closest", question, words, embedder)
        if not isinstance(places := index.chosen.get(key), list):  # It is asked for at every step.
            places = index.chosen[key] = index.scores(question, words, embedder).argsort()[::-1].tolist()
        found = (index.told[place] for place in places)
        return list(islice((memo for memo in found if memo.text.casefold() != question.casefold()), most))


def may_correct(memory: tuple[Memo, ...], key: str, embedder: Embedder) -> list[Memo]:
    """The later entries that may correct the one with this id, oldest first."""
    with index_of(memory) as index:
        if key not in index.places:
            return []
        asked = ("may correct", key, embedder)
        if not isinstance(places := index.chosen.get(asked), list):  # It is asked for at every step.
            places = index.chosen[asked] = index.may_correct(index.places[key], embedder)
        return [index.told[place] for place in places]


def _recall(index: Index, question: str, words: str, room: Room, embedder: Embedder) -> Recall:
    marks = {key: bool(mark) for key, mark in sorted(_NAMED.findall(words)) if key in index.places}
    named, words = sorted(index.places[key] for key in marks), unnamed(words)
    query, told = f"{question} {words}", index.told
    pinned = {memo.id: memo for memo in index.pinned if memo.kind == "note"}
    notes = _fit(index.best_notes(query, _MOST_NOTES), query, room.tokens // 8)
    shown = tuple(sorted((notes | pinned).values(), key=lambda memo: int(memo.id[1:])))
    if room.holds(index.memory):
        return Recall(shown, tuple(told))
    last = next(([memo] for memo in reversed(told) if memo.kind == "turn"), [])
    latest = [_fitted(memo, query, room.tokens // (2 if len(told) > 1 else 1), OVERHEAD) for memo in last]
    taken = sum(_cost(memo, OVERHEAD) for memo in (*latest, *notes.values()))
    choice, ranked = _Choice(index, query, room), index.ranked(question, words, embedder)
    choice.take(reversed(named), max(room.tokens, room.spare) - taken)
    # The answer that this very question once got would be copied, though "And double that?" has moved on.
    choice.take(
        (one for one in ranked if told[one].text.casefold() != question.casefold()), room.tokens - taken
    )
    found = choice.found | {index.places[memo.id]: memo for memo in index.pinned if memo.kind != "note"}
    alone = [found[place].id for place in found] == [memo.id for memo in last]  # It has nothing to correct.
    missed = len(set(named) - found.keys())
    listed = () if alone else tuple(found[one] for one in sorted(found))
    return Recall(shown, tuple(latest), listed, marks, missed)


class _Choice:
    """Entries that are taken as long as they fit, each only with all that is tied to it."""

    def __init__(self, index: Index, query: str, room: Room) -> None:
        self._index, self._query, self._room = index, query, room
        self.found: dict[int, Memo] = {}
        self._spent = 0

    def take(self, places: Iterator[int], tokens: int) -> None:
        misfits, most = 0, self._room.recalled
        for place in places:
            if misfits >= _MOST_MISFITS or (most is not None and len(self.found) >= most):
                return
            group = {one: self._line(one) for one in self._index.together(place) if one not in self.found}
            cost = sum(_cost(memo, _LINE) for memo in group.values())
            if self._spent + cost <= tokens:
                self.found |= group
                self._spent += cost
            else:
                misfits += 1

    def _line(self, place: int) -> Memo:
        memo = self._index.told[place]
        memo = memo.replace(answer=None) if self._index.is_stock(memo) else memo
        return _fitted(memo, self._query, max(self._room.tokens // 8, _SMALLEST_EXCERPT), _LINE)


def _fit(notes: Sequence[Memo], query: str, tokens: int) -> dict[str, Memo]:
    return {memo.id: _fitted(memo, query, tokens, _LINE) for memo in notes if tokens >= _SMALLEST_EXCERPT}


def _fitted(memo: Memo, query: str, tokens: int, overhead: int) -> Memo:
    if _cost(memo, overhead) <= tokens:
        return memo
    tokens -= overhead
    reply = "\n".join(memo.replace(text="").texts)
    text = excerpt(memo.text, query, max(tokens // 2, tokens - estimate_tokens(reply)))
    answer = excerpt(reply, query, tokens - estimate_tokens(text))
    return memo.replace(text=text, between=(), answer=answer or None)


@functools.lru_cache(maxsize=4096)  # An entry is weighed again with each one that it is tied to.
def _cost(memo: Memo, overhead: int) -> int:
    return overhead + sum(map(estimate_tokens, memo.contents))
