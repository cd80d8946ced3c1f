"""Puzzles about order, matching and truth-telling."""

from collections.abc import Iterator
from itertools import permutations, product

from tasksets.builtin.parts.cases import choice_case, number_case
from tasksets.builtin.parts.names import FIRST, listed
from tasksets.builtin.parts.puzzle import Clue, pin_down, solutions
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, interleave
from tasksets.case import Case

Row = tuple[str, ...]
PLACES = ("first", "second", "third", "fourth", "fifth")


def race(d: SeededRandom, level: Level) -> Case:
    runners = d.sample(FIRST, level + 2)

    def about(a: str, b: str) -> Iterator[Clue[Row]]:
        yield Clue(f"{a} finished somewhere ahead of {b}.", lambda w: w.index(a) < w.index(b))
        yield Clue(f"{a} finished directly behind {b}.", lambda w: w.index(a) == w.index(b) + 1)

    order, clues = pin_down(d, permutations(runners), about, permutations(runners, 2))
    place = d.between(0, len(order) - 1)
    text = f"{listed(runners)} ran a race with no ties. {clues} Who finished {PLACES[place]}?"
    return choice_case(text, order[place], runners)


def queue(d: SeededRandom, level: Level) -> Case:
    waiting = d.sample(FIRST, level + 2)

    def about(a: str, b: str, c: str) -> Iterator[Clue[Row]]:
        yield Clue(f"{a} is not at the front.", lambda w: w[0] != a)
        yield Clue(f"{a} is further back than {b}.", lambda w: w.index(a) > w.index(b))
        yield Clue(
            f"{a} is somewhere between {b} and {c}.",
            lambda w: (w.index(b) < w.index(a)) == (w.index(a) < w.index(c)),
        )

    order, clues = pin_down(d, permutations(waiting), about, permutations(waiting, 3))
    return choice_case(f"{listed(waiting)} stand in a queue. {clues} Who is at the back?", order[-1], waiting)


def pets(d: SeededRandom, level: Level) -> Case:
    owners = d.sample(FIRST, level + 2)
    animals = d.sample(("cat", "dog", "parrot", "rabbit", "tortoise", "hamster"), len(owners))

    def about(who: int, a: str, b: str) -> Iterator[Clue[Row]]:
        yield Clue(f"{owners[who]} has the {a} or the {b}.", lambda w: w[who] in (a, b))
        yield Clue(f"{owners[who]} does not have the {a}.", lambda w: w[who] != a)

    subjects = ((who, *pair) for who in range(len(owners)) for pair in permutations(animals, 2))
    owned, clues = pin_down(d, permutations(animals), about, subjects)
    who = d.between(0, len(owners) - 1)
    text = f"{listed(owners)} each have a different pet: a {listed(animals, 'or')}. {clues}"
    return choice_case(f"{text} Who has the {owned[who]}?", owners[who], owners)


def padlock(d: SeededRandom, level: Level) -> Case:
    length, top = ((2, 9), (3, 6), (4, 6))[level - 1]

    def about(a: int, b: int, n: int) -> Iterator[Clue[tuple[int, ...]]]:
        yield Clue(f"The {PLACES[a]} digit is {n} more than the {PLACES[b]}.", lambda w: w[a] - w[b] == n)
        yield Clue(f"The {PLACES[a]} and {PLACES[b]} digits add up to {n}.", lambda w: w[a] + w[b] == n)

    subjects = ((*pair, n) for pair in permutations(range(length), 2) for n in range(1, 2 * top))
    code, clues = pin_down(d, permutations(range(1, top + 1), length), about, subjects)
    text = f"A padlock's code has {length} different digits, each from 1 to {top}. {clues} What is the code?"
    return number_case(text, int("".join(map(str, code))))


def islanders(d: SeededRandom, level: Level) -> Case:
    folk = d.sample(FIRST, level + 2)

    def speech(who: int) -> Clue[tuple[bool, ...]]:
        a, b = d.sample((other for other in range(len(folk)) if other != who), 2)
        options: list[Clue[tuple[bool, ...]]] = [
            Clue(f"{folk[a]} is a liar.", lambda w: not w[a]),
            Clue(f"{folk[a]} and {folk[b]} are both liars.", lambda w: not w[a] and not w[b]),
            Clue(f"{folk[a]} and {folk[b]} are both honest.", lambda w: w[a] and w[b]),
            Clue(f"{folk[a]} and I are both liars.", lambda w: not w[a] and not w[who]),
        ]
        said = d.pick(options)
        return Clue(f'{folk[who]} says: "{said.text}"', lambda w: said.holds(w) == w[who])

    while True:
        clues = [speech(who) for who in range(len(folk))]
        found = solutions(product((True, False), repeat=len(folk)), clues)
        if len(found) == 1 and sum(found[0]) == 1:
            break
    text = (
        f"Each of {listed(folk)} is either honest and always tells the truth, or a liar and always lies. "
        f"{' '.join(clue.text for clue in clues)} Who is the one honest person?"
    )
    return choice_case(text, folk[found[0].index(True)], folk)


def switches(d: SeededRandom, level: Level) -> Case:
    rooms = d.sample(("kitchen", "hall", "attic", "cellar", "porch", "study"), level + 2)

    def about(a: str, b: str) -> Iterator[Clue[Row]]:
        yield Clue(f"If the {a} light is off, so is the {b} light.", lambda w: a in w or b not in w)
        yield Clue(f"The {a} and {b} lights are both off or both on.", lambda w: (a in w) == (b in w))

    (lit,), clues = pin_down(d, permutations(rooms, 1), about, permutations(rooms, 2))
    text = f"A house has lights in the {listed(rooms)}, and exactly one is on. {clues} Which light is on?"
    return choice_case(text, lit, rooms)


make = interleave(ordering=[race, queue], matching=[pets, padlock], deduction=[islanders, switches])
