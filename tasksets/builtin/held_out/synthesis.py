"""Questions on sources that disagree. Each says how the disagreement is to be settled."""

from tasksets.builtin.parts.cases import choice_case, number_case
from tasksets.builtin.parts.names import FIRST, bulleted, towns
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, interleave
from tasksets.case import Case


def rule_in_force(d: SeededRandom, level: Level) -> Case:
    years = [1990 + 3 * step for step in sorted(d.distinct(0, 10, level + 2))]
    limits = d.distinct(12, 48, len(years))
    lines = [f"The {year} handbook allows {limit} kg." for year, limit in zip(years, limits, strict=True)]
    edition = d.between(0, len(years) - 2)
    return number_case(
        f"An airline's handbooks differ on luggage. Each applied until the next came out.\n"
        f"{bulleted(d.shuffled(lines))}\nHow many kilograms were allowed in "
        f"{years[edition] + d.between(1, 2)}?",
        limits[edition],
    )


def revised_quotes(d: SeededRandom, level: Level) -> Case:
    builders = d.sample(FIRST, level + 1)
    prices = [10 * price for price in sorted(d.distinct(31, 98, level + 2))]
    lines = [
        f"{name}, {d.between(12, 28)} May: ${price}."
        for name, price in zip(builders, prices[1:], strict=True)
    ]
    lines.append(f"{builders[-1]}, {d.between(2, 9)} May: ${prices[0]}.")
    text = (
        "Quotes for a fence follow. A builder's newer quote replaces the older "
        f"one.\n{bulleted(d.shuffled(lines))}"
    )
    return choice_case(f"{text}\nWho is now the cheapest?", builders[0], builders)


def first_hand(d: SeededRandom, level: Level) -> Case:
    tellers, places = d.sample(FIRST, level + 2), towns(d, level + 2)
    grounds = (
        "watched it being unloaded",
        "heard it from a neighbour",
        "is guessing",
        "read a rumour online",
        "was told by a cousin",
    )
    lines = [
        f"{who}, who {ground}, says {place}."
        for who, ground, place in zip(tellers, grounds, places, strict=False)
    ]
    text = f"People disagree on where a statue was taken.\n{bulleted(d.shuffled(lines))}"
    return choice_case(
        f"{text}\nTrusting only first-hand evidence, to which town was it taken?", places[0], places
    )


def biased_scales(d: SeededRandom, level: Level) -> Case:
    weight, error = d.numbers((210, 780), (12, 39))
    readings = [weight + error, *(weight + 40 + extra for extra in d.distinct(1, 90, level))]
    labels = d.sample(("kitchen", "shop", "post office", "workshop"), len(readings))
    lines = [f"The {label} scale shows {grams} g." for label, grams in zip(labels, readings, strict=True)]
    return number_case(
        f"One parcel was weighed several times.\n{bulleted(d.shuffled(lines))}\nThe {labels[0]} scale "
        f"always shows exactly {error} g too much. No other scale can be trusted. How many grams does the "
        "parcel weigh?",
        weight,
    )


def copied_reports(d: SeededRandom, level: Level) -> Case:
    papers = [f"{town} Post" for town in towns(d, level + 4)]
    true, false = d.distinct(120, 890, 2)
    lines = [
        f"The {paper} made its own count: {n}." for paper, n in zip(papers, (false, true, true), strict=False)
    ]
    lines += [f"The {paper}, copying the {papers[0]}, says {false}." for paper in papers[3:]]
    return number_case(
        f"Newspapers report the size of a crowd.\n{bulleted(d.shuffled(lines))}\n"
        "Which figure is backed by the most independent counts?",
        true,
    )


def common_ground(d: SeededRandom, level: Level) -> Case:
    shared, *rest = birds = d.sample(("heron", "swift", "kestrel", "wren", "plover", "raven"), level + 3)
    watchers = d.sample(FIRST, len(rest))
    lines = [
        f"{watcher} lists: {', '.join(d.shuffled([shared, rest[turn], rest[turn - 1]]))}."
        for turn, watcher in enumerate(watchers)
    ]
    text = (
        f"Birdwatchers disagree on what they saw.\n{bulleted(lines)}\nWhich one bird do all of them confirm?"
    )
    return choice_case(text, shared, birds)


make = interleave(
    recency=[rule_in_force, revised_quotes],
    reliability=[first_hand, biased_scales],
    agreement=[copied_reports, common_ground],
)
