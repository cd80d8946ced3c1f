"""Word problems with large numbers."""

from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.story import (
    Aside,
    Ask,
    Story,
    completing_multiple,
    leaving_multiple,
    word_problems,
)


def ferry(d: SeededRandom) -> Story:
    trips, each, charter, children, fare = d.numbers(
        (213, 684), (137, 468), (1200, 8900), (4100, 14000), (12, 29)
    )
    total = trips * each + charter
    yield Aside(f"The crossing is {d.between(1100, 7900)} metres long.")
    yield f"Last year a ferry made {trips} regular crossings with {each} passengers on each."
    yield Ask(1, "How many passengers was that?", trips * each)
    yield f"It carried {charter} more on charter trips."
    yield Ask(2, "How many passengers did it carry in all?", total)
    yield f"Of all the passengers, {children} were children."
    yield Ask(3, "How many were adults?", total - children)
    yield f"Adults paid ${fare} each and children went free."
    yield Ask(4, "How many dollars did the ferry collect?", (total - children) * fare)


def odometer(d: SeededRandom) -> Story:
    start, driven, grams, trailer, allowed = d.numbers(
        (112000, 480000), (1150, 4870), (612, 948), (11000, 68000), (210000, 590000)
    )
    yield Aside(f"The truck can carry {d.between(8100, 24000)} kilograms.")
    yield f"A truck's odometer showed {start} km before a tour and {start + driven} km after it."
    yield Ask(1, "How many kilometres was the tour?", driven)
    yield f"The engine emits {grams} grams of carbon dioxide per kilometre."
    yield Ask(2, "How many grams did it emit on the tour?", driven * grams)
    yield f"The cooling unit emitted a further {trailer} grams."
    yield Ask(3, "How many grams were emitted on the tour in total?", driven * grams + trailer)
    yield f"The allowance for the tour was {allowed} grams."
    yield Ask(4, "By how many grams was the allowance exceeded?", driven * grams + trailer - allowed)


def office_order(d: SeededRandom) -> Story:
    desks, desk, chairs, chair, rebate = d.numbers(
        (114, 386), (312, 789), (205, 640), (108, 274), (2100, 9600)
    )
    bill = desks * desk + chairs * chair
    yield Aside(f"The order number is {d.between(10400, 98000)}.")
    yield f"A university orders {desks} desks at ${desk} each."
    yield Ask(1, "What do the desks cost in dollars?", desks * desk)
    yield f"It also orders {chairs} chairs at ${chair} each."
    yield Ask(3, "What is the whole bill in dollars?", bill)
    yield f"The supplier takes ${rebate} off the bill."
    yield Ask(4, "How many dollars does the university pay?", bill - rebate)


