"""Structured extraction and workflow completion."""

from core.constraints import Rule
from tasksets.builtin.parts.everyday import LOWERCASE, constrained, form_case, json_case, opening
from tasksets.builtin.parts.names import FIRST, WEEKDAYS, people, towns
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, templates
from tasksets.case import Case
from tasksets.scorers import KeywordsGold, TextGold


def table_booking(d: SeededRandom, level: Level) -> Case:
    guest, friend = people(d, 2)
    day, old = d.sample(WEEKDAYS, 2)
    party = d.between(3, 12)
    text = (
        f'Extract the booking from this message, with the full name.\n"Hello, {guest} here. {friend} '
        f"recommended you. We had thought of {old}, but please book {day} instead. There will be {party} "
        'of us."'
    )
    return json_case(text, level, {"name": guest, "day": day, "guests": party}, ["guests"])


def flat_advert(d: SeededRandom, level: Level) -> Case:
    town, office = towns(d, 2)
    rooms, rent, deposit = d.numbers((2, 5), (520, 790), (800, 990))
    text = (
        f'Pull out the details of the flat.\n"To let in {town}: bright flat with {rooms} bedrooms. Deposit '
        f'${deposit}, then ${rent} a month. Keys from our {office} office."'
    )
    return form_case(text, level, {"town": town, "bedrooms": rooms, "rent": rent})


def attendees(d: SeededRandom, level: Level) -> Case:
    absent, *present = d.sample(FIRST, 4)
    text = (
        f'Minutes: "{present[0]} opened the meeting. {absent} was ill and stayed at home. {present[1]} '
        f'presented the budget, and {present[2]} took notes."\nList the people who were at the meeting, '
        "and nobody else."
    )
    rules = (
        Rule(
            kind="each_line",
            text=r"- \w+",
            wording='Write only lines of the form "- name", one for each person.',
        ),
        LOWERCASE,
    )
    reference = "\n".join(f"- {name}" for name in present).lower()
    gold = KeywordsGold(groups=tuple((name,) for name in present), negative_patterns=(rf"\b{absent}\b",))
    return constrained(text, rules[: max(1, level - 1)], gold, reference)


def checkout(d: SeededRandom, level: Level) -> Case:
    mugs, price, postage = d.numbers((2, 6), (4, 12), (3, 7))
    threshold = mugs * price + d.pick((-5, 6))
    due = 0 if mugs * price > threshold else postage
    text = (
        f"Process an order for {mugs} mugs at ${price} each. Step 1: work out the subtotal. Step 2: "
        f"shipping is $0 if the subtotal is over ${threshold}, otherwise ${postage}. Step 3: add the two "
        "for the total."
    )
    fields = {"subtotal": mugs * price, "shipping": due, "total": mugs * price + due}
    return json_case(text, level, {**fields}, list(fields))


def ticket_routing(d: SeededRandom, level: Level) -> Case:
    issue, team = d.pick(
        (
            ("I was charged twice", "billing"),
            ("the app crashes on start", "technical"),
            ("my parcel is late", "delivery"),
        )
    )
    name, days = d.pick(FIRST), d.pick((2, 3, 8, 9))
    text = (
        f'Ticket from {name}, open for {days} days: "Please help, {issue}."\nFirst note the customer. '
        "Then choose "
        "the team: billing, technical or delivery. Then set the priority: high if open over 5 days, "
        "otherwise low."
    )
    return form_case(text, level, {"customer": name, "team": team, "priority": "high" if days > 5 else "low"})


def next_step(d: SeededRandom, level: Level) -> Case:
    steps = ("sign the contract", "collect a badge", "set up email", "meet the team", "book safety training")
    done, name = d.between(1, 3), d.pick(FIRST)
    text = (
        f"New staff must do these steps in order: {'; '.join(steps)}. {name} has ticked off: "
        f"{'; '.join(d.shuffled(steps[:done]))}. Name only the step to do now, in the words of the list."
    )
    rules = (opening("Next:"), Rule(kind="words", max=6, wording="Stay within 6 words."), LOWERCASE)
    gold = TextGold(value=steps[done], rivals=steps[:done] + steps[done + 1 :])
    return constrained(text, rules[:level], gold, f"next: {steps[done]}")


EXTRACTION = templates(table_booking, flat_advert, attendees)
WORKFLOW = templates(checkout, ticket_routing, next_step)
