"""Everyday tasks in the six categories of It's Not the Size."""

from core.constraints import Rule
from tasksets.builtin.parts.everyday import (
    LOWERCASE,
    NO_COMMAS,
    ONE_SENTENCE,
    at_most,
    avoid,
    closing,
    constrained,
    each_line,
    exactly,
    form_case,
    json_case,
    mention,
    opening,
    page_url,
    shaped,
    with_documents,
    with_pages,
    writing_case,
)
from tasksets.builtin.parts.names import FIRST, MONTHS, WEEKDAYS, firm, listed, people, title, town, towns
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, interleave
from tasksets.case import Case
from tasksets.scorers import KeywordsGold, NumberGold, TextGold

# Structured extraction and workflow completion.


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
        each_line(r"- \w+", 'Write only lines of the form "- name", one for each person.'),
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
    issues = ("I was charged twice", "the app crashes on start", "my parcel is late")
    issue, team = d.pick(list(zip(issues, ("billing", "technical", "delivery"), strict=True)))
    name, days = d.pick(FIRST), d.pick((2, 3, 8, 9))
    text = (
        f'Ticket from {name}, open for {days} days: "Please help, {issue}."\nFirst note the customer. '
        "Then choose the team: billing, technical or delivery. "
        "Then set the priority: high if open over 5 days, otherwise low."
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


# Answers that must come from attached documents or from canned search results.


def returns_policy(d: SeededRandom, level: Level) -> Case:
    goods, days = d.sample(("shoes", "furniture", "toys", "books", "tools"), 3), d.distinct(10, 60, 3)
    texts = {
        f"{item}.txt": f"Customers may return {item} within {n} days of delivery."
        for item, n in zip(goods, days, strict=True)
    }
    text = f"According to the documents, how many days do I have to send back {goods[0]}?"
    rules = (ONE_SENTENCE, at_most(10), NO_COMMAS)
    case = constrained(text, rules[:level], NumberGold(value=days[0]), f"You have {days[0]} days.")
    return with_documents(d, case, texts, f"{goods[0]}.txt")


def cited_memo(d: SeededRandom, level: Level) -> Case:
    events = d.sample(("fire drill", "budget review", "staff photo", "lift inspection"), 3)
    numbers, days = d.distinct(11, 49, 3), d.sample(WEEKDAYS, 3)
    texts = {
        f"memo-{n}.txt": f"Memo {n} announces that the {event} will be held on {day}."
        for n, event, day in zip(numbers, events, days, strict=True)
    }
    text = f"Use the documents to find the day of the {events[0]}, and the number of the memo that says so."
    case = form_case(text, level, {"day": days[0], "memo": numbers[0]})
    return with_documents(d, case, texts, f"memo-{numbers[0]}.txt")


def room_contact(d: SeededRandom, level: Level) -> Case:
    staff, rooms = people(d, 2), d.distinct(101, 399, 2)
    duties = d.sample(("payroll", "parking", "travel", "recycling"), 2)
    texts = {}
    for name, room, duty in zip(staff, rooms, duties, strict=True):
        texts[f"{duty}.txt"] = f"All questions about {duty} are handled by {name}."
        texts[f"room-{room}.txt"] = f"{name} works in room {room}."
    text = f"Going by the documents, which room should I visit with a question about {duties[0]}?"
    rules = (at_most(12), opening("Go to"), NO_COMMAS)
    case = constrained(text, rules[:level], NumberGold(value=rooms[0]), f"Go to room {rooms[0]}.")
    return with_documents(d, case, texts, f"{duties[0]}.txt", f"room-{rooms[0]}.txt")


def bridge_length(d: SeededRandom, level: Level) -> Case:
    here, there = towns(d, 2)
    lengths = d.distinct(210, 980, 3)
    pages = {
        f"{here} Viaduct": f"The {here} Viaduct carries the railway over the valley and is {lengths[0]} "
        "metres long.",
        f"{here} Tunnel": f"The {here} Tunnel runs for {lengths[1]} metres under the old town.",
        f"{there} Viaduct": f"At {lengths[2]} metres, the {there} Viaduct is a well-known landmark.",
    }
    text = f"Search the web: how many metres long is the {here} Viaduct?"
    rules = (ONE_SENTENCE, at_most(12), NO_COMMAS)
    case = constrained(text, rules[:level], NumberGold(value=lengths[0]), f"It is {lengths[0]} metres.")
    return with_pages(d, case, pages)


def new_director(d: SeededRandom, level: Level) -> Case:
    company = firm(d)
    new, old, other = people(d, 3)
    pages = {
        f"{company} names new chief": f"{new} has taken over as chief executive of {company}.",
        f"History of {company}": f"{company} was led for many years by {old}, who has now retired.",
        "Business awards": f"{other}, chief executive of a local bakery, won this year's award.",
    }
    text = f"Look up on the web who is now the chief executive of {company}, and give the full name."
    rules = (ONE_SENTENCE, at_most(6), LOWERCASE)
    case = constrained(text, rules[:level], TextGold(value=new, rivals=(old, other)), new.lower())
    return with_pages(d, case, pages)


def festival_source(d: SeededRandom, level: Level) -> Case:
    here, there = towns(d, 2)
    months = d.sample(MONTHS[5:], 3)
    festivals = (f"{here} Kite Festival", f"{here} Jazz Festival", f"{there} Kite Festival")
    pages = {
        name: f"The {name} takes place every {month}." for name, month in zip(festivals, months, strict=True)
    }
    url = page_url(festivals[0])
    text = f"Find out on the web in which month the {festivals[0]} is held."
    rules = (
        Rule(kind="pattern", text=r"(?s).*https://\S+.*", wording="Give the full URL of your source."),
        at_most(25),
        NO_COMMAS,
    )
    gold = KeywordsGold(groups=((months[0],), (url,)), negative_patterns=tuple(months[1:]))
    return with_pages(d, constrained(text, rules[:level], gold, f"It is in {months[0]}: {url}"), pages)


# Constraint-sensitive writing and strict formats.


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
        closing("See you there") if level == 1 else exactly(2, "sentences", "Write exactly two sentences."),
        avoid("sorry", "please"),
    )
    reference = f"{name}, our meeting is now on {day}. See you there."
    text = f"Write a text message telling {name} that the meeting has moved to {day}."
    return writing_case(text, level, rules, reference)


