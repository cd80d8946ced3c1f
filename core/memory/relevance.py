"""Which texts bear on a question, and which part of a long one. It needs no model and no word list."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from core.text.document import Document
from core.text.passages import Passage, split_passages
from core.text.strings import estimate_tokens

GAP = " […] "
_PASSAGE_WORDS = 40
_STEM = 4
_MOST_TERMS = 64


class Relevance:
    """BM25 over some texts. A long one scores as its best passage, or a fact inside it would drown."""

    def __init__(self, texts: Sequence[str]) -> None:
        from core.text.ranking import Ranking  # Loads NumPy.

        passages = [(place, terms) for place, text in enumerate(texts) for terms in _passage_terms(text)]
        self._places = [place for place, _ in passages]
        self._ranking = Ranking([terms for _, terms in passages] or [[]])
        self._known = {term for _, terms in passages for term in terms}

    def scores(self, query: str, *, without: str = "") -> dict[int, float]:
        """By its place, the score of each text that shares a term with the query, but for `without`'s."""
        rarity, wanted = self._ranking.rarity, self._known.intersection(terms_of(query))
        terms = sorted(wanted.difference(terms_of(without)), key=lambda term: (-rarity(term), term))
        totals: dict[int, float] = defaultdict(float)
        for term in terms[:_MOST_TERMS]:
            # Rarity gets more weight than in BM25, or "what is the" outweighs the one word that matters.
            for passage, score in self._ranking.best([term], len(self._places)):
                totals[passage] += score * rarity(term) ** 2
        return {self._places[passage]: totals[passage] for passage in sorted(totals, key=totals.__getitem__)}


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
def _passage_terms(text: str) -> list[list[str]]:
    return [terms for passage in _passages(text) if (terms := terms_of(passage.text))]
