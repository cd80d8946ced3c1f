"""A classifier that learns from a few examples in a moment, and knows how often it is right.

It is kernel ridge regression, for which the score that an example would get if it were left out has a
closed form. Each label's name and description count as examples too, so it works with none.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np

from core.memory.tattoo import Assertion
from core.text.embedder import Embedder, Vectors
from core.text.strings import shorten
from tools.filling.neighbours import MOST_EXAMPLES, Neighbours
from tools.filling.options import Chances, Option, readable

_RIDGE = 0.05
_ROUNDS = 20
_SHARPNESS = 20.0
_WORD_SHARES = (0.15, 0.5, 0.85)
_SURE_ERRORS = 0.07
_SHOWN_EXAMPLES, _SHOWN_CHARS = 2, 240
_UNLIKELY = 0.03
_STANDING_OUT = 3.5


class Classifier:
    def __init__(
        self, labels: Mapping[str, str], examples: Mapping[str, str], embedder: Embedder, shortlist: int
    ) -> None:
        """`labels` maps each to its description, and `examples` a text to its label."""
        self.labels, self._shortlist = labels, shortlist
        self._names = list(labels)
        seen: Counter[str] = Counter()
        turn = {text: seen.update([label]) or seen[label] for text, label in examples.items()}
        self.examples = {text: examples[text] for text in sorted(turn, key=turn.__getitem__)[:MOST_EXAMPLES]}
        self.unseen = [label for label in labels if label not in seen]
        self.covers = 10 * len(self.unseen) <= len(labels)
        """Nearly every label has an example. If not, a row of a missing label could look quite sure."""
        self._by_meaning = not embedder.lack
        named = [(readable(label), label) for label in labels]
        named += [(about, label) for label, about in labels.items() if about]
        texts, own = zip(*self.examples.items(), *named, strict=True)
        self._near, self._own = Neighbours(texts, embedder), np.array([self._names.index(one) for one in own])
        rounds = np.array([turn[text] % _ROUNDS for text in self.examples])
        parts = self._near.parts(texts)
        # An embedding model that does not know the language shows itself here, and the words take over.
        tried = _WORD_SHARES if self.covers and len(rounds) >= 20 and not embedder.lack else ()
        fits = [self._fit(parts, share, rounds) for share in tried or [self._near.word_share]]
        _, self._near.word_share, self._sharpness, self._weights, held = max(fits, key=lambda fit: fit[0])
        self._held = dict(zip(self.examples, held, strict=True))

    def _fit(
        self, parts: tuple[Vectors, Vectors], word_share: float, rounds: Vectors
    ) -> tuple[float, float, float, Vectors, Vectors]:
        """How well it foresees the examples, its settings, its weights, and the examples' held-out scores."""
        self._near.word_share = word_share
        kernel = self._near.mixed(*parts)
        kernel[np.diag_indices_from(kernel)] += _RIDGE
        inverse = np.linalg.inv(kernel)
        wanted = np.eye(len(self._names), dtype=np.float32)[self._own]
        weights, held = inverse @ wanted, wanted[: len(rounds)].copy()
        # One of each label leaves at a time. Left out alone, an example's label would be the only weak one.
        for number in set(rounds.tolist()):
            out = np.flatnonzero(rounds == number)
            held[out] -= np.linalg.solve(inverse[np.ix_(out, out)], weights[out])

        def fitness(sharpness: float) -> float:
            right = _softmax(sharpness * held)[np.arange(len(held)), self._own[: len(held)]]
            return float(np.log(right + 1e-4).sum() - np.log(sharpness / 6) ** 2)

        sharpness = max(np.geomspace(1, 40, 25).tolist(), key=fitness) if self.covers else _SHARPNESS
        return fitness(sharpness), word_share, sharpness, weights, held

    def chances(self, texts: Sequence[str]) -> list[Chances]:
        """The likeliest labels of each text, best first. An example is judged as if it were not one."""
        scores = self._near.likeness(texts) @ self._weights
        for place, text in enumerate(texts):
            scores[place] = self._held.get(text, scores[place])
        chances = _softmax(self._sharpness * scores)
        best = np.argsort(-chances, kind="stable")[:, : self._shortlist].tolist()
        return [
            {self._names[at]: float(row[at]) for at in top} for row, top in zip(chances, best, strict=True)
        ]

    def trusts(self, chances: Chances) -> bool:
        """Whether this ranking is worth more than showing the model every label."""
        shown, others, likely = len(chances), len(self.labels) - len(chances), sum(chances.values())
        # By names alone, a text in a language that the embeddings do not know is near no label.
        stands_out = likely * others > _STANDING_OUT * (1 - likely) * shown
        return self.covers or (self._by_meaning and others > shown and stands_out)

    def cut(self, tested: Sequence[tuple[Chances, str]]) -> float:
        """The doubt up to which it was nearly always right on these, which hold their true labels."""
        doubts = sorted((1 - max(ranked.values()), next(iter(ranked)) != label) for ranked, label in tested)
        errors = accumulate(wrong for _, wrong in doubts)
        sure = (
            min(doubt, 0.5)
            for count, ((doubt, _), wrong) in enumerate(zip(doubts, errors, strict=True), 1)
            if self.covers and wrong + 1 <= _SURE_ERRORS * count
        )
        return max(sure, default=-1)

    def options(self, texts: Sequence[str], chances: Sequence[Chances]) -> list[tuple[Assertion, ...]]:
        """What a model is to choose from for each text: labels, each with its nearest other examples."""
        each = zip(texts, chances, self._near.likeness(texts)[:, : len(self.examples)], strict=True)
        return [self._options(*one) for one in each]

    def _options(self, text: str, chances: Chances, likeness: Vectors) -> tuple[Assertion, ...]:
        ranks = self.trusts(chances)
        likely = [
            one for at, one in enumerate(chances) if at < 3 or chances[one] > _UNLIKELY or not self.covers
        ]
        nearest: dict[str, list[str]] = {label: [] for label in (likely if ranks else self.labels)}
        for place in np.argsort(-likeness, kind="stable").tolist():
            shown = nearest.get(self.examples[example := self._near.texts[place]])
            if shown is not None and example != text and len(shown) < _SHOWN_EXAMPLES:
                shown.append(shorten(example, _SHOWN_CHARS))
        return tuple(
            Option(about=self.labels[label], examples=tuple(shown)).assertion(
                number, label, round(chances[label], 4) if ranks else None
            )
            for number, (label, shown) in enumerate(nearest.items(), 1)
        )


def _softmax(scores: Vectors) -> Vectors:
    raised: Vectors = np.exp(scores - scores.max(1, keepdims=True))
    raised /= raised.sum(1, keepdims=True)
    return raised
