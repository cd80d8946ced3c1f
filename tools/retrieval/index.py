"""A BM25 index of passages, built once for each corpus."""

import functools
import threading
from collections.abc import Sequence
from dataclasses import dataclass

from core.text.document import Document
from core.text.passages import Passage, split_passages
from core.text.terms import tokenize

PASSAGE_WORDS = 50
_building = threading.Lock()


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float


class Index:
    def __init__(self, passages: Sequence[Passage]) -> None:
        from core.text.ranking import Ranking

        self.passages = tuple(passages)
        # rank-bm25 divides by the number of passages.
        self._ranking = Ranking([tokenize(passage.text) for passage in self.passages] or [[]])

    def idf(self, term: str) -> float:
        """How rare a term from `tokenize` is."""
        return self._ranking.rarity(term)

    def search(self, query: str, k: int) -> list[Hit]:
        """The best `k` passages that share a term with the query. Ties go to the earlier one."""
        return [
            Hit(self.passages[position], score) for position, score in self._ranking.best(tokenize(query), k)
        ]


def index_for(documents: Sequence[Document], words: int = PASSAGE_WORDS) -> Index:
    with _building:  # Parallel jobs on one corpus wait for one build.
        return _cached(tuple(documents), words)


@functools.lru_cache(maxsize=8)
def _cached(documents: tuple[Document, ...], words: int) -> Index:
    return Index(split_passages(documents, words))
