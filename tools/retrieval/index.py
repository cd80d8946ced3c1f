"""A BM25 index of passages, built once for each corpus."""

import functools
import math
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from core.protocols.task import Document
from core.text.passages import Passage, split_passages
from tools.retrieval.terms import tokenize

PASSAGE_WORDS = 50
_building = threading.Lock()


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float


class Index:
    def __init__(self, passages: Sequence[Passage]) -> None:
        import numpy as np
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
            self._bm25.doc_len = np.array(self._bm25.doc_len)  # Or it converts the list for each term.

    def idf(self, term: str) -> float:
        """How rare a term from `tokenize` is. Unlike Okapi's own, it stays positive on a tiny corpus."""
        count = len(self._postings.get(term, ()))
        return math.log(1 + (len(self.passages) - count + 0.5) / (count + 0.5))

    def search(self, query: str, k: int) -> list[Hit]:
        """The best `k` passages that share a term with the query. Ties go to the earlier one."""
        import numpy as np

        scores = np.zeros(len(self.passages))
        for term in dict.fromkeys(tokenize(query)):
            # Scoring only the passages that hold a term is far quicker than get_scores.
            if positions := self._postings.get(term):
                scores[positions] += self._bm25.get_batch_scores([term], positions)
        best = np.argsort(-scores, kind="stable")[:k]
        return [
            Hit(self.passages[position], float(scores[position])) for position in best if scores[position]
        ]


def index_for(documents: Sequence[Document], words: int = PASSAGE_WORDS) -> Index:
    with _building:  # Parallel jobs on one corpus wait for one build.
        return _cached(tuple(documents), words)


@functools.lru_cache(maxsize=8)
def _cached(documents: tuple[Document, ...], words: int) -> Index:
    return Index(split_passages(documents, words))
