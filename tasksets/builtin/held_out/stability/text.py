"""Constraint-sensitive writing and strict formats."""

from core.constraints import Rule
from tasksets.builtin.parts.everyday import (
    LOWERCASE,
    NO_COMMAS,
    avoid,
    closing,
    constrained,
    mention,
    shaped,
    writing_case,
)
from tasksets.builtin.parts.names import FIRST, WEEKDAYS, listed, people, town
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, templates
from tasksets.case import Case
from tasksets.scorers import KeywordsGold, TextGold


def thank_you(d: SeededRandom, level: Level) -> Case:
    name, gift = d.pick(FIRST), d.pick(("scarf", "teapot", "atlas", "cactus", "blanket"))
    most = d.between(28, 38) + (25 if level == 1 else 0)
    rules = (
        mention(name, gift),
        Rule(kind="words", min=12, max=most, wording=f"It must be 12 to {most} words long."),
        avoid("so", "really"),
    )
    reference = f"Dear {name}, thank you for the lovely {gift}. It cheers me up every day."
    return writing_case(f"Write a note thanking {name} for the {gift}.", level, rules, reference)


def closure_notice(d: SeededRandom, level: Level) -> Case:
    place, day = d.pick(("pool", "library", "car park", "canteen")), d.pick(WEEKDAYS)
    rules = (
        mention(place, day),
        Rule(kind="sentences", min=2, max=5, wording="Write two to five sentences.")
        if level == 1
        else closing("Thank you"),
        NO_COMMAS,
    )
    reference = f"The {place} will be shut for repairs on {day}. Thank you."
    return writing_case(
        f"Write a brief notice saying that the {place} will be shut on {day}.", level, rules, reference
    )


def short_poem(d: SeededRandom, level: Level) -> Case:
    subject, word = (
        d.pick(("autumn", "a harbour", "snow", "a night train")),
        d.pick(("light", "wind", "quiet", "home")),
    )
    count = 4 if level == 1 else d.between(3, 5)
    rules = (
        mention(word),
        Rule(
            kind="lines", min=count, max=count, wording=f"It must have exactly {count} lines, and no title."
        ),
        LOWERCASE,
    )
    lines = (
        f"i think of {subject}",
        f"and of the {word}",
        "as the day goes by",
        "slow as a cloud",
        "and is gone",
    )
    return writing_case(f"Write a poem about {subject}.", level, rules, "\n".join(lines[:count]))


def ranked_list(d: SeededRandom, level: Level) -> Case:
    players, points = d.sample(FIRST, level + 1), sorted(d.distinct(11, 95, level + 1), reverse=True)
    scores = d.shuffled(f"{name} scored {n}" for name, n in zip(players, points, strict=True))
    lines = [f"{rank}. {name}" for rank, name in enumerate(players, 1)]
    rule = Rule(
        kind="each_line",
        text=r"\d\. \w+",
        wording='Write only lines of the form "1. name", without the scores.',
    )
    gold = KeywordsGold(groups=tuple((line,) for line in lines))
    return constrained(
        f"{listed(scores)}. Rank the players, highest score first.", [rule], gold, "\n".join(lines)
    )


def mailing_label(d: SeededRandom, level: Level) -> Case:
    first, last = people(d, 1)[0].split()
    place = town(d)
    rules = (
        shaped(
            r"[A-Za-z]+/[A-Za-z]+/[A-Za-z]+",
            "Reply with only the label, as surname/first name/town, with no spaces.",
        ),
        Rule(kind="uppercase", wording="Write it all in capitals."),
    )
    label = f"{last}/{first}/{place}".upper()
    text = f"Make a filing label for {first} {last}, who lives in {place}."
    return constrained(text, rules[: max(1, level - 1)], KeywordsGold(groups=((label,),)), label)


def clock_time(d: SeededRandom, level: Level) -> Case:
    hour, minute = d.between(2, 10), 5 * d.between(4, 11)
    text = (
        f"The film starts at {hour}:{minute} pm.",
        f"Doors open at {hour - 1} pm and the film starts at {hour}:{minute} pm.",
        f"Doors open at {hour}:{minute - 15:02} pm and the film starts 15 minutes later.",
    )[level - 1]
    answer = f"{hour + 12}:{minute}"
    rule = shaped(r"\d\d:\d\d", "Reply with only the time on the 24-hour clock, as HH:MM.")
    return constrained(f"{text} When does the film start?", [rule], TextGold(value=answer), answer)


WRITING = templates(thank_you, closure_notice, short_poem)
FORMAT = templates(ranked_list, mailing_label, clock_time)
