"""Linear systems and integer programs in words."""

from tasksets.builtin.parts.cases import number_case
from tasksets.builtin.parts.program import covering, packing, unknowns
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, interleave
from tasksets.case import Case


def ticket_mix(d: SeededRandom, level: Level) -> Case:
    children, adults = unknowns(d, level, 2)
    full, half = d.numbers((11, 19), (4, 9))
    return number_case(
        f"A zoo sold {adults + children} tickets for ${adults * full + children * half}. Adult tickets cost "
        f"${full} and child tickets ${half}. How many adult tickets were sold?",
        adults,
    )


def two_receipts(d: SeededRandom, level: Level) -> Case:
    rug, lamp = unknowns(d, level, 2)
    a, b, c, e = d.numbers((2, 4), (5, 8), (5, 8), (2, 4))
    return number_case(
        f"{a} rugs and {b} lamps cost ${a * rug + b * lamp}. At the same prices, {c} rugs and {e} lamps cost "
        f"${c * rug + e * lamp}. How many dollars does one rug cost?",
        rug,
    )


def three_shares(d: SeededRandom, level: Level) -> Case:
    base, gap = unknowns(d, level, 2)
    times = d.between(2, 5)
    return number_case(
        f"Three sisters have {base * (times + 2) + gap} stamps in all. Ada has {times} times as many as Bea, "
        f"and Cleo has {gap} more than Bea. How many stamps has Ada?",
        base * times,
    )


def joinery(d: SeededRandom, level: Level) -> Case:
    options, (planks, hours), best = packing(d, level)
    lines = [
        f"A {item} takes {a} planks and {b} hours and earns ${value}."
        for item, (a, b, value) in zip(("stool", "shelf", "bench"), options, strict=False)
    ]
    return number_case(
        f"A joiner has {planks} planks and {hours} hours. {' '.join(lines)} Only whole items can be made. "
        "What is the most the joiner can earn, in dollars?",
        best,
    )


def animal_feed(d: SeededRandom, level: Level) -> Case:
    options, (protein, fibre), best = covering(d, level)
    lines = [
        f"A sack of {feed} has {a} kg of protein and {b} kg of fibre and costs ${cost}."
        for feed, (a, b, cost) in zip(("oats", "beans", "pellets"), options, strict=False)
    ]
    return number_case(
        f"A herd needs at least {protein} kg of protein and {fibre} kg of fibre. {' '.join(lines)} "
        "Sacks are sold whole. What is the lowest cost in dollars?",
        best,
    )


make = interleave(system=[ticket_mix, two_receipts, three_shares], program=[joinery, animal_feed])
