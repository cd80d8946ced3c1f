"""How often equal recipes get a verdict other than `inconclusive`, by simulation."""

from typing import NamedTuple

import numpy as np

from core.stats.intervals import wilson
from core.stats.paired import rounded
from core.stats.verdict import Differences, rule


class Design(NamedTuple):
    tasks: int
    repeats: int = 1
    recipes: int = 2
    categories: int = 1
    partial: bool = False
    """Scores anywhere from 0 to 1. Without ties the test spends all of its level: the hardest case."""


DESIGNS = (
    Design(15, repeats=5),
    Design(30),
    Design(30, categories=3),
    Design(100, categories=5),
    Design(40, repeats=3, recipes=4, categories=4),
    Design(20, partial=True),
    Design(24, categories=3, partial=True),
    Design(24, recipes=4, categories=3, partial=True),
)


def false_verdict_rate(design, rounds, seed=0):
    """The share of reports with any verdict. Tasks differ in difficulty, and recipes do not differ."""
    generator = np.random.default_rng(seed)
    chances = generator.beta(1.5, 1.5, (rounds, 1, design.tasks, 1))
    shape = (rounds, design.recipes, design.tasks, design.repeats)
    if design.partial:
        scores = generator.beta(4 * chances, 4 * (1 - chances), shape)
    else:
        scores = generator.random(shape) < chances
    false = 0
    for baseline, *others in scores.mean(axis=-1):
        comparisons = [_split(rounded(other - baseline), design.categories) for other in others]
        false += any(ruling.verdict != "inconclusive" for ruling in rule(comparisons))
    return false / rounds


def _split(differences, count):
    return Differences(differences, {str(part): differences[part::count] for part in range(count)})


def main(rounds=4000):
    for design in DESIGNS:
        rate = false_verdict_rate(design, rounds)
        low, high = wilson(rate, rounds)
        print(f"{design}: {rate:.1%} ({low:.1%} to {high:.1%}) of {rounds:,} reports", flush=True)


if __name__ == "__main__":
    main()
