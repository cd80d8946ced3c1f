"""How alike any text is to each of some examples, in words and in meaning."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from core.text.embedder import Embedder, Vectors
from core.text.terms import tokenize

MOST_EXAMPLES = 3_000
"""Learning takes the cube of their number."""
_READ_CHARS = 4_000
_K1 = 1.2


class Neighbours:
    def __init__(self, texts: Sequence[str], embedder: Embedder) -> None:
        self.texts, self._embedder = texts, embedder
        self._vectors = embedder.vectors(texts)
        self.word_share = 1.0 if self._vectors is None else 0.15
        counts = [_features(text) for text in texts]
        spread = Counter(feature for count in counts for feature in count)
        self._rarest = math.log(2 * len(texts) + 2)
        self._rarity = {one: math.log((len(texts) + 1) / (n + 0.5)) for one, n in spread.items()}
        postings = defaultdict(list)
        for place, count in enumerate(counts):
            for feature, weight in self._weights(count).items():
                postings[feature].append((place, weight))
        self._postings = {
            feature: (np.array([place for place, _ in found]), np.array([weight for _, weight in found]))
            for feature, found in postings.items()
        }

    def likeness(self, texts: Sequence[str]) -> Vectors:
        """From 0 to 1, with a row for each text and a column for each example."""
        return self.mixed(*self.parts(texts))

    def mixed(self, words: Vectors, meaning: Vectors) -> Vectors:
        return np.float32(self.word_share) * words + np.float32(1 - self.word_share) * meaning

    def parts(self, texts: Sequence[str]) -> tuple[Vectors, Vectors]:
        words = np.zeros((len(texts), len(self.texts)), np.float32)
        for row, text in zip(words, texts, strict=True):
            for feature, weight in self._weights(_features(text)).items():
                if found := self._postings.get(feature):
                    row[found[0]] += weight * found[1]
        if self._vectors is None or (vectors := self._embedder.vectors(texts)) is None or not texts:
            return words, words
        return words, np.exp(2 * (vectors @ self._vectors.T - 1))

    def _weights(self, counts: Counter[str]) -> dict[str, float]:
        """BM25's, scaled to length 1."""
        weights = {one: self._rarity.get(one, self._rarest) * n / (n + _K1) for one, n in counts.items()}
        length = math.hypot(*weights.values())
        return {feature: weight / length for feature, weight in weights.items()}


def _features(text: str) -> Counter[str]:
    terms = tokenize(text[:_READ_CHARS])
    return Counter([*map(" ".join, pairwise(terms)), *(piece for term in terms for piece in _pieces(term))])


@functools.lru_cache(maxsize=20_000)
def _pieces(term: str) -> tuple[str, ...]:
    """Runs of letters find a word again in a compound, an inflection or a typing slip, in any language."""
    marked = f"<{term}>"
    return marked, *(marked[at : at + size] for size in (3, 4) for at in range(len(marked) - size + 1))
