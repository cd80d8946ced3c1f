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
from tasksets.builtin.parts.names import FIRST, MONTHS, WEEKDAYS, listed, title, town
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, templates
from tasksets.case import Case
from tasksets.scorers import KeywordsGold, TextGold


def product_blurb(d: SeededRandom, level: Level) -> Case:
    brand, item = title(d), d.pick(("backpack", "kettle", "desk lamp", "raincoat", "notebook"))
    most = d.between(22, 30) + (20 if level == 1 else 0)
    rules = (
        mention(brand),
        Rule(kind="words", min=10, max=most, wording=f"Use between 10 and {most} words."),
        avoid("perfect", "your"),
    )
    reference = f"The {brand} {item} is light and sturdy and made to last for years."
    return writing_case(f"Write an advert for the {brand} {item}.", level, rules, reference)


def meeting_moved(d: SeededRandom, level: Level) -> Case:
    name, day = d.pick(FIRST), d.pick(WEEKDAYS)
    rules = (
        mention(name, day),
        closing("See you there")
        if level == 1
        else Rule(kind="sentences", min=2, max=2, wording="Write exactly two sentences."),
        avoid("sorry", "please"),
    )
    reference = f"{name}, our meeting is now on {day}. See you there."
    return writing_case(
        f"Write a text message telling {name} that the meeting has moved to {day}.", level, rules, reference
    )


def travel_tips(d: SeededRandom, level: Level) -> Case:
    place, thing, count = town(d), d.pick(("map", "umbrella", "ticket", "camera")), d.between(3, 4)
    rules = (
        mention(thing),
        Rule(
            kind="bullets",
            min=count,
            max=count,
            wording=f'Give exactly {count} bullet points, each starting with "- ".',
        ),
        NO_COMMAS,
    )
    tips = (f"Bring your {thing}.", "Set off early.", "Wear good shoes.", "Try the market.")
    reference = "\n".join(f"- {tip}" for tip in tips[:count])
    return writing_case(
        f"Write short tips for a day trip to the village of {place}.", level, rules, reference
    )


def csv_table(d: SeededRandom, level: Level) -> Case:
    rows = list(zip(d.sample(FIRST, level + 1), d.distinct(21, 68, level + 1), strict=True))
    lines = [f"{name},{age}" for name, age in rows]
    rule = Rule(
        kind="csv",
        values=("name", "age"),
        min=len(rows),
        max=len(rows),
        wording="Reply with only CSV: the header name,age and a row per person, with no spaces or quotes.",
    )
    text = f"Make a table of this: {listed([f'{name} is {age}' for name, age in rows])}."
    gold = KeywordsGold(groups=tuple((line,) for line in lines))
    return constrained(text, [rule], gold, "\n".join(["name,age", *lines]))


def iso_date(d: SeededRandom, level: Level) -> Case:
    year, month, day = d.numbers((2011, 2039), (1, 12), (13, 28))
    date = f"{day} {MONTHS[month - 1]} {year}"
    text = (
        f"The lease ends on {date}. Give that date.",
        f"The lease was signed in {year - 2} and ends on {date}. Give the end date.",
        f"The lease ends one week after {day - 7} {MONTHS[month - 1]} {year}. Give the end date.",
    )[level - 1]
    answer = f"{year}-{month:02}-{day}"
    rule = shaped(r"\d{4}-\d\d-\d\d", "Reply with the date as YYYY-MM-DD and nothing else.")
    return constrained(text, [rule], TextGold(value=answer), answer)


def review_label(d: SeededRandom, level: Level) -> Case:
    item = d.pick(("toaster", "tent", "printer", "sofa"))
    review, label = d.pick(
        (
            (f"I had my doubts, but this {item} has been a joy.", "positive"),
            (f"The {item} looked lovely and broke within a week.", "negative"),
            (f"The {item} came on Tuesday. I have not opened it yet.", "neutral"),
        )
    )
    labels = ("positive", "negative", "neutral")
    rules = (
        Rule(
            kind="one_of", values=labels, wording="Reply with one word only: positive, negative or neutral."
        ),
        LOWERCASE,
    )
    gold = TextGold(value=label, rivals=tuple(other for other in labels if other != label))
    return constrained(f'What is the tone of this review? "{review}"', rules[:level], gold, label)


WRITING = templates(product_blurb, meeting_moved, travel_tips)
FORMAT = templates(csv_table, iso_date, review_label)
