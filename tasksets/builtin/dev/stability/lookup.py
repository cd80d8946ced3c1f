"""Answers that must come from attached documents or from canned search results."""

from core.constraints import Rule
from tasksets.builtin.parts.everyday import (
    LOWERCASE,
    NO_COMMAS,
    ONE_SENTENCE,
    at_most,
    constrained,
    form_case,
    opening,
    page_url,
    with_documents,
    with_pages,
)
from tasksets.builtin.parts.names import MONTHS, WEEKDAYS, firm, people, towns
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, templates
from tasksets.case import Case
from tasksets.scorers import KeywordsGold, NumberGold, TextGold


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
    return with_pages(
        d,
        constrained(text, rules[:level], NumberGold(value=lengths[0]), f"It is {lengths[0]} metres."),
        pages,
    )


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
    return with_pages(
        d, constrained(text, rules[:level], TextGold(value=new, rivals=(old, other)), new.lower()), pages
    )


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


GROUNDING = templates(returns_policy, cited_memo, room_contact)
WEB = templates(bridge_length, new_director, festival_source)
