"""Puzzles about order, matching and truth-telling."""

from collections.abc import Iterator
from itertools import combinations, permutations

from tasksets.builtin.parts.cases import choice_case
from tasksets.builtin.parts.names import FIRST, WEEKDAYS, listed
from tasksets.builtin.parts.puzzle import Clue, pin_down
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, interleave
from tasksets.case import Case

Row = tuple[str, ...]


def floors(d: SeededRandom, level: Level) -> Case:
    tenants = d.sample(FIRST, level + 2)

    def about(a: str, b: str) -> Iterator[Clue[Row]]:
        yield Clue(f"{a} lives higher up than {b}.", lambda w: w.index(a) > w.index(b))
        yield Clue(f"{a} lives two floors below {b}.", lambda w: w.index(b) - w.index(a) == 2)
        yield Clue(f"{a} and {b} live on neighbouring floors.", lambda w: abs(w.index(a) - w.index(b)) == 1)

    order, clues = pin_down(d, permutations(tenants), about, permutations(tenants, 2))
    floor = d.between(1, len(order))
    text = f"{listed(tenants)} live on floors 1 to {len(order)}, one to a floor. {clues}"
    return choice_case(f"{text} Who lives on floor {floor}?", order[floor - 1], tenants)


def shelf(d: SeededRandom, level: Level) -> Case:
    jars = d.sample(("rice", "salt", "tea", "flour", "sugar", "coffee"), level + 2)

    def about(a: str, b: str) -> Iterator[Clue[Row]]:
        yield Clue(f"The {a} is just left of the {b}.", lambda w: w.index(b) - w.index(a) == 1)
        yield Clue(f"The {a} is not next to the {b}.", lambda w: abs(w.index(a) - w.index(b)) > 1)
        yield Clue(f"The {a} is at one end.", lambda w: a in (w[0], w[-1]))

    order, clues = pin_down(d, permutations(jars), about, permutations(jars, 2))
    side, jar = d.pick((("left", order[0]), ("right", order[-1])))
    return choice_case(f"Jars of {listed(jars)} stand in a row. {clues} Which is furthest {side}?", jar, jars)


def rota(d: SeededRandom, level: Level) -> Case:
    cooks = d.sample(FIRST, level + 2)
    days = WEEKDAYS[: len(cooks)]

    def about(a: str, b: str, day: int) -> Iterator[Clue[Row]]:
        yield Clue(f"Either {a} or {b} cooks on {days[day]}.", lambda w: w[day] in (a, b))
        yield Clue(f"Neither {a} nor {b} cooks on {days[day]}.", lambda w: w[day] not in (a, b))

    subjects = ((*pair, day) for pair in combinations(cooks, 2) for day in range(len(days)))
    order, clues = pin_down(d, permutations(cooks), about, subjects)
    day = d.between(0, len(days) - 1)
    text = f"{listed(cooks)} each cook on one day from Monday to {days[-1]}, no two on the same day. {clues}"
    return choice_case(f"{text} Who cooks on {days[day]}?", order[day], cooks)


def coats(d: SeededRandom, level: Level) -> Case:
    guests = d.sample(FIRST, level + 2)
    colours = d.sample(("red", "blue", "green", "black", "grey", "white"), len(guests))

    def about(a: int, b: int, colour: str, other: str) -> Iterator[Clue[Row]]:
        yield Clue(
            f"{guests[a]}'s coat is neither {colour} nor {other}.", lambda w: w[a] not in (colour, other)
        )
        yield Clue(f"The {colour} coat is {guests[a]}'s or {guests[b]}'s.", lambda w: colour in (w[a], w[b]))

    subjects = (
        (*pair, *two) for pair in combinations(range(len(guests)), 2) for two in permutations(colours, 2)
    )
    worn, clues = pin_down(d, permutations(colours), about, subjects)
    who = d.between(0, len(guests) - 1)
    text = f"{listed(guests)} wear one coat each. The coats are {listed(colours)}. {clues}"
    return choice_case(f"{text} What colour is {guests[who]}'s coat?", worn[who], colours)


def broken_window(d: SeededRandom, level: Level) -> Case:
    children = d.sample(FIRST, level + 2)

    def speech(who: str) -> Clue[str]:
        a, b = d.sample((child for child in children if child != who), 2)
        options: list[Clue[str]] = [
            Clue(f'{who} says: "{a} did it."', lambda culprit: culprit == a),
            Clue(f'{who} says: "I did not do it."', lambda culprit: culprit != who),
            Clue(f'{who} says: "{a} is innocent."', lambda culprit: culprit != a),
            Clue(f'{who} says: "It was {a} or {b}."', lambda culprit: culprit in (a, b)),
        ]
        return d.pick(options)

    found: list[str] = []
    while len(found) != 1:
        clues = [speech(child) for child in children]
        found = [child for child in children if sum(clue.holds(child) for clue in clues) == 1]
    text = f"One of {listed(children)} broke a window. {' '.join(clue.text for clue in clues)}"
    return choice_case(f"{text} Exactly one of these statements is true. Who broke it?", found[0], children)


def stayed_home(d: SeededRandom, level: Level) -> Case:
    friends = d.sample(FIRST, level + 2)

    def about(a: str, b: str) -> Iterator[Clue[str]]:
        yield Clue(f"If {a} went, then {b} went too.", lambda absent: absent != b)
        yield Clue(f"Of {a} and {b}, only one went.", lambda absent: absent in (a, b))

    absent, clues = pin_down(d, friends, about, permutations(friends, 2))
    text = f"All but one of {listed(friends)} went to a party. {clues} Who stayed at home?"
    return choice_case(text, absent, friends)


make = interleave(ordering=[floors, shelf], matching=[rota, coats], deduction=[broken_window, stayed_home])
