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
    shaped,
    with_documents,
    with_pages,
    writing_case,
)
from tasksets.builtin.parts.names import (
    FIRST,
    WEEKDAYS,
    firm,
    listed,
    months_in_order,
    people,
    title,
    town,
    towns,
)
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, interleave
from tasksets.case import Case
from tasksets.scorers import KeywordsGold, NumberGold, TextGold

# Structured extraction and workflow completion.


def invoice_note(d: SeededRandom, level: Level) -> Case:
    supplier = firm(d)
    issued, due = months_in_order(d, 2)
    number, amount, last = d.numbers((1100, 9800), (120, 480), (510, 940))
    text = (
        f'Record the current invoice from this note.\n"Invoice {number} from {supplier} came in {issued}. '
        f'It is for ${amount}, well below the ${last} we paid last time, and falls due in {due}."'
    )
    return json_case(text, level, {"supplier": supplier, "amount": amount, "due_month": due}, ["amount"])


def train_announcement(d: SeededRandom, level: Level) -> Case:
    origin, destination = towns(d, 2)
    usual, platform = d.distinct(1, 9, 2)
    delay = d.between(12, 45)
    text = (
        f'Take the facts from this announcement.\n"The train from {origin} to {destination} is {delay} '
        f'minutes late. It will leave from platform {platform}, not platform {usual}."'
    )
    return form_case(text, level, {"destination": destination, "platform": platform, "delay": delay})


def contact_address(d: SeededRandom, level: Level) -> Case:
    old, new = (f"{name.lower().replace(' ', '.')}@example.org" for name in people(d, 2))
    notes = d.shuffled((f"Nobody reads {old} any more.", f"Orders are now taken at {new}."))
    asides = ("Thanks for your letter.", "Our shop is shut on Sundays.")[: level - 1]
    text = f'Extract the email address for orders.\n"{" ".join([*asides, *notes])}"'
    rule = shaped(r"[\w.]+@[\w.]+", "Reply with the address alone, with no other words.")
    return constrained(text, [rule], TextGold(value=new, rivals=(old,)), new)


def leave_request(d: SeededRandom, level: Level) -> Case:
    name, allowance, used = d.pick(FIRST), d.between(20, 30), d.between(8, 15)
    asked = allowance - used + d.pick((-3, -2, 2, 4))
    text = (
        f"{name} has {allowance} days of leave a year, has used {used}, and asks for {asked} more. First "
        "note the employee. Next work out the days available before this request. Then set the decision "
        "to approved if they cover the request, or else to refused."
    )
    decision = "approved" if asked <= allowance - used else "refused"
    return json_case(
        text, level, {"employee": name, "available": allowance - used, "decision": decision}, ["available"]
    )


def shift_cover(d: SeededRandom, level: Level) -> Case:
    staff, hours = d.sample(FIRST, 3), sorted(d.distinct(12, 34, 3))
    day, other = d.sample(WEEKDAYS, 2)
    rows = [
        f"{name} ({n} hours, free on {free})"
        for name, n, free in zip(staff, hours, (other, day, day), strict=True)
    ]
    extra = d.between(4, 8)
    text = (
        f"Staff: {', '.join(d.shuffled(rows))}. Fill a shift of {extra} hours on {day}. Keep those who "
        "are free that day, pick the one with the fewest hours, and add the shift to that person's hours."
    )
    return form_case(text, level, {"person": staff[1], "hours": hours[1] + extra})


def restock(d: SeededRandom, level: Level) -> Case:
    item = d.pick(("candles", "batteries", "towels", "folders"))
    shelf, damaged, target = d.numbers((14, 29), (2, 6), (40, 60))
    text = (
        f"Do the stock check. There are {shelf} {item} on the shelf. Discard the {damaged} damaged ones, "
        f"then order enough to bring the stock up to {target}. Tell the supplier only how many to send."
    )
    rules = (at_most(12), opening("Please send"), NO_COMMAS)
    order = target - shelf + damaged
    return constrained(text, rules[:level], NumberGold(value=order), f"Please send {order} {item}.")


# Answers that must come from attached documents or from canned search results.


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
    case = constrained(text, rules[:level], gold, f"on {days[0].lower()}.")
    return with_documents(d, case, texts, "first-round.txt")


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
    case = constrained(text, rules[:level], NumberGold(value=adult), f"It costs ${adult}.")
    return with_pages(d, case, pages)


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


# Constraint-sensitive writing and strict formats.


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
    text = f"Write a brief notice saying that the {place} will be shut on {day}."
    return writing_case(text, level, rules, reference)


def short_poem(d: SeededRandom, level: Level) -> Case:
    subject = d.pick(("autumn", "a harbour", "snow", "a night train"))
    word = d.pick(("light", "wind", "quiet", "home"))
    count = 4 if level == 1 else d.between(3, 5)
    rules = (
        mention(word),
        exactly(count, "lines", f"It must have exactly {count} lines, and no title."),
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
    rule = each_line(r"\d\. \w+", 'Write only lines of the form "1. name", without the scores.')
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


make = interleave(
    extraction=[invoice_note, train_announcement, contact_address],
    grounding=[bin_day, fault_code, course_fee],
    workflow=[leave_request, shift_cover, restock],
    writing=[thank_you, closure_notice, short_poem],
    format=[ranked_list, mailing_label, clock_time],
    web=[museum_ticket, prize_winner, film_facts],
)
