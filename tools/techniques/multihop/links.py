"""Ranking sentences in pairs: one that matches the question, and one that it leads to."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise

from core.text.passages import Passage
from core.text.terms import tokenize
from tools.retrieval.index import Index

_STARTS = 5
_CANDIDATES = 60
# Two rare words in a row are a name in any script, though a less sure link than a document's title.
_PHRASE_WEIGHT = 0.7


@dataclass(frozen=True)
class _Sentence:
    passage: Passage
    title: tuple[str, ...]
    terms: tuple[str, ...]

    def names(self, other: "_Sentence") -> bool:
        return other.title != self.title and _holds(self.terms, other.title)


class Links:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._title_weight = 2 * self._index.idf("")

    def ranked(self, question: str) -> list[Passage]:
        """The sentences that bear on a question, the best first."""
        asked = tokenize(question)
        own = self._scores(question)
        for sentence in own:
            if _holds(asked, sentence.title):
                own[sentence] += min(sum(map(self._index.idf, set(sentence.title))), self._title_weight)
        starts = sorted(own, key=own.__getitem__, reverse=True)[:_STARTS]
        pairs = [pair for start in starts for pair in self._pairs(start, question, own)]
        best_first = [one for _, *pair in sorted(pairs, key=lambda pair: -pair[0]) for one in pair]
        return [sentence.passage for sentence in dict.fromkeys((*best_first, *starts))]

    def _pairs(
        self, start: _Sentence, question: str, own: dict[_Sentence, float]
    ) -> Iterator[tuple[float, _Sentence, _Sentence]]:
        asked = set(tokenize(question))
        unanswered = asked - {*start.terms, *start.title}
        led_to = self._scores(f"{self._index.title(start.passage)} {start.passage.text}", by_meaning=False)
        for other in dict.fromkeys((*own, *led_to)):
            if other != start:
                new = sum(map(self._index.idf, unanswered & {*other.terms, *other.title}))
                yield (
                    own[start] + (new + own.get(other, 0)) / 2 + self._link(start, other, asked),
                    start,
                    other,
                )

    def _link(self, one: _Sentence, other: _Sentence, asked: Set[str]) -> float:
        shared = set(pairwise(one.terms)) & set(pairwise(other.terms))
        phrase = max(
            (sum(map(self._index.idf, pair)) for pair in shared if asked.isdisjoint(pair)), default=0
        )
        return max(_PHRASE_WEIGHT * phrase, self._title_weight * (one.names(other) or other.names(one)))

    def _scores(self, query: str, *, by_meaning: bool = True) -> dict[_Sentence, float]:
        hits = self._index.search(query, _CANDIDATES, by_meaning=by_meaning)
        return {self._sentence(hit.passage): hit.score for hit in hits}

    def _sentence(self, passage: Passage) -> _Sentence:
        return _Sentence(passage, tuple(tokenize(self._index.title(passage))), tuple(tokenize(passage.text)))


def _holds(terms: Sequence[str], part: tuple[str, ...]) -> bool:
    return bool(part) and any(tuple(terms[at : at + len(part)]) == part for at in range(len(terms)))
