"""Short sources, with claims about them."""

from tasksets.builtin.parts.claims import Claim, Source, figure, paired
from tasksets.builtin.parts.names import MONTHS, WEEKDAYS, people, towns
from tasksets.builtin.parts.seeded_random import SeededRandom


def bakery_day(d: SeededRandom) -> Source:
    baker, driver = people(d, 2)
    loaves, sold, price = d.numbers((120, 190), (60, 95), (3, 7))
    return Source(
        f"{baker} baked {loaves} loaves on Friday. The shop sold {sold} of them at ${price} each, "
        f"and {driver} took the rest to a shelter.",
        (
            figure(d, "On Friday {} loaves were baked.", loaves),
            Claim("The loaves were taken to the shelter by {}.", driver, baker),
            figure(d, "One loaf cost ${}.", price),
        ),
        (
            figure(d, "The shelter got {} loaves.", loaves - sold),
            figure(d, "The loaves sold brought in ${}.", sold * price),
        ),
        figure(d, "Friday's batch came to {} loaves.", loaves),
        f"The shelter feeds {d.between(30, 58)} people.",
    )


def coach_trip(d: SeededRandom) -> Source:
    start, stop, end = towns(d, 3)
    first, second, aboard, left = d.numbers((40, 95), (110, 180), (31, 52), (6, 19))
    return Source(
        f"A coach left {start} with {aboard} passengers and drove {first} km to {stop}, where {left} got off "
        f"and nobody got on. It then drove {second} km to {end}, its last stop.",
        (
            Claim("The journey ended in {}.", end, stop),
            figure(d, "The coach set out with {} passengers.", aboard),
            figure(d, f"The drive from {start} to {stop} was {{}} km.", first),
        ),
        (
            figure(d, "The whole journey was {} km.", first + second),
            figure(d, "On the second leg there were {} passengers.", aboard - left),
        ),
        Claim("The last stop of the coach was {}.", end, start),
        f"The driver of the coach was {people(d, 1)[0]}.",
    )


def chess_club(d: SeededRandom) -> Source:
    chair, treasurer = people(d, 2)
    adults, juniors, fee = d.numbers((34, 68), (12, 29), (15, 40))
    day, other = d.sample(WEEKDAYS, 2)
    return Source(
        f"The chess club meets only on {day}s. It has {adults} adult members, who pay ${fee} a year each, "
        f"and {juniors} juniors, who pay nothing. {chair} is the chair and {treasurer} is the treasurer.",
        (
            figure(d, "The club has {} junior members.", juniors),
            Claim("The treasurer of the club is {}.", treasurer, chair),
            Claim("The club meets on {}s.", day, other),
        ),
        (
            figure(d, "The club has {} members in all.", adults + juniors),
            figure(d, "Fees bring in ${} a year.", adults * fee),
        ),
        figure(d, "There are {} juniors in the club.", juniors),
        f"The club was founded in {d.between(1950, 1999)}.",
    )


def museum_wing(d: SeededRandom) -> Source:
    architect, donor = people(d, 2)
    opened, later, paintings, lent = d.numbers((1920, 1960), (14, 38), (210, 380), (25, 70))
    return Source(
        f"The town museum was designed by {architect} and opened in {opened}. A wing paid for by {donor} was "
        f"added in {opened + later}. Of the museum's {paintings} paintings, {lent} are on loan and it "
        "owns the rest.",
        (
            Claim("The museum's architect was {}.", architect, donor),
            Claim("The museum opened in {}.", opened, opened - d.between(2, 12)),
            figure(d, "The museum has {} paintings on loan.", lent),
        ),
        (
            figure(d, "The wing came {} years after the opening.", later),
            figure(d, "The museum owns {} paintings.", paintings - lent),
        ),
        Claim("The design of the museum was the work of {}.", architect, donor),
        f"The wing cost ${d.between(200, 900)},000.",
    )


def rain_record(d: SeededRandom) -> Source:
    hill, coast = towns(d, 2)
    month, other = d.sample(MONTHS, 2)
    wet, dry, days = d.numbers((110, 170), (42, 78), (12, 22))
    return Source(
        f"In {month}, {hill} had {wet} mm of rain, which fell on {days} days. In the same month {coast} "
        f"had {dry} mm.",
        (
            figure(d, f"{coast} had {{}} mm of rain.", dry),
            figure(d, f"It rained on {{}} days in {hill}.", days),
            Claim("The figures are for {}.", month, other),
        ),
        (
            figure(d, f"{hill} had {{}} mm more rain than {coast}.", wet - dry),
            figure(d, "The two totals add up to {} mm.", wet + dry),
        ),
        Claim(f"The rainfall in {coast} was {{}} 100 mm.", "below", "above"),
        f"The highest temperature in {hill} was {d.between(14, 29)} degrees.",
    )


make = paired((bakery_day, coach_trip, chess_club, museum_wing, rain_record))
