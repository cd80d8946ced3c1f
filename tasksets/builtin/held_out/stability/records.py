"""Structured extraction and workflow completion."""

from tasksets.builtin.parts.everyday import (
    NO_COMMAS,
    at_most,
    constrained,
    form_case,
    json_case,
    opening,
    shaped,
)
from tasksets.builtin.parts.names import FIRST, MONTHS, WEEKDAYS, firm, people, towns
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, templates
from tasksets.case import Case
from tasksets.scorers import NumberGold, TextGold


def invoice_note(d: SeededRandom, level: Level) -> Case:
    supplier = firm(d)
    issued, due = (MONTHS[month] for month in sorted(d.distinct(0, 11, 2)))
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


EXTRACTION = templates(invoice_note, train_announcement, contact_address)
WORKFLOW = templates(leave_request, shift_cover, restock)
