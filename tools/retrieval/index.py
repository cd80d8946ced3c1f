"""An index of passages by their words and their meaning, built once for each corpus."""

import functools
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass

from core.text.document import Document
from core.text.embedder import Embedder, Vectors
from core.text.passages import Passage, split_passages
from core.text.terms import tokenize

PASSAGE_WORDS = 50
WORDS_ALONE = Embedder()
_MOST_EMBEDDED = 10_000
"""More would hold the first question up for minutes, so then only the best by words are embedded."""
_RIVALS = 60
_MEANING = 0.7
_building = threading.Lock()


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float


class Index:
    def __init__(self, passages: Sequence[Passage], embedder: Embedder = WORDS_ALONE) -> None:
        from core.text.ranking import Ranking

        self.passages, self._embedder = tuple(passages), embedder
        self._titled = len({passage.source for passage in passages}) > 1
        # "He was born in 1950" is found by its document's title. rank-bm25 divides by the number of texts.
        self._ranking = Ranking(
            [2 * tokenize(self.title(one)) + tokenize(one.text) for one in passages] or [[]]
        )
        whole = 0 < len(passages) <= _MOST_EMBEDDED
        self._vectors = embedder.vectors([*map(self._titled_text, passages)]) if whole else None

    def idf(self, term: str) -> float:
        """How rare a term from `tokenize` is."""
        return self._ranking.rarity(term)

    def title(self, passage: Passage) -> str:
        """As a text would mention it: without a file's folder and ending, or an aside in brackets."""
        return re.sub(r"^.*[/\\]|\.[a-z]{2,4}$|\([^()]*\)", "", passage.source) if self._titled else ""

    def search(self, query: str, k: int, *, by_meaning: bool = True) -> list[Hit]:
        """The best `k` passages. By words alone, each shares a term with the query."""
        if not by_meaning or self._embedder.lack:
            return [Hit(self.passages[at], score) for at, score in self._ranking.best(tokenize(query), k)]
        import numpy as np

        words, most = dict(self._ranking.best(tokenize(query), len(self.passages))), max(k, _RIVALS)
        places, asked = [*words][:most], self._embedded([query])[0]
        if self._vectors is not None:
            places = sorted({*places, *np.argsort(-(self._vectors @ asked))[:most].tolist()})
        if not places:
            return []
        meaning = self._embedded([self._titled_text(self.passages[at]) for at in places]) @ asked
        scores = np.array([words.get(at, 0.0) for at in places])
        # A sum of standard scores, on BM25's scale. They are taken among the rivals, and not over the whole
        # corpus, where the few passages with a rare word would stand out beyond the reach of any meaning.
        scores += _MEANING * (scores.std() or 1) * (meaning - meaning.mean()) / (meaning.std() or 1)
        best = np.argsort(-scores, kind="stable")[:k].tolist()
        return [Hit(self.passages[places[at]], float(scores[at])) for at in best]

    def _embedded(self, texts: Sequence[str]) -> Vectors:
        vectors = self._embedder.vectors(texts)
        assert vectors is not None
        return vectors

    def _titled_text(self, passage: Passage) -> str:
        return f"{self.title(passage)}: {passage.text}" if self._titled else passage.text


def index_for(
    documents: Sequence[Document], words: int = PASSAGE_WORDS, embedder: Embedder = WORDS_ALONE
) -> Index:
    with _building:  # Parallel jobs on one corpus wait for one build.
        return _cached(tuple(documents), words, embedder)


@functools.lru_cache(maxsize=8)
def _cached(documents: tuple[Document, ...], words: int, embedder: Embedder) -> Index:
    return Index(split_passages(documents, words), embedder)
