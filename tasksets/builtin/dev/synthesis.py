"""Questions on sources that disagree. Each says how the disagreement is to be settled."""

from tasksets.builtin.parts.cases import choice_case, number_case
from tasksets.builtin.parts.names import FIRST, bulleted, months_in_order, towns
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, interleave
from tasksets.case import Case


def latest_notice(d: SeededRandom, level: Level) -> Case:
    months, venues = months_in_order(d, level + 2), towns(d, level + 2)
    notices = [
        f"Notice of {month}: the regatta will be at {venue}."
        for month, venue in zip(months, venues, strict=True)
    ]
    text = "These notices are from one year, and a later one overrides an earlier one."
    return choice_case(
        f"{text}\n{bulleted(d.shuffled(notices))}\nWhere will the regatta be?", venues[-1], venues
    )


def stock_counts(d: SeededRandom, level: Level) -> Case:
    depots, counts = towns(d, level + 1), d.distinct(120, 480, level + 2)
    early, late = months_in_order(d, 2)
    lines = [f"{late} count: {depot} holds {n} tyres." for depot, n in zip(depots, counts[1:], strict=True)]
    lines.append(f"{early} count: {depots[0]} holds {counts[0]} tyres.")
    return number_case(
        f"These stock counts are from one year.\n{bulleted(d.shuffled(lines))}\n"
        "Using only the newest count for each depot, how many tyres are there in all?",
        sum(counts[1:]),
    )


def ranked_records(d: SeededRandom, level: Level) -> Case:
    ranking = d.sample(("land registry", "surveyor", "estate agent", "owner", "newspaper"), level + 2)
    areas = d.distinct(210, 690, len(ranking) - 1)
    lines = [
        f"The {source} says {area} square metres." for source, area in zip(ranking[1:], areas, strict=True)
    ]
    lines.append(f"The {ranking[0]} gives no figure.")
    return number_case(
        f"Sources differ on the area of a plot.\n{bulleted(d.shuffled(lines))}\nFrom most to least "
        f"reliable they are: {', '.join(ranking)}. What is the most reliable figure available?",
        areas[0],
    )


def withdrawn_report(d: SeededRandom, level: Level) -> Case:
    authors, depths = d.sample(FIRST, level + 2), d.distinct(41, 98, level + 2)
    lines = [f"{author} measured {depth} metres." for author, depth in zip(authors, depths, strict=True)]
    faults = (
        "later withdrew the result",
        "used a faulty gauge",
        "measured the wrong lake",
        "misread the line",
    )
    doubts = [f"{author} {fault}." for author, fault in zip(authors[1:], faults, strict=False)]
    return number_case(
        f"Reports on the depth of a lake:\n{bulleted(d.shuffled(lines))}\n{' '.join(d.shuffled(doubts))} "
        "Going by the one report that still stands, how many metres deep is the lake?",
        depths[0],
    )


def witnesses(d: SeededRandom, level: Level) -> Case:
    colours = d.sample(("red", "blue", "green", "white", "black"), 3)
    seen = [colours[0]] * (level + 1) + [colours[1]] * level + [colours[2]]
    lines = [
        f"{name} says it was {colour}." for name, colour in zip(d.sample(FIRST, len(seen)), seen, strict=True)
    ]
    text = f"Witnesses describe a car.\n{bulleted(d.shuffled(lines))}"
    return choice_case(f"{text}\nWhich colour has the most witnesses behind it?", colours[0], colours)


def odd_one_out(d: SeededRandom, level: Level) -> Case:
    clerks = d.sample(FIRST, level + 2)
    dozens = d.between(4, 12)
    packs = {12: "dozen eggs", 1: "eggs", 6: "boxes of six eggs", 2: "pairs of eggs", 4: "packs of four eggs"}
    sizes = d.shuffled(packs)
    totals = [12 * (dozens + d.pick((-1, 1))), *[12 * dozens] * (len(clerks) - 1)]
    lines = [
        f"{clerk} recorded {total // size} {packs[size]}."
        for clerk, total, size in zip(clerks, totals, sizes, strict=False)
    ]
    text = f"Clerks recorded the same delivery.\n{bulleted(d.shuffled(lines))}"
    return choice_case(f"{text}\nWhose total disagrees with all the others?", clerks[0], clerks)


make = interleave(
    recency=[latest_notice, stock_counts],
    reliability=[ranked_records, withdrawn_report],
    agreement=[witnesses, odd_one_out],
)
