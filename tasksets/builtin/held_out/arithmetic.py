"""Word problems with large numbers."""

from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.story import Beat, Story, completing_multiple, leaving_multiple, word_problem
from tasksets.builtin.parts.template import interleave


def ferry(d: SeededRandom) -> Story:
    trips, each, charter, children, fare = d.numbers(
        (213, 684), (137, 468), (1200, 8900), (4100, 14000), (12, 29)
    )
    total = trips * each + charter
    return Story(
        f"The crossing is {d.between(1100, 7900)} metres long.",
        [
            Beat(
                1,
                f"Last year a ferry made {trips} regular crossings with {each} passengers on each.",
                "How many passengers was that?",
                trips * each,
            ),
            Beat(
                2,
                f"It carried {charter} more on charter trips.",
                "How many passengers did it carry in all?",
                total,
            ),
            Beat(
                3,
                f"Of all the passengers, {children} were children.",
                "How many were adults?",
                total - children,
            ),
            Beat(
                4,
                f"Adults paid ${fare} each and children went free.",
                "How many dollars did the ferry collect?",
                (total - children) * fare,
            ),
        ],
    )


def odometer(d: SeededRandom) -> Story:
    start, driven, grams, trailer, allowed = d.numbers(
        (112000, 480000), (1150, 4870), (612, 948), (11000, 68000), (210000, 590000)
    )
    return Story(
        f"The truck can carry {d.between(8100, 24000)} kilograms.",
        [
            Beat(
                1,
                f"A truck's odometer showed {start} km before a tour and {start + driven} km after it.",
                "How many kilometres was the tour?",
                driven,
            ),
            Beat(
                2,
                f"The engine emits {grams} grams of carbon dioxide per kilometre.",
                "How many grams did it emit on the tour?",
                driven * grams,
            ),
            Beat(
                3,
                f"The cooling unit emitted a further {trailer} grams.",
                "How many grams were emitted on the tour in total?",
                driven * grams + trailer,
            ),
            Beat(
                4,
                f"The allowance for the tour was {allowed} grams.",
                "By how many grams was the allowance exceeded?",
                driven * grams + trailer - allowed,
            ),
        ],
    )


def office_order(d: SeededRandom) -> Story:
    desks, desk, chairs, chair, rebate = d.numbers(
        (114, 386), (312, 789), (205, 640), (108, 274), (2100, 9600)
    )
    bill = desks * desk + chairs * chair
    return Story(
        f"The order number is {d.between(10400, 98000)}.",
        [
            Beat(
                1,
                f"A university orders {desks} desks at ${desk} each.",
                "What do the desks cost in dollars?",
                desks * desk,
            ),
            Beat(
                3,
                f"It also orders {chairs} chairs at ${chair} each.",
                "What is the whole bill in dollars?",
                bill,
            ),
            Beat(
                4,
                f"The supplier takes ${rebate} off the bill.",
                "How many dollars does the university pay?",
                bill - rebate,
            ),
        ],
    )


def tree_planting(d: SeededRandom) -> Story:
    goal, teams, each, machine, days = d.numbers(
        (420000, 890000), (118, 396), (235, 870), (11000, 46000), (14, 45)
    )
    left = goal - teams * each
    machine = leaving_multiple(left, machine, days)
    return Story(
        f"The forest covers {d.between(1300, 8800)} hectares.",
        [
            Beat(
                2,
                f"A forest service wants to plant {goal} trees. So far {teams} teams have planted {each} "
                "trees each.",
                "How many trees are still to be planted?",
                left,
            ),
            Beat(
                3,
                f"A machine then plants {machine} more.",
                "How many trees remain to be planted?",
                left - machine,
            ),
            Beat(
                4,
                f"The rest will be planted over {days} days, the same number each day.",
                "How many trees is that a day?",
                (left - machine) // days,
            ),
        ],
    )


def flour_mill(d: SeededRandom) -> Story:
    north, south, load, cost, tolls = d.numbers(
        (114000, 460000), (52000, 290000), (315, 880), (112, 245), (1300, 8700)
    )
    south = completing_multiple(north, south, load)
    loads = (north + south) // load
    return Story(
        f"The mill is {d.between(104, 190)} years old.",
        [
            Beat(
                1,
                f"A mill has {north} kg of flour in one silo and {south} kg in another.",
                "How many kilograms does it have?",
                north + south,
            ),
            Beat(
                2,
                f"A van carries {load} kg per trip.",
                "How many trips does it take to move all the flour?",
                loads,
            ),
            Beat(
                3,
                f"Each trip costs ${cost}.",
                "How many dollars does it cost to move all the flour?",
                loads * cost,
            ),
            Beat(
                4,
                f"Permits for the job cost another ${tolls}.",
                "What is the total cost in dollars?",
                loads * cost + tolls,
            ),
        ],
    )