def travel_tips(d: SeededRandom, level: Level) -> Case:
    place, thing, count = town(d), d.pick(("map", "umbrella", "ticket", "camera")), d.between(3, 4)
    rules = (
        mention(thing),
        exactly(count, "bullets", f'Give exactly {count} bullet points, each starting with "- ".'),
        NO_COMMAS,
    )
    tips = (f"Bring your {thing}.", "Set off early.", "Wear good shoes.", "Try the market.")
    reference = "\n".join(f"- {tip}" for tip in tips[:count])
    text = f"Write short tips for a day trip to the village of {place}."
    return writing_case(text, level, rules, reference)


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
    reviews = {
        "positive": f"I had my doubts, but this {item} has been a joy.",
        "negative": f"The {item} looked lovely and broke within a week.",
        "neutral": f"The {item} came on Tuesday. I have not opened it yet.",
    }
    label = d.pick(labels := tuple(reviews))
    wording = "Reply with one word only: positive, negative or neutral."
    rules = (Rule(kind="one_of", values=labels, wording=wording), LOWERCASE)
    gold = TextGold(value=label, rivals=tuple(other for other in labels if other != label))
    return constrained(f'What is the tone of this review? "{reviews[label]}"', rules[:level], gold, label)


make = interleave(
    extraction=[table_booking, flat_advert, attendees],
    grounding=[returns_policy, cited_memo, room_contact],
    workflow=[checkout, ticket_routing, next_step],
    writing=[product_blurb, meeting_moved, travel_tips],
    format=[csv_table, iso_date, review_label],
    web=[bridge_length, new_director, festival_source],
)
