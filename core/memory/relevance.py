"""Which texts bear on a question, and which part of a long one. It needs no model and no word list."""

import functools
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from core.text.document import Document
from core.text.passages import Passage, split_passages
from core.text.strings import estimate_tokens

if TYPE_CHECKING:
    from core.text.embedder import Vectors

GAP = " […] "
_PASSAGE_WORDS = 40
_STEM = 4
_MOST_TERMS = 64
_K1, _B = 1.5, 0.75


class Relevance:
    """BM25 over texts that are added one by one, which rank-bm25 cannot do without starting again.

    A long text scores as its best passage, or a fact inside it would drown.
    """

    def __init__(self, texts: Iterable[str] = (), passage_words: int = _PASSAGE_WORDS) -> None:
        self._words, self.count = passage_words, 0
        self._places, self._lengths = array("i"), array("i")
        self._postings: dict[str, array[int]] = defaultdict(lambda: array("i"))
        """By term, each passage that holds it and then how often."""
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        for counts in _passage_terms(text, self._words):
            for term, times in counts.items():
                self._postings[term].extend((len(self._places), times))
            self._places.append(self.count)
            self._lengths.append(counts.total())
        self.count += 1

    def scores(self, query: str) -> dict[int, float]:
        """By its place, the score of each text that shares a term with the query."""
        # Rarity gets more weight than in BM25, or "what is the" outweighs the one word that matters.
        scores = self.all_scores(terms_of(query), sharpness=3)
        return {int(place): float(scores[place]) for place in scores.nonzero()[0]}

    def all_scores(self, terms: Iterable[str], sharpness: float = 1) -> "Vectors":
        import numpy as np

        known = sorted(self._postings.keys() & terms, key=lambda term: (len(self._postings[term]), term))
        lengths, best = np.array(self._lengths), np.zeros(self.count, np.float32)
        totals = np.zeros(len(lengths), np.float32)
        damping = _K1 * (1 - _B + _B * lengths / lengths.mean()) if known else lengths
        for term in known[:_MOST_TERMS]:
            passages, times = np.array(self._postings[term]).reshape(-1, 2).T
            # Unlike Okapi's own IDF, this stays positive on a tiny corpus.
            rarity = math.log(1 + (len(lengths) - len(passages) + 0.5) / (len(passages) + 0.5))
            totals[passages] += rarity**sharpness * times * (_K1 + 1) / (times + damping[passages])
        np.maximum.at(best, np.array(self._places), totals)
        return best


def best_first(scores: dict[int, float]) -> list[int]:
    """A tie goes to the later text."""
    return sorted(scores, key=lambda place: (scores[place], place), reverse=True)


def terms_of(text: str) -> list[str]:
    """Each word, and its first letters, by which the forms of a word meet in most languages."""
    from core.text.terms import tokenize

    words = tokenize(text)
    return [*words, *(f"{word[:_STEM]}-" for word in words if len(word) >= _STEM and word.isalpha())]


def excerpt(text: str, query: str, tokens: int) -> str:
    """As much of a text as fits: its end, what bears on the query, and then from its start on."""
    if estimate_tokens(text) <= tokens:
        return text
    passages = _passages(text)
    relevant = best_first(Relevance([passage.text for passage in passages]).scores(query))
    chosen, room = [], tokens
    for place in dict.fromkeys((*relevant[:1], len(passages) - 1, *relevant, *range(len(passages)))):
        if passages and (cost := estimate_tokens(passages[place].text + GAP)) <= room:
            chosen.append(place)
            room -= cost
    if not chosen:
        start = passages[relevant[0]].text if relevant else text
        return (start.encode()[: 4 * max(tokens - 2, 0)].decode(errors="ignore") + GAP).strip()
    return "".join(_joined(text, passages, sorted(chosen))).strip()


def _joined(text: str, passages: Sequence[Passage], places: Sequence[int]) -> Iterator[str]:
    for before, place in zip((-1, *places), (*places, len(passages)), strict=True):
        if place > before + 1:
            yield GAP
        elif 0 < place < len(passages):
            yield text[passages[before].end : passages[place].start][:4]
        if place < len(passages):
            yield passages[place].text


def _passages(text: str) -> list[Passage]:
    return split_passages([Document(name="", text=text)], _PASSAGE_WORDS)


@functools.lru_cache(maxsize=20_000)
def _passage_terms(text: str, words: int) -> list[Counter[str]]:
    short = len(text) <= 6 * words  # Finding the sentences costs more than all the rest.
    parts = [text] if short else [one.text for one in split_passages([Document(name="", text=text)], words)]
    return [Counter(terms) for part in parts if (terms := terms_of(part))]
