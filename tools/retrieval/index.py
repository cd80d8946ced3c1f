"""A BM25 index of passages, built once for each corpus."""

import functools
import heapq
import math
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from core.passages import Passage, split_passages
from core.task import Document
from tools.retrieval.terms import tokenize

__all__ = ["PASSAGE_WORDS", "Hit", "Index", "index_for", "tokenize"]

PASSAGE_WORDS = 50
_building = threading.Lock()


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float


class Index:
    def __init__(self, passages: Sequence[Passage]) -> None:
        from rank_bm25 import BM25Okapi

        self.passages = tuple(passages)
        corpus = [tokenize(passage.text) for passage in self.passages]
        self._postings: dict[str, list[int]] = defaultdict(list)
        for position, terms in enumerate(corpus):
            for term in set(terms):
                self._postings[term].append(position)
        if self._postings:  # rank-bm25 divides by zero on a corpus with no words.
            self._bm25 = BM25Okapi(corpus)
            self._bm25.idf = {term: self.idf(term) for term in self._postings}

    def idf(self, term: str) -> float:
        """How rare a term from `tokenize` is. Unlike Okapi's own, it stays positive on a tiny corpus."""
        count = len(self._postings.get(term, ()))
        return math.log(1 + (len(self.passages) - count + 0.5) / (count + 0.5))

    def search(self, query: str, k: int) -> list[Hit]:
        """The best `k` passages that share a term with the query. Ties go to the earlier one."""
        scores: dict[int, float] = defaultdict(float)
        for term in dict.fromkeys(tokenize(query)):
            if positions := self._postings.get(term):
                for position, score in zip(
                    positions, self._bm25.get_batch_scores([term], positions), strict=True
                ):
                    scores[position] += score
        best = heapq.nlargest(k, scores, key=lambda position: (scores[position], -position))
        return [Hit(self.passages[position], scores[position]) for position in best]


def index_for(documents: Sequence[Document], words: int = PASSAGE_WORDS) -> Index:
    with _building:  # Parallel jobs on one corpus wait for one build.
        return _cached(tuple(documents), words)


@functools.lru_cache(maxsize=8)
def _cached(documents: tuple[Document, ...], words: int) -> Index:
    return Index(split_passages(documents, words))
