"""Word problems with large numbers."""

from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.story import Beat, Story, completing_multiple, leaving_multiple, word_problem
from tasksets.builtin.parts.template import interleave


def warehouse(d: SeededRandom) -> Story:
    crates, each, sold, back, shops = d.numbers((214, 897), (124, 486), (3100, 9800), (210, 980), (12, 48))
    left = crates * each - sold
    back = completing_multiple(left, back, shops)
    return Story(
        f"The warehouse has {d.between(110, 340)} shelves.",
        [
            Beat(
                1,
                f"A warehouse receives {crates} crates with {each} tiles in each.",
                "How many tiles does it receive?",
                crates * each,
            ),
            Beat(2, f"It sells {sold} of the tiles.", "How many tiles are left?", left),
            Beat(3, f"Customers then return {back} tiles.", "How many tiles does it have now?", left + back),
            Beat(
                4,
                f"All its tiles are then shared equally among {shops} shops.",
                "How many tiles does each shop get?",
                (left + back) // shops,
            ),
        ],
    )


def concert(d: SeededRandom) -> Story:
    early, late, price, rent, band = d.numbers(
        (1200, 4800), (510, 2900), (104, 189), (21000, 68000), (9000, 39000)
    )
    takings = (early + late) * price
    return Story(
        f"The concert lasts {d.between(105, 190)} minutes.",
        [
            Beat(
                1,
                f"A concert sold {early} tickets online and {late} at the door.",
                "How many tickets were sold?",
                early + late,
            ),
            Beat(2, f"Every ticket cost ${price}.", "How many dollars did the tickets bring in?", takings),
            Beat(
                3,
                f"Renting the hall cost ${rent}.",
                "How many dollars remain after the rent?",
                takings - rent,
            ),
            Beat(
                4,
                f"The band was paid ${band}.",
                "How many dollars remain after both costs?",
                takings - rent - band,
            ),
        ],
    )


def two_presses(d: SeededRandom) -> Story:
    old, hours, new, more, spoiled = d.numbers((310, 890), (112, 260), (910, 1480), (104, 190), (1100, 8900))
    total = old * hours + new * more
    return Story(
        f"The print shop employs {d.between(102, 180)} people.",
        [
            Beat(
                1,
                f"An old press prints {old} pages an hour and runs for {hours} hours.",
                "How many pages does it print?",
                old * hours,
            ),
            Beat(
                3,
                f"A new press prints {new} pages an hour and runs for {more} hours.",
                "How many pages do the two presses print together?",
                total,
            ),
            Beat(
                4,
                f"Of all these pages, {spoiled} are spoiled.",
                "How many good pages are there?",
                total - spoiled,
            ),
        ],
    )


def reservoir(d: SeededRandom) -> Story:
    start, rate, minutes, rain, drawn = d.numbers(
        (410000, 960000), (215, 890), (115, 395), (11000, 48000), (5100, 29000)
    )
    left = start - rate * minutes
    return Story(
        f"The reservoir is {d.between(120, 480)} metres long.",
        [
            Beat(
                2,
                f"A reservoir holds {start} litres. A pump takes out {rate} litres a minute for {minutes} "
                "minutes.",
                "How many litres remain?",
                left,
            ),
            Beat(3, f"Rain then adds {rain} litres.", "How many litres does it hold now?", left + rain),
            Beat(
                4,
                f"Later a farm draws off {drawn} litres.",
                "How many litres are left at the end?",
                left + rain - drawn,
            ),
        ],
    )


def orchard(d: SeededRandom) -> Story:
    picked, bruised, box, price, haulage = d.numbers(
        (120000, 480000), (2100, 9700), (104, 160), (21, 68), (1200, 7900)
    )
    bruised = leaving_multiple(picked, bruised, box)
    boxes = (picked - bruised) // box
    return Story(
        f"The orchard has {d.between(1100, 3900)} trees.",
        [
            Beat(
                1,
                f"An orchard picks {picked} apples and throws away {bruised} bruised ones.",
                "How many apples are kept?",
                picked - bruised,
            ),
            Beat(2, f"The rest are packed in boxes of {box}.", "How many boxes are filled?", boxes),
            Beat(
                3,
                f"Each box sells for ${price}.",
                "How many dollars do the boxes sell for in all?",
                boxes * price,
            ),
            Beat(
                4,
                f"Haulage costs ${haulage} in total.",
                "How many dollars are left after haulage?",
                boxes * price - haulage,
            ),
        ],
    )


