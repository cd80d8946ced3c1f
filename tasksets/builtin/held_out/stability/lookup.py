"""Answers that must come from attached documents or from canned search results."""

from tasksets.builtin.parts.everyday import (
    LOWERCASE,
    NO_COMMAS,
    ONE_SENTENCE,
    at_most,
    constrained,
    form_case,
    json_case,
    opening,
    with_documents,
    with_pages,
)
from tasksets.builtin.parts.names import WEEKDAYS, people, title, towns
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, templates
from tasksets.case import Case
from tasksets.scorers import NumberGold, TextGold


def bin_day(d: SeededRandom, level: Level) -> Case:
    here, there = towns(d, 2)
    waste, other = d.sample(("glass", "paper", "garden waste", "plastic"), 2)
    days = d.sample(WEEKDAYS, 3)
    rounds = zip(("first", "second", "third"), (here, here, there), (waste, other, waste), days, strict=True)
    texts = {
        f"{n}-round.txt": f"In {place}, {kind} is collected every {day}." for n, place, kind, day in rounds
    }
    text = f"Check the documents: on which day is {waste} picked up in {here}?"
    rules = (ONE_SENTENCE, at_most(8), LOWERCASE)
    gold = TextGold(value=days[0], aliases=(f"{days[0]}s",), rivals=tuple(days[1:]))
    return with_documents(
        d, constrained(text, rules[:level], gold, f"on {days[0].lower()}."), texts, "first-round.txt"
    )


def fault_code(d: SeededRandom, level: Level) -> Case:
    codes, pages = d.distinct(11, 49, 3), d.distinct(52, 98, 3)
    parts = d.sample(("filter", "pump", "heater", "door", "hose"), 3)
    texts = {
        f"page-{page}.txt": f"Page {page} of the manual says that error E{code} points to a faulty {part}."
        for code, page, part in zip(codes, pages, parts, strict=True)
    }
    text = (
        f"My washer shows error E{codes[0]}. From the documents, name the part in one word, and the page "
        "that says so."
    )
    case = json_case(text, level, {"part": parts[0], "page": pages[0]}, ["page"])
    return with_documents(d, case, texts, f"page-{pages[0]}.txt")


def course_fee(d: SeededRandom, level: Level) -> Case:
    courses, fees = d.sample(("pottery", "Spanish", "welding", "yoga"), 2), d.distinct(45, 190, 2)
    bands = d.sample(("green", "orange", "purple"), 2)
    texts = {}
    for course, band, fee in zip(courses, bands, fees, strict=True):
        texts[f"{course}.txt"] = f"The {course} course is in the {band} price band."
        texts[f"{band}.txt"] = f"Courses in the {band} band cost {fee} dollars."
    text = f"Using the documents, tell me the price of the {courses[0]} course."
    rules = (at_most(12), opening("It costs"), NO_COMMAS)
    case = constrained(text, rules[:level], NumberGold(value=fees[0]), f"It costs {fees[0]} dollars.")
    return with_documents(d, case, texts, f"{courses[0]}.txt", f"{bands[0]}.txt")


def museum_ticket(d: SeededRandom, level: Level) -> Case:
    here, there = towns(d, 2)
    adult, zoo, elsewhere = d.distinct(12, 29, 3)
    pages = {
        f"Visit {here} Toy Museum": f"Entry to {here} Toy Museum is ${adult} for adults and "
        f"${d.between(3, 9)} for children.",
        f"{here} Zoo prices": f"An adult ticket to {here} Zoo costs ${zoo}.",
        f"Visit {there} Toy Museum": f"Adults pay ${elsewhere} at {there} Toy Museum.",
    }
    text = f"Use a web search to find the price of an adult ticket to {here} Toy Museum. Give no other price."
    rules = (ONE_SENTENCE, at_most(14), NO_COMMAS)
    return with_pages(
        d, constrained(text, rules[:level], NumberGold(value=adult), f"It costs ${adult}."), pages
    )


def prize_winner(d: SeededRandom, level: Level) -> Case:
    place, year = towns(d, 1)[0], d.between(2012, 2024)
    winner, earlier, judge = people(d, 3)
    pages = {
        f"{place} Poetry Prize {year}": f"The {year} {place} Poetry Prize went to {winner}.",
        f"{place} Poetry Prize {year - 1}": f"{earlier} won the {place} Poetry Prize in {year - 1}.",
        "Meet the judges": f"{judge} chaired the judges of the {place} Poetry Prize in {year}.",
    }
    text = f"Search online for the full name of the winner of the {year} {place} Poetry Prize."
    rules = (at_most(15), opening("Winner:"), LOWERCASE)
    gold = TextGold(value=winner, rivals=(earlier, judge))
    return with_pages(d, constrained(text, rules[:level], gold, f"winner: {winner.lower()}"), pages)


def film_facts(d: SeededRandom, level: Level) -> Case:
    film = title(d)
    director, novelist, other = people(d, 3)
    minutes, shorter = d.numbers((101, 148), (72, 95))
    pages = {
        f"{film} film review": f"The film {film}, directed by {director}, runs for {minutes} minutes.",
        f"{film} the novel": f"The novel {film} was written by {novelist}.",
        "New films this week": f"A documentary of {shorter} minutes by the director {other} opens on Friday.",
    }
    text = f"Look on the web for the film {film}: the full name of its director, and its length in minutes."
    return with_pages(d, form_case(text, level, {"director": director, "minutes": minutes}), pages)


GROUNDING = templates(bin_day, fault_code, course_fee)
WEB = templates(museum_ticket, prize_winner, film_facts)
