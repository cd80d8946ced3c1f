"""Linear systems and integer programs in words."""

from tasksets.builtin.parts.cases import number_case
from tasksets.builtin.parts.program import covering, packing, unknowns
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, interleave
from tasksets.case import Case


def pair_weights(d: SeededRandom, level: Level) -> Case:
    trunk, crate, barrel = d.shuffled(unknowns(d, level, 3))
    return number_case(
        f"A trunk and a crate weigh {trunk + crate} kg together. The crate and a barrel weigh "
        f"{crate + barrel} kg, and the barrel and the trunk weigh {barrel + trunk} kg. How many kilograms "
        "does the trunk weigh?",
        trunk,
    )


def plumber_rates(d: SeededRandom, level: Level) -> Case:
    fee, hourly = unknowns(d, level, 2)
    short, long, asked = d.numbers((2, 4), (6, 9), (11, 15))
    return number_case(
        f"A plumber charges a fixed fee plus an hourly rate. A job of {short} hours costs "
        f"${fee + short * hourly}, and one of {long} hours costs ${fee + long * hourly}. How many dollars "
        f"does a job of {asked} hours cost?",
        fee + asked * hourly,
    )


def quiz_marks(d: SeededRandom, level: Level) -> Case:
    right, wrong = unknowns(d, level, 2)
    gain, loss = d.numbers((5, 9), (2, 4))
    return number_case(
        f"In a quiz league, a right answer gains {gain} points and a wrong one loses {loss}. A team gave "
        f"{right + wrong} answers and scored {right * gain - wrong * loss} points. How many answers were "
        "right?",
        right,
    )


def cargo_hold(d: SeededRandom, level: Level) -> Case:
    options, (tonnes, space), best = packing(d, level)
    lines = [
        f"Each load of {goods} pays ${value}, weighs {a} tonnes and fills {b} cubic metres."
        for goods, (a, b, value) in zip(("wool", "tin", "timber"), options, strict=False)
    ]
    return number_case(
        f"{' '.join(lines)} A boat can take any number of whole loads, up to {tonnes} tonnes and {space} "
        "cubic metres. What is the highest pay for one voyage, in dollars?",
        best,
    )


def van_hire(d: SeededRandom, level: Level) -> Case:
    options, (people, cases), best = covering(d, level)
    lines = [
        f"A {vehicle} (${cost}) takes {a} people and {b} cases."
        for vehicle, (a, b, cost) in zip(("van", "minibus", "coach"), options, strict=False)
    ]
    return number_case(
        f"An orchestra must move {people} people and {cases} cases in one trip, and can hire any number of "
        f"vehicles. {' '.join(lines)} What is the least it can pay, in dollars?",
        best,
    )


make = interleave(system=[pair_weights, plumber_rates, quiz_marks], program=[cargo_hold, van_hire])