def tree_planting(d: SeededRandom) -> Story:
    goal, teams, each, machine, days = d.numbers(
        (420000, 890000), (118, 396), (235, 870), (11000, 46000), (14, 45)
    )
    left = goal - teams * each
    machine = leaving_multiple(left, machine, days)
    yield Aside(f"The forest covers {d.between(1300, 8800)} hectares.")
    yield f"A forest service wants to plant {goal} trees."
    yield f"So far {teams} teams have planted {each} trees each."
    yield Ask(2, "How many trees are still to be planted?", left)
    yield f"A machine then plants {machine} more."
    yield Ask(3, "How many trees remain to be planted?", left - machine)
    yield f"The rest will be planted over {days} days, the same number each day."
    yield Ask(4, "How many trees is that a day?", (left - machine) // days)


def flour_mill(d: SeededRandom) -> Story:
    north, south, load, cost, tolls = d.numbers(
        (114000, 460000), (52000, 290000), (315, 880), (112, 245), (1300, 8700)
    )
    south = completing_multiple(north, south, load)
    loads = (north + south) // load
    yield Aside(f"The mill is {d.between(104, 190)} years old.")
    yield f"A mill has {north} kg of flour in one silo and {south} kg in another."
    yield Ask(1, "How many kilograms does it have?", north + south)
    yield f"A van carries {load} kg per trip."
    yield Ask(2, "How many trips does it take to move all the flour?", loads)
    yield f"Each trip costs ${cost}."
    yield Ask(3, "How many dollars does it cost to move all the flour?", loads * cost)
    yield f"Permits for the job cost another ${tolls}."
    yield Ask(4, "What is the total cost in dollars?", loads * cost + tolls)


def bicycle_maker(d: SeededRandom) -> Story:
    price, cost, sold, rent, tax = d.numbers(
        (640, 1290), (215, 480), (415, 1870), (12000, 38000), (4100, 19000)
    )
    margin = (price - cost) * sold
    yield Aside(f"Each bicycle has {d.between(210, 480)} parts.")
    yield f"A workshop builds bicycles for ${cost} each and sells them for ${price} each."
    yield f"It sells {sold} of them."
    yield Ask(2, "What is its profit in dollars?", margin)
    yield f"From the profit it pays ${rent} in rent."
    yield Ask(3, "How many dollars of profit are left?", margin - rent)
    yield f"It also pays ${tax} in tax."
    yield Ask(4, "How many dollars of profit does it keep?", margin - rent - tax)


def archive(d: SeededRandom) -> Story:
    shelves, boxes, letters, scanned, lost = d.numbers(
        (104, 268), (12, 34), (115, 290), (21000, 98000), (1100, 9400)
    )
    total = shelves * boxes * letters
    yield Aside(f"The archive has {d.between(1200, 6900)} visitors a year.")
    yield f"An archive has {shelves} shelves, and every shelf holds {boxes} boxes."
    yield Ask(1, "How many boxes does it have?", shelves * boxes)
    yield f"Every box contains {letters} letters."
    yield Ask(2, "How many letters are in the archive?", total)
    yield f"So far {scanned} letters have been scanned."
    yield Ask(3, "How many letters are not yet scanned?", total - scanned)
    yield f"Of the unscanned letters, {lost} are too fragile to scan."
    yield Ask(4, "How many letters can still be scanned?", total - scanned - lost)


def bottling_rate(d: SeededRandom) -> Story:
    rate, minutes, longer, cracked, stock = d.numbers(
        (126, 487), (105, 240), (315, 960), (1100, 6800), (12000, 87000)
    )
    filled = rate * longer
    yield Aside(f"Each bottle holds {d.pick((330, 500, 750))} millilitres.")
    yield f"Working at a steady rate, a machine fills {rate * minutes} bottles in {minutes} minutes."
    yield Ask(1, "How many bottles does it fill a minute?", rate)
    yield f"Today it runs for {longer} minutes."
    yield Ask(2, "How many bottles does it fill today?", filled)
    yield f"Of today's bottles, {cracked} crack."
    yield Ask(3, "How many of today's bottles are whole?", filled - cracked)
    yield f"The whole ones join {stock} bottles already in stock."
    yield Ask(4, "How many bottles are then in stock?", filled - cracked + stock)


def savings(d: SeededRandom) -> Story:
    start, weekly, weeks, roof, gift = d.numbers(
        (21000, 94000), (135, 785), (104, 312), (7100, 19800), (1200, 9300)
    )
    saved = start + weekly * weeks
    yield Aside(f"His bank has {d.between(140, 920)} branches.")
    yield f"Tomas has ${start} in an account that pays no interest."
    yield f"He adds ${weekly} a week for {weeks} weeks."
    yield Ask(2, "How many dollars are in the account then?", saved)
    yield f"After that he takes out ${roof} for a new roof."
    yield Ask(3, "What is his balance in dollars?", saved - roof)
    yield f"Finally he gives ${gift} of the money to his niece."
    yield Ask(4, "How many dollars stay in the account?", saved - roof - gift)


def hatchery(d: SeededRandom) -> Story:
    hundreds, percent, released, bought, ponds = d.numbers(
        (1340, 9260), (56, 94), (11000, 49000), (2100, 9800), (13, 46)
    )
    left = hundreds * percent - released
    bought = completing_multiple(left, bought, ponds)
    yield Aside(f"The hatchery uses {d.between(1500, 8800)} litres of water a day.")
    yield f"A hatchery has {hundreds * 100} trout eggs, of which {percent}% hatch."
    yield Ask(1, "How many fish hatch?", hundreds * percent)
    yield f"It releases {released} of the young fish into a river."
    yield Ask(2, "How many fish does it keep?", left)
    yield f"It then buys {bought} more fish."
    yield Ask(3, "How many fish does it have now?", left + bought)
    yield f"All its fish are divided evenly among {ponds} ponds."
    yield Ask(4, "How many fish are in each pond?", (left + bought) // ponds)


make = word_problems(
    ferry, odometer, office_order, tree_planting, flour_mill,
    bicycle_maker, archive, bottling_rate, savings, hatchery,
)  # fmt: skip
