"""rank-bm25's Okapi ranking, fitted to tiny corpora and to large ones. Importing this loads NumPy."""

import math
from collections import defaultdict

import numpy as np
from rank_bm25 import BM25Okapi


class Ranking(BM25Okapi):  # type: ignore[misc]  # rank-bm25 has no types.
    def rarity(self, term: str) -> float:
        """Unlike Okapi's own IDF, it stays positive on a tiny corpus."""
        count = len(self._postings.get(term, ()))
        return math.log(1 + (self.corpus_size - count + 0.5) / (count + 0.5))

    def best(self, query: list[str], k: int) -> list[tuple[int, float]]:
        """The positions and scores of the best `k` texts that hold a term of the query."""
        scores = np.zeros(self.corpus_size)
        for term in dict.fromkeys(query):
            # Scoring only the texts that hold a term is far quicker than get_scores.
            if positions := self._postings.get(term):
                scores[positions] += self.get_batch_scores([term], positions)
        order = np.argsort(-scores, kind="stable")[:k]
        return [(int(position), float(scores[position])) for position in order if scores[position]]

    def _initialize(self, corpus: list[list[str]]) -> object:
        counts = super()._initialize(corpus)
        self.doc_len: object = np.array(self.doc_len)  # Or it converts the list for each term.
        self._postings: dict[str, list[int]] = defaultdict(list)
        for position, frequencies in enumerate(self.doc_freqs):
            for term in frequencies:
                self._postings[term].append(position)
        return counts

    def _calc_idf(self, counts: dict[str, int]) -> None:
        self.idf = {term: self.rarity(term) for term in counts}