def instalments(d: SeededRandom) -> Story:
    deposit, monthly, months, fee, saved = d.numbers(
        (11000, 48000), (615, 1890), (108, 240), (410, 1900), (9100, 38000)
    )
    paid = deposit + monthly * months
    return Story(
        f"The boat weighs {d.between(4100, 9800)} kilograms.",
        [
            Beat(
                2,
                f"Rosa buys a boat with a deposit of ${deposit} and {months} monthly payments of ${monthly}.",
                "How many dollars does she pay in all?",
                paid,
            ),
            Beat(
                3,
                f"She also pays a one-off fee of ${fee}.",
                "How many dollars does she pay altogether?",
                paid + fee,
            ),
            Beat(
                4,
                f"Paying cash would have cost ${paid + fee - saved} with no fee.",
                "How many dollars more than the cash price does she pay?",
                saved,
            ),
        ],
    )


def solar_farm(d: SeededRandom) -> Story:
    rows, each, faulty, watts, used = d.numbers((104, 186), (23, 58), (110, 480), (215, 410), (21000, 88000))
    working = rows * each - faulty
    return Story(
        f"The fence around it is {d.between(1200, 4900)} metres long.",
        [
            Beat(
                1,
                f"A solar farm has {rows} rows of {each} panels.",
                "How many panels are there?",
                rows * each,
            ),
            Beat(2, f"Of these, {faulty} panels are broken.", "How many panels work?", working),
            Beat(
                3,
                f"Each working panel gives {watts} watts.",
                "How many watts does the farm give?",
                working * watts,
            ),
            Beat(
                4,
                f"The farm itself uses {used} watts.",
                "How many watts are left to sell?",
                working * watts - used,
            ),
        ],
    )


def three_towns(d: SeededRandom) -> Story:
    first, times, fewer = d.numbers((2150, 9870), (13, 38), (3100, 19000))
    second = first * times
    return Story(
        f"The road to Alder is {d.between(105, 390)} kilometres long.",
        [
            Beat(
                1,
                f"Alder has {first} residents, and Birchley has {times} times as many.",
                "How many residents has Birchley?",
                second,
            ),
            Beat(
                2,
                f"Corve has {fewer} fewer residents than Birchley.",
                "How many people live in Corve?",
                second - fewer,
            ),
            Beat(
                4,
                "Nobody lives in more than one town.",
                "How many people live in the three towns together?",
                first + 2 * second - fewer,
            ),
        ],
    )


def charity(d: SeededRandom) -> Story:
    schools, share, spent, books, price = d.numbers((112, 186), (2150, 5290), (210, 690), (21, 48), (12, 29))
    return Story(
        f"The charity has {d.between(1050, 4900)} members.",
        [
            Beat(
                1,
                f"A charity splits ${schools * share} equally among {schools} schools.",
                "How many dollars does each school get?",
                share,
            ),
            Beat(
                2,
                f"One school spends ${spent} of its share on paint.",
                "How many dollars has that school left?",
                share - spent,
            ),
            Beat(
                4,
                f"It then buys {books} books at ${price} each.",
                "How many dollars has that school left now?",
                share - spent - books * price,
            ),
        ],
    )


def election(d: SeededRandom) -> Story:
    hundreds, percent, postal, void = d.numbers((1210, 8970), (37, 83), (3100, 19000), (210, 1900))
    voted = hundreds * percent
    winner = d.between(voted * 55 // 100, voted * 7 // 10)
    return Story(
        f"There are {d.between(110, 420)} polling stations.",
        [
            Beat(
                1,
                f"A city has {hundreds * 100} voters, and {percent}% of them vote in person.",
                "How many vote in person?",
                voted,
            ),
            Beat(2, f"Another {postal} vote by post.", "How many votes are cast?", voted + postal),
            Beat(
                3,
                f"Of all the votes, {void} are invalid.",
                "How many votes are valid?",
                voted + postal - void,
            ),
            Beat(
                4,
                f"The mayor gets {winner} of the valid votes.",
                "How many valid votes go to other candidates?",
                voted + postal - void - winner,
            ),
        ],
    )


STORIES = (
    warehouse,
    concert,
    two_presses,
    reservoir,
    orchard,
    instalments,
    solar_farm,
    three_towns,
    charity,
    election,
)
make = interleave({"arithmetic": [word_problem(story) for story in STORIES]})