def bicycle_maker(d: SeededRandom) -> Story:
    price, cost, sold, rent, tax = d.numbers(
        (640, 1290), (215, 480), (415, 1870), (12000, 38000), (4100, 19000)
    )
    margin = (price - cost) * sold
    return Story(
        f"Each bicycle has {d.between(210, 480)} parts.",
        [
            Beat(
                2,
                f"A workshop builds bicycles for ${cost} each and sells them for ${price} each. It sells "
                f"{sold} of them.",
                "What is its profit in dollars?",
                margin,
            ),
            Beat(
                3,
                f"From the profit it pays ${rent} in rent.",
                "How many dollars of profit are left?",
                margin - rent,
            ),
            Beat(
                4,
                f"It also pays ${tax} in tax.",
                "How many dollars of profit does it keep?",
                margin - rent - tax,
            ),
        ],
    )


def archive(d: SeededRandom) -> Story:
    shelves, boxes, letters, scanned, lost = d.numbers(
        (104, 268), (12, 34), (115, 290), (21000, 98000), (1100, 9400)
    )
    total = shelves * boxes * letters
    return Story(
        f"The archive has {d.between(1200, 6900)} visitors a year.",
        [
            Beat(
                1,
                f"An archive has {shelves} shelves, and every shelf holds {boxes} boxes.",
                "How many boxes does it have?",
                shelves * boxes,
            ),
            Beat(2, f"Every box contains {letters} letters.", "How many letters are in the archive?", total),
            Beat(
                3,
                f"So far {scanned} letters have been scanned.",
                "How many letters are not yet scanned?",
                total - scanned,
            ),
            Beat(
                4,
                f"Of the unscanned letters, {lost} are too fragile to scan.",
                "How many letters can still be scanned?",
                total - scanned - lost,
            ),
        ],
    )


def bottling_rate(d: SeededRandom) -> Story:
    rate, minutes, longer, cracked, stock = d.numbers(
        (126, 487), (105, 240), (315, 960), (1100, 6800), (12000, 87000)
    )
    filled = rate * longer
    return Story(
        f"Each bottle holds {d.pick((330, 500, 750))} millilitres.",
        [
            Beat(
                1,
                f"Working at a steady rate, a machine fills {rate * minutes} bottles in {minutes} minutes.",
                "How many bottles does it fill a minute?",
                rate,
            ),
            Beat(2, f"Today it runs for {longer} minutes.", "How many bottles does it fill today?", filled),
            Beat(
                3,
                f"Of today's bottles, {cracked} crack.",
                "How many of today's bottles are whole?",
                filled - cracked,
            ),
            Beat(
                4,
                f"The whole ones join {stock} bottles already in stock.",
                "How many bottles are then in stock?",
                filled - cracked + stock,
            ),
        ],
    )


def savings(d: SeededRandom) -> Story:
    start, weekly, weeks, roof, gift = d.numbers(
        (21000, 94000), (135, 785), (104, 312), (7100, 19800), (1200, 9300)
    )
    saved = start + weekly * weeks
    return Story(
        f"His bank has {d.between(140, 920)} branches.",
        [
            Beat(
                2,
                f"Tomas has ${start} in an account that pays no interest. He adds ${weekly} a week for "
                f"{weeks} weeks.",
                "How many dollars are in the account then?",
                saved,
            ),
            Beat(
                3,
                f"After that he takes out ${roof} for a new roof.",
                "What is his balance in dollars?",
                saved - roof,
            ),
            Beat(
                4,
                f"Finally he gives ${gift} of the money to his niece.",
                "How many dollars stay in the account?",
                saved - roof - gift,
            ),
        ],
    )


def hatchery(d: SeededRandom) -> Story:
    hundreds, percent, released, bought, ponds = d.numbers(
        (1340, 9260), (56, 94), (11000, 49000), (2100, 9800), (13, 46)
    )
    left = hundreds * percent - released
    bought = completing_multiple(left, bought, ponds)
    return Story(
        f"The hatchery uses {d.between(1500, 8800)} litres of water a day.",
        [
            Beat(
                1,
                f"A hatchery has {hundreds * 100} trout eggs, of which {percent}% hatch.",
                "How many fish hatch?",
                hundreds * percent,
            ),
            Beat(
                2,
                f"It releases {released} of the young fish into a river.",
                "How many fish does it keep?",
                left,
            ),
            Beat(3, f"It then buys {bought} more fish.", "How many fish does it have now?", left + bought),
            Beat(
                4,
                f"All its fish are divided evenly among {ponds} ponds.",
                "How many fish are in each pond?",
                (left + bought) // ponds,
            ),
        ],
    )


STORIES = (
    ferry,
    odometer,
    office_order,
    tree_planting,
    flour_mill,
    bicycle_maker,
    archive,
    bottling_rate,
    savings,
    hatchery,
)
make = interleave({"arithmetic": [word_problem(story) for story in STORIES]})
