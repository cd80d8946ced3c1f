"""A memory made searchable. It grows with the conversation, so no turn is indexed twice."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING

from core.memory.memo import Memo
from core.memory.relevance import Relevance, best_first, terms_of
from core.text.embedder import Embedder
from core.text.strings import asks, most_tokens

if TYPE_CHECKING:
    from core.text.embedder import Vectors

OVERHEAD = 6
"""Tokens that a chat template puts around a turn."""
_KEPT = 16
_BLOCKS = 100
"""Of vectors, before they are joined. Joining them at each turn would cost more than the search."""
_PASSAGE_WORDS = 100
_STOCK = 3
"""A reply that was given to this many statements, such as "Noted.", says nothing of any."""

# These were chosen on the dev half of the `memory` benchmark.
_OF_WORDS = 0.5
_OF_A_NEIGHBOUR = 0.3
_LEANING = 50
"""Bytes. A statement this short may lean on the turn before it: "No, make it 5."."""
_SECOND_THOUGHT = 24
_CORRECTING = 100
_MOST_TIED = 3
_MOST_ALIKE = 2
_RARE = 3
"""A word that no more statements than this have held points at them: "Forget 4821, it is 7733."."""


class Index:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.memory: tuple[Memo, ...] = ()
        self.told: list[Memo] = []
        """The active turns and facts. A place is a position in this."""
        self.notes: dict[str, Memo] = {}
        self.pinned: list[Memo] = []
        self.places: dict[str, int] = {}
        self.newest: dict[str, int] = {}
        """By what the user said, the last place at which they did."""
        self._ties: dict[int, dict[int, float]] = defaultdict(dict)
        """By place, the later turns that may correct it, each tied as it was added, and how firmly."""
        self.chosen: dict[object, object] = {}
        """What was recalled from the memory as it now is."""
        self._words, self._note_words = Relevance((), _PASSAGE_WORDS), Relevance()
        self._said: dict[str, list[int]] = defaultdict(list)
        self._replies = Counter[str | None]()
        self._sized = self._size = 0
        self._embedder: Embedder | None = None
        self._vectors: list[Vectors] = []

    def take(self, memory: tuple[Memo, ...]) -> None:
        """`memory` begins with all that was taken before."""
        for memo in memory[len(self.memory) :]:
            self.chosen.clear()
            if memo.active and memo.pinned:
                self.pinned.append(memo)
            if memo.active and memo.kind == "note":
                self.notes[memo.text] = memo
            elif memo.active:
                self.places[memo.id] = self.newest[memo.text or memo.id] = len(self.told)
                self._replies[memo.answer] += _states(memo)
                self.told.append(memo)
        self.memory = memory

    def fits(self, tokens: int) -> bool:
        """Whether the whole conversation does. It counts no further than it must."""
        while self._size <= tokens and self._sized < len(self.told):
            self._size += OVERHEAD + sum(map(most_tokens, self.told[self._sized].contents))
            self._sized += 1
        return self._size <= tokens

    def is_stock(self, memo: Memo) -> bool:
        return _states(memo) and self._replies[memo.answer] >= _STOCK

    def together(self, place: int) -> list[int]:
        """An entry, the later ones that are most firmly tied to it, and the one that it may lean on."""
        memo = self.told[place]
        place = self.newest[memo.text or memo.id]  # Of what was said twice, the later answer holds.
        ties = self._ties.get(place, {})
        later = sorted(ties, key=lambda one: (ties[one], one))[-_MOST_TIED:]
        again = [one + 1 for one in later if self._leans(one + 1, _SECOND_THOUGHT)]  # A correction's own.
        return [place, *later, *again, *[place - 1] * self._leans(place)]

    def _leans(self, place: int, size: int = _LEANING) -> bool:
        memo = self.told[place] if 0 < place < len(self.told) else None
        return memo is not None and _states(memo) and len(memo.text.encode()) <= size

    def may_correct(self, place: int, embedder: Embedder) -> list[int]:
        """The later statements that are tied to an entry, and the few that are most like it."""
        later = self.scores(self.told[place].text, "", embedder)[place + 1 :].argsort()[::-1] + place + 1
        alike = islice((one for one in later.tolist() if _states(self.told[one])), _MOST_ALIKE)
        return sorted({one for one in (*self.together(place), *alike) if one > place})

    def ranked(self, question: str, words: str, embedder: Embedder) -> list[int]:
        """Every place, the best first. A good match lifts its neighbours."""
        import numpy as np

        own = self.scores(question, words, embedder)
        scores = np.convolve(own, [_OF_A_NEIGHBOUR, 1, _OF_A_NEIGHBOUR])[1:-1]
        return list(np.argsort(scores, kind="stable")[::-1].tolist())  # A tie goes to the later turn.

    def scores(self, question: str, words: str, embedder: Embedder) -> "Vectors":
        """By words and by meaning, as a sum of standard scores."""
        import numpy as np

        for place in range(self._words.count, len(self.told)):
            self._words.add("\n".join(self.told[place].texts))
            self._tie(place)
        asked = set(terms_of(question))
        further = self._words.all_scores(set(terms_of(words)) - asked)
        views = (self._words.all_scores(asked) + _OF_WORDS * further, self._by_meaning(question, embedder))
        standard = [(one - one.mean()) / (one.std() or 1) for one in views if one is not None]
        total: Vectors = np.sum(standard, axis=0)
        return total

    def best_notes(self, query: str, most: int) -> list[Memo]:
        notes = list(self.notes.values())
        for note in notes[self._note_words.count :]:
            self._note_words.add(note.text)
        scores = self._note_words.scores(query) if notes else {}
        return [notes[place] for place in best_first(scores)[:most]]

    def _tie(self, place: int) -> None:
        """This does not judge that a turn corrects another, so a wrong tie costs only a line."""
        memo = self.told[place]
        if not _states(memo):
            return
        for word in {term for term in terms_of(memo.text) if not term.endswith("-")}:
            holders = self._said[word]
            for one in holders if len(holders) <= _RARE and len(memo.text.encode()) <= _CORRECTING else ():
                self._ties[one][place] = max(self._ties[one].get(place, 0), 1 / len(holders))
            holders.append(place)
        if self._leans(place):
            self._ties[place - 1][place] = 2

    def _by_meaning(self, question: str, embedder: Embedder) -> "Vectors | None":
        import numpy as np

        if embedder.lack:  # Or each turn would join the texts of all the others, for nothing.
            return None
        blocks = self._vectors if embedder is self._embedder else []
        new = self.told[sum(map(len, blocks)) :]
        if (found := embedder.vectors([*("\n".join(memo.texts) for memo in new), question])) is None:
            return None
        blocks = [*blocks, found[:-1]]
        self._embedder, self._vectors = embedder, [np.vstack(blocks)] if len(blocks) > _BLOCKS else blocks
        return np.concatenate([block @ found[-1] for block in self._vectors])


_indexes: list[Index] = []
_finding = threading.Lock()


@contextmanager
def index_of(memory: tuple[Memo, ...]) -> Iterator[Index]:
    """The index of a memory that this one continues, or else a new one. It is the caller's for the while."""

    def continued(index: Index) -> bool:
        return index.memory is memory or memory[: len(index.memory)] == index.memory

    with _finding:
        index = next((one for one in _indexes if one.memory and continued(one)), None) or Index()
        _indexes[:] = [index, *(one for one in _indexes if one is not index)][:_KEPT]
    with index.lock:
        own = index if continued(index) else Index()  # Another thread may have taken it further.
        own.take(memory)
        yield own


def _states(memo: Memo) -> bool:
    return not asks(memo.text)
