"""Choosing the part of a memory that a prompt shows.

Nothing here judges that one turn corrects another, as a wrong guess would lose a fact. A turn is shown
with the later ones that may bear on it, in order, and the model reads which holds.
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from core.memory.memo import Memo
from core.memory.relevance import Relevance, best_first, excerpt
from core.text.strings import estimate_tokens

_MOST_NOTES = 3
_OVERHEAD = 6
"""Tokens that a chat template puts around an entry."""
_SMALLEST_EXCERPT = 30
_STOCK = 3
"""A reply that was given to this many statements, such as "Noted.", says nothing of any."""
_QUESTION_MARKS = frozenset("?？؟")

# These were chosen on the dev half of the `memory` benchmark.
_LEADS = 2
"""The best matches, each of which brings the turn after it and `_LINKS` later turns that resemble it."""
_LINKS = 2
_OF_A_LINK = 0.7
_OF_WORDS = 0.5
_BRIEF = 0.7
_FAINTEST = 0.05
"""Of the best score."""


@dataclass(frozen=True)
class Room:
    whole: int
    """Up to this many turns and facts are all shown."""
    recalled: int
    """Of more, this many besides the latest and the pinned."""
    tokens: int

    def holds(self, memory: Sequence[Memo]) -> bool:
        told = _told(memory)
        return len(told) <= self.whole and sum(map(_cost, told)) <= self.tokens


@dataclass(frozen=True)
class Recall:
    """Each is oldest first, and a long entry is an excerpt."""

    notes: tuple[Memo, ...] = ()
    latest: tuple[Memo, ...] = ()
    """The whole conversation, or else its latest turn."""
    found: tuple[Memo, ...] = ()
    """What bears on the question. The latest turn may be among it too, as it may correct the rest."""


@functools.lru_cache(maxsize=16)
def recall(memory: tuple[Memo, ...], question: str, words: str, room: Room) -> Recall:
    """`words` widen the search."""
    told, query, whole = _told(memory), f"{question} {words}", room.holds(memory)
    latest = told
    if not whole:
        last = [memo for memo in told if memo.kind == "turn"][-1:]
        latest = [_fitted(memo, query, room.tokens // (2 if len(told) > 1 else 1)) for memo in last]
    left = room.tokens - sum(map(_cost, latest))
    wanted = [] if whole else _worth_showing(told, question, words, room.recalled)
    found = _fit(wanted, query, left, room.tokens // 4)
    left -= sum(map(_cost, found))
    notes = _fit(_best_notes(memory, query), query, left, room.tokens // 8)

    pinned = [memo for memo in memory if memo.active and memo.pinned]
    chosen = {memo.id: memo for memo in (*found, *notes, *pinned)}
    ordered = [chosen[memo.id] for memo in memory if memo.id in chosen]
    return Recall(
        tuple(memo for memo in ordered if memo.kind == "note"),
        tuple(latest),
        () if whole else tuple(memo for memo in ordered if memo.kind != "note"),
    )


def _told(memory: Sequence[Memo]) -> list[Memo]:
    return [memo for memo in memory if memo.active and memo.kind != "note"]


def _best_notes(memory: Sequence[Memo], query: str) -> list[Memo]:
    notes = list({memo.text: memo for memo in memory if memo.active and memo.kind == "note"}.values())
    scores = Relevance([note.text for note in notes]).scores(query) if notes else {}
    return [notes[place] for place in best_first(scores)[:_MOST_NOTES]]


def _worth_showing(told: Sequence[Memo], question: str, words: str, most: int) -> list[Memo]:
    """The best first."""
    scores = _scores(told, question, words)
    faintest = _FAINTEST * max(scores.values(), default=0)
    ranked = [told[place] for place in best_first(scores) if scores[place] >= faintest]
    if not ranked:  # The question may be about the conversation itself.
        ranked = list(told[-most - 1 :])[::-1]
    # Of a message that was sent several times, the latest has the answer that holds. The answer that this
    # very question once got would be copied, though "And double that?" now means something else.
    newest = {memo.text or memo.id: memo for memo in told}
    others = (memo for memo in ranked if memo.text.casefold() != question.casefold())
    wanted = list(dict.fromkeys(newest[memo.text or memo.id] for memo in others))[:most]
    if wanted == [told[-1]] and told[-1].kind == "turn":  # It is shown anyway, and has nothing to correct.
        return []
    statements = {memo.id: memo.answer for memo in told if _QUESTION_MARKS.isdisjoint(memo.text)}
    given = Counter(statements.values())
    return [
        memo.replace(answer=None) if memo.id in statements and given[memo.answer] >= _STOCK else memo
        for memo in wanted
    ]


def _scores(told: Sequence[Memo], question: str, words: str) -> dict[int, float]:
    """By place, how well an entry matches, or how likely it is to correct one that does."""
    texts = ["\n".join(memo.texts) for memo in told]
    relevance = Relevance(texts)
    direct = defaultdict(float, relevance.scores(question))
    for place, score in relevance.scores(words, without=question).items():
        direct[place] += _OF_WORDS * score
    scores = direct.copy()
    for lead in best_first(direct)[:_LEADS]:
        alike = relevance.scores(texts[lead], without=question)
        later = [place for place in best_first(alike) if place > lead][:_LINKS]
        links = {place: _OF_A_LINK * alike[place] / alike[later[0]] for place in later}
        if lead + 1 < len(told):
            # The shorter the next message, the likelier that it leans on this one: "No, make it 5."
            brevity = _BRIEF * len(told[lead].text) / (1 + len(told[lead + 1].text))
            links[lead + 1] = links.get(lead + 1, 0) + min(1, brevity) ** 2
        for place, share in links.items():
            scores[place] = max(scores[place], direct.get(place, 0) + share * direct[lead])
    return scores


def _fit(wanted: Sequence[Memo], query: str, tokens: int, share: int) -> list[Memo]:
    """As many as fit in `tokens`, none of them longer than `share`."""
    taken = []
    for memo in wanted:
        allowed = min(tokens, max(share, _SMALLEST_EXCERPT))
        if _cost(memo) <= allowed or allowed >= _SMALLEST_EXCERPT:
            taken.append(_fitted(memo, query, allowed))
            tokens -= _cost(taken[-1])
    return taken


def _fitted(memo: Memo, query: str, tokens: int) -> Memo:
    if _cost(memo) <= tokens:
        return memo
    tokens -= _OVERHEAD
    reply = "\n".join(memo.replace(text="").texts)
    text = excerpt(memo.text, query, max(tokens // 2, tokens - estimate_tokens(reply)))
    answer = excerpt(reply, query, tokens - estimate_tokens(text))
    return memo.replace(text=text, between=(), answer=answer or None)


def _cost(memo: Memo) -> int:
    calls = (str(call.arguments) for message in memo.between for call in message.tool_calls)
    return _OVERHEAD + sum(map(estimate_tokens, (*memo.texts, *calls)))
